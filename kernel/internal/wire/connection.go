package wire

import (
	"crypto/sha256"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io/fs"
	"net"
	"os"
	"strconv"
)

// Connection is the content of the file in which Jupyter tells a kernel where to listen.
type Connection struct {
	Transport       string `json:"transport"` // "tcp" (also when empty) or "ipc"
	IP              string `json:"ip"`        // for ipc, the start of each socket's path
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
	Key             string `json:"key"` // empty turns signing off
	SignatureScheme string `json:"signature_scheme"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return Connection{}, fmt.Errorf("cannot read the connection file, which Jupyter writes when it starts a kernel: %w", err)
	}
	c, err := parseConnection(data)
	if err != nil {
		return Connection{}, fmt.Errorf("connection file %s: %w", path, err)
	}
	return c, nil
}

func parseConnection(data []byte) (Connection, error) {
	var file struct {
		Connection
		CurveKey string `json:"curve_secretkey"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return Connection{}, fmt.Errorf("want the JSON object that Jupyter writes: %w", err)
	}
	if file.CurveKey != "" {
		return Connection{}, errors.New("CurveZMQ is not supported; turn transport encryption off in Jupyter, or use the ipc transport")
	}
	c := file.Connection
	for _, p := range []struct {
		name   string
		number int
	}{
		{"shell_port", c.ShellPort}, {"control_port", c.ControlPort}, {"stdin_port", c.StdinPort},
		{"iopub_port", c.IOPubPort}, {"hb_port", c.HeartbeatPort},
	} {
		if p.number < 1 || p.number > 65535 {
			return Connection{}, fmt.Errorf("%s is %d, want 1 to 65535", p.name, p.number)
		}
	}
	return c, c.check()
}

func (c Connection) check() error {
	if c.Transport != "" && c.Transport != "tcp" && c.Transport != "ipc" {
		return fmt.Errorf("transport is %q, want tcp or ipc", c.Transport)
	}
	if c.IP == "" {
		return errors.New("ip is empty, want an address such as 127.0.0.1")
	}
	if c.Key != "" && c.hash() == nil {
		return fmt.Errorf("signature_scheme is %q, want hmac-sha256 or hmac-sha512", c.SignatureScheme)
	}
	return nil
}

// hash returns nil for an unknown signature scheme.
func (c Connection) hash() func() hash.Hash {
	switch c.SignatureScheme {
	case "", "hmac-sha256":
		return sha256.New
	case "hmac-sha512":
		return sha512.New
	}
	return nil
}

func (c Connection) listen(port int) (net.Listener, error) {
	if c.Transport == "ipc" {
		path := c.IP + "-" + strconv.Itoa(port)
		removeStaleSocket(path)
		return net.Listen("unix", path)
	}
	host := c.IP
	if host == "*" {
		host = ""
	}
	return net.Listen("tcp", net.JoinHostPort(host, strconv.Itoa(port)))
}

// removeStaleSocket clears what a killed kernel left, since Jupyter restarts it on the same paths.
func removeStaleSocket(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	if conn, err := net.Dial("unix", path); err == nil {
		_ = conn.Close()
		return
	}
	_ = os.Remove(path) // if this fails, so does Listen, which says why
}

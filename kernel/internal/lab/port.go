package lab

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"syscall"
)

const (
	usualPort   = 8888
	portsToScan = 100
)

// freePort returns a port that can be listened on now: the wanted one, unless that is 0 or AnyPort.
func freePort(ip string, wanted int) (int, error) {
	if wanted == AnyPort {
		for port := usualPort; port < usualPort+portsToScan; port++ {
			if _, err := tryPort(ip, port); err == nil {
				return port, nil
			}
		}
		wanted = 0
	}
	port, err := tryPort(ip, wanted)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return 0, fmt.Errorf("port %d is in use. Stop what uses it, choose another with --port, or leave --port out to get a free one", wanted)
	case errors.Is(err, os.ErrPermission):
		return 0, fmt.Errorf("port %d is reserved for the system. Choose one above 1023 with --port", wanted)
	case err != nil:
		return 0, fmt.Errorf("%w. Give --ip an address of this machine, or leave it out", err)
	}
	return port, nil
}

func tryPort(ip string, port int) (int, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, strconv.Itoa(port)))
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// hostFor returns the address at which this machine reaches a server that listens on ip.
func hostFor(ip string) string {
	parsed := net.ParseIP(ip)
	switch {
	case !parsed.IsUnspecified():
		return ip
	case parsed.To4() != nil:
		return "127.0.0.1"
	}
	return "::1"
}

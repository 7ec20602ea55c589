package wire

import (
	"bytes"
	"encoding/json"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// A scriptedConn reads from a fixed text and counts writes.
type scriptedConn struct {
	net.Conn
	script io.Reader
	writes int
}

func (c *scriptedConn) Read(p []byte) (int, error)       { return c.script.Read(p) }
func (c *scriptedConn) Write(p []byte) (int, error)      { c.writes++; return len(p), nil }
func (c *scriptedConn) SetDeadline(time.Time) error      { return nil }
func (c *scriptedConn) SetWriteDeadline(time.Time) error { return nil }

var dealerHandshake = greeting + ready("\x0bSocket-Type\x00\x00\x00\x06DEALER")

func TestMessageIsOneWriteAndPingsAreSkipped(t *testing.T) {
	conn := &scriptedConn{script: strings.NewReader(dealerHandshake + "\x04\x05\x04PING" + "\x00\x02hi")}
	l, err := openLink(conn, zmq4.Router, defaultLimits())
	must(t, err)
	conn.writes = 0
	if frames, err := l.receive(); err != nil || len(frames) != 1 || string(frames[0]) != "hi" {
		t.Errorf("received %q, %v", frames, err)
	}
	must(t, l.send([][]byte{[]byte("a"), nil, make([]byte, 1<<20)}))
	if conn.writes != 1 {
		t.Errorf("%d writes", conn.writes)
	}
}

// FuzzDecode takes a client's bytes through the handshake, the framing and the codec.
func FuzzDecode(f *testing.F) {
	valid := []byte(dealerHandshake)
	for _, frame := range request("a").Frames {
		valid = append(append(valid, flagMore, byte(len(frame))), frame...)
	}
	f.Add(append(valid, 0, 0))
	f.Add([]byte(dealerHandshake + "\x02\x00\x00\x00\x00\x00\x00\x00\x01x\x04\x05\x04PING"))
	f.Add([]byte(greeting + ready("\x01a")))
	f.Fuzz(func(t *testing.T, data []byte) {
		lim := defaultLimits()
		lim.messageSize = 4096
		l, err := openLink(&scriptedConn{script: bytes.NewReader(data)}, zmq4.Router, lim)
		if err != nil {
			return
		}
		for {
			frames, err := l.receive()
			if err != nil {
				return
			}
			if size := sizeOf(frames); len(frames) == 0 || size > lim.messageSize {
				t.Fatalf("received %d frames of %d bytes", len(frames), size)
			}
			if _, err := newCodec(Connection{Key: "a key that signed no seed"}).decode(frames); err == nil {
				t.Fatal("accepted a message signed with another key")
			}
			checkAnswerable(t, frames)
		}
	})
}

// checkAnswerable checks that a message, if it is accepted, is well formed and can be replied to.
func checkAnswerable(t *testing.T, frames [][]byte) {
	unsigned := newCodec(Connection{})
	m, err := unsigned.decode(frames)
	if err != nil {
		return
	}
	for _, part := range []json.RawMessage{m.Metadata, m.Content} {
		var object map[string]json.RawMessage
		if err := json.Unmarshal(part, &object); err != nil || object == nil {
			t.Fatalf("delivered %q, which is not an object: %v", part, err)
		}
	}
	reply, err := unsigned.encode(m.envelope, m, "test_reply", m.Metadata, m.Content)
	must(t, err)
	_, err = unsigned.decode(reply)
	must(t, err)
}

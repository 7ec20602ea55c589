package wire

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
)

// From the ZMTP specification, https://rfc.zeromq.org/spec/23/.
const (
	greetingSize = 64
	flagMore     = 1
	flagLong     = 2
	flagCommand  = 4
)

const (
	maxHandshakeSize = 64 << 10
	frameOverhead    = 64      // charged for each frame, so that empty ones count towards a limit
	maxIdleBuffer    = 1 << 20 // a larger write buffer is not kept for the next message
)

// A link is one ZMTP connection. One goroutine may receive while another sends.
type link struct {
	zmtp  *zmq4.Conn
	guard *guard
}

// openLink shakes hands with a client, as a socket of the given type.
func openLink(conn net.Conn, typ zmq4.SocketType, lim limits) (l *link, err error) {
	defer func() {
		// zmq4 panics on truncated metadata and on an unknown socket type.
		if p := recover(); p != nil {
			l, err = nil, fmt.Errorf("malformed handshake: %v", p)
		}
	}()
	if err := conn.SetDeadline(time.Now().Add(lim.handshake)); err != nil {
		return nil, err
	}
	g := &guard{Conn: conn, in: bufio.NewReader(conn), unread: greetingSize, maxSize: maxHandshakeSize}
	zmtp, err := zmq4.Open(g, null.Security(), typ, nil, true, nil)
	if err != nil {
		return nil, err
	}
	g.open, g.maxSize, g.stall = true, lim.messageSize, lim.stall
	return &link{zmtp, g}, conn.SetDeadline(time.Time{})
}

func (l *link) identity() string { return l.zmtp.Peer.Meta["Identity"] }

func (l *link) receive() ([][]byte, error) {
	msg, err := l.zmtp.RecvMsg()
	return msg.Frames, err
}

// send puts a message on the network in one write.
func (l *link) send(frames [][]byte) error {
	if err := l.zmtp.SendMsg(zmq4.NewMsgFrom(frames...)); err != nil {
		return err
	}
	return l.guard.flush()
}

// A guard stands between zmq4 and the network. zmq4 allocates whatever length a frame claims and
// writes each frame in two pieces; the guard checks the lengths first and gathers the pieces.
type guard struct {
	net.Conn
	open  bool // the handshake is over
	stall time.Duration

	in      *bufio.Reader
	unread  int // bytes before the next frame's header
	size    int // of the current message so far
	maxSize int

	out bytes.Buffer
}

func (g *guard) Read(p []byte) (int, error) {
	for g.unread == 0 {
		if err := g.admitFrame(); err != nil {
			return 0, err
		}
	}
	n, err := g.in.Read(p[:min(len(p), g.unread)])
	g.unread -= n
	return n, err
}

func (g *guard) admitFrame() error {
	header, err := g.in.Peek(2)
	if err != nil {
		return err
	}
	flags, length := header[0], uint64(header[1])
	if flags&flagLong != 0 {
		header, err = g.in.Peek(9)
		if err != nil {
			return err
		}
		length = binary.BigEndian.Uint64(header[1:])
	}
	if length > uint64(g.maxSize) || g.size+int(length)+frameOverhead > g.maxSize {
		return fmt.Errorf("a message is over the limit of %d bytes", g.maxSize)
	}
	frameSize := len(header) + int(length)
	if g.open && flags&flagCommand != 0 {
		// ZMTP 3.0 has no commands here, and zmq4 would answer a PING in the middle of a send.
		_, err := g.in.Discard(frameSize)
		return err
	}
	g.unread = frameSize
	g.size += int(length) + frameOverhead
	if flags&flagMore == 0 {
		g.size = 0
	}
	return nil
}

func (g *guard) Write(p []byte) (int, error) {
	if !g.open {
		return g.Conn.Write(p)
	}
	return g.out.Write(p)
}

// flush fails if the client takes nothing for a whole stall period. Being slow is no fault.
func (g *guard) flush() error {
	for g.out.Len() > 0 {
		if err := g.SetWriteDeadline(time.Now().Add(g.stall)); err != nil {
			return err
		}
		n, err := g.Conn.Write(g.out.Bytes())
		g.out.Next(n)
		switch timedOut := errors.Is(err, os.ErrDeadlineExceeded); {
		case timedOut && n == 0:
			return fmt.Errorf("it has read nothing for %v", g.stall)
		case !timedOut && err != nil:
			return err
		}
	}
	if g.out.Cap() > maxIdleBuffer {
		g.out = bytes.Buffer{}
	}
	return nil
}

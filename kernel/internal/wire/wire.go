// Package wire is the transport of the Jupyter messaging protocol: a kernel's five ZeroMQ
// sockets, and the framing and signing of messages. It does not know what any message means.
//
// A message that is malformed, wrongly signed or replayed is dropped. So is a client that stalls
// or goes past a limit. Each is logged, and other clients notice nothing.
package wire

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
)

// ErrClosed is returned by Reply and Publish after Close.
var ErrClosed = errors.New("the kernel's sockets are closed")

type limits struct {
	messageSize int           // bytes in one incoming message
	queueSize   int           // bytes waiting for one client
	clients     int           // connections to one socket
	handshake   time.Duration // from connecting to being ready
	stall       time.Duration // without reading a byte, while a message waits
	flush       time.Duration // for Close to write what is queued
}

func defaultLimits() limits {
	return limits{
		messageSize: 64 << 20,
		queueSize:   256 << 20,
		clients:     1024,
		handshake:   10 * time.Second,
		stall:       time.Minute,
		flush:       time.Second,
	}
}

// stdinIndex is the place of the stdin socket among all.
const stdinIndex = 2

// Sockets are a kernel's sockets. Their methods are safe for concurrent use.
type Sockets struct {
	bound                 Connection
	codec                 *codec
	all                   []*socket
	shell, control, stdin chan *Message
	iopub                 publisher
	closing               chan struct{}
	close                 func() error
}

// Listen binds the five sockets and serves the heartbeat. A TCP port of 0 picks a free one.
// A nil log discards.
func Listen(c Connection, log *slog.Logger) (*Sockets, error) {
	return listen(c, log, defaultLimits())
}

func listen(c Connection, log *slog.Logger, lim limits) (*Sockets, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	s := &Sockets{
		bound: c, codec: newCodec(c), closing: make(chan struct{}),
		shell: make(chan *Message), control: make(chan *Message), stdin: make(chan *Message),
	}
	s.close = sync.OnceValue(func() error { return s.shutDown(time.Now().Add(lim.flush)) })
	for _, spec := range []struct {
		name     string
		port     *int
		typ      zmq4.SocketType
		requests chan *Message
	}{
		{"iopub", &s.bound.IOPubPort, zmq4.Pub, nil},
		{"heartbeat", &s.bound.HeartbeatPort, zmq4.Rep, nil},
		{"stdin", &s.bound.StdinPort, zmq4.Router, s.stdin},
		{"control", &s.bound.ControlPort, zmq4.Router, s.control},
		{"shell", &s.bound.ShellPort, zmq4.Router, s.shell},
	} {
		listener, err := c.listen(*spec.port)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("cannot open the %s socket: %w", spec.name, err), s.Close())
		}
		if addr, ok := listener.Addr().(*net.TCPAddr); ok {
			*spec.port = addr.Port
		}
		sock := newSocket(listener, spec.typ, lim, log.With("socket", spec.name))
		s.all = append(s.all, sock)
		switch spec.typ {
		case zmq4.Pub:
			sock.start(s.iopub.role)
		case zmq4.Rep:
			sock.start(echo)
		default:
			sock.start(s.deliver(sock, spec.requests))
		}
	}
	return s, nil
}

func echo(p *peer, _ string) (receive func([][]byte), leave func()) { return p.send, nil }

func (s *Sockets) deliver(from *socket, to chan<- *Message) role {
	return func(_ *peer, identity string) (receive func([][]byte), leave func()) {
		first := true
		return func(frames [][]byte) {
			m, err := s.codec.decode(frames)
			if err != nil {
				from.log.Warn("dropped a message", "cause", err)
				return
			}
			m.socket, m.sender = from, identity
			if first {
				first = false
				s.iopub.expectSubscriber(time.Now())
			}
			select {
			case to <- m:
			case <-s.closing:
			}
		}, nil
	}
}

// Connection returns what a client needs to connect, with the ports that were bound.
func (s *Sockets) Connection() Connection { return s.bound }

// Shell delivers each client's messages on the shell socket in order. Close closes it.
func (s *Sockets) Shell() <-chan *Message { return s.shell }

// Control is like Shell, for the control socket.
func (s *Sockets) Control() <-chan *Message { return s.control }

// Stdin is like Shell, for the stdin socket.
func (s *Sockets) Stdin() <-chan *Message { return s.stdin }

// Reply queues an answer on the socket that a message came from, and does not wait for the
// client. Content must encode as a JSON object, or be nil. That the client has gone is no error.
func (s *Sockets) Reply(to *Message, msgType string, content any) error {
	if to == nil || to.socket == nil {
		return fmt.Errorf("%s must answer a message that came from a socket", msgType)
	}
	return s.sendTo(to.socket, to, msgType, content)
}

// Ask is like Reply, on the stdin socket of the client that sent a shell message.
func (s *Sockets) Ask(to *Message, msgType string, content any) error {
	socket := s.all[stdinIndex]
	if socket.peer(to.sender) == nil {
		return errors.New("the client has no stdin socket")
	}
	return s.sendTo(socket, to, msgType, content)
}

func (s *Sockets) sendTo(socket *socket, to *Message, msgType string, content any) error {
	if s.closed() {
		return ErrClosed
	}
	frames, err := s.codec.encode(to.envelope, to, msgType, nil, content)
	if err != nil {
		return err
	}
	if p := socket.peer(to.sender); p != nil {
		p.send(frames)
	} else {
		socket.log.Info("dropped a reply", "type", msgType, "cause", "the client has gone")
	}
	return nil
}

// Publish queues a message for every IOPub subscriber, and waits for none. All see the same
// order. Metadata and content must encode as JSON objects, or be nil. A nil parent gives an empty
// parent header. The buffers must not change afterwards.
func (s *Sockets) Publish(parent *Message, msgType string, metadata, content any, buffers ...[]byte) error {
	if s.closed() {
		return ErrClosed
	}
	frames, err := s.codec.encode([][]byte{[]byte(msgType)}, parent, msgType, metadata, content)
	if err != nil {
		return err
	}
	s.iopub.publish(append(frames, buffers...), time.Now())
	return nil
}

// Close gives clients up to a second to take what is queued, then ends every connection and
// goroutine. It may be called again.
func (s *Sockets) Close() error { return s.close() }

func (s *Sockets) closed() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

func (s *Sockets) shutDown(deadline time.Time) error {
	close(s.closing)
	errs := make([]error, len(s.all))
	var closers sync.WaitGroup
	for i, sock := range s.all {
		closers.Go(func() { errs[i] = sock.close(deadline) })
	}
	closers.Wait()
	close(s.shell)
	close(s.control)
	close(s.stdin)
	return errors.Join(errs...)
}

package wire

import (
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"syscall"
	"time"

	"github.com/go-zeromq/zmq4"
)

const acceptRetry = 50 * time.Millisecond

// A role is what a socket does with a client. It is called once the handshake is over; receive
// then gets each of the client's messages in turn, and leave, if not nil, is called last.
type role func(p *peer, identity string) (receive func(frames [][]byte), leave func())

// A socket is a listening ZeroMQ socket. zmq4's own sockets share one queue or lock among all
// clients, so that one that stalls holds up the rest; here each has its own goroutines.
type socket struct {
	listener net.Listener
	typ      zmq4.SocketType
	limits   limits
	log      *slog.Logger
	running  sync.WaitGroup

	mu         sync.Mutex
	closing    bool
	conns      map[net.Conn]*peer // nil during the handshake
	byIdentity map[string]*peer   // the latest connection, when a client has come back
}

func newSocket(l net.Listener, typ zmq4.SocketType, lim limits, log *slog.Logger) *socket {
	return &socket{
		listener: l, typ: typ, limits: lim, log: log,
		conns: map[net.Conn]*peer{}, byIdentity: map[string]*peer{},
	}
}

func (s *socket) start(r role) {
	s.running.Go(func() {
		for {
			conn, err := s.listener.Accept()
			switch {
			case errors.Is(err, net.ErrClosed):
				return
			case err != nil: // out of file descriptors, for example
				s.log.Warn("cannot accept a client", "cause", err)
				time.Sleep(acceptRetry)
			case s.admit(conn):
				s.running.Go(func() { s.report(s.serve(conn, r)) })
			default:
				_ = conn.Close()
			}
		}
	})
}

func (s *socket) admit(conn net.Conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing {
		return false
	}
	if len(s.conns) >= s.limits.clients {
		s.log.Warn("dropped a client", "cause", "too many clients", "limit", s.limits.clients)
		return false
	}
	s.conns[conn] = nil
	return true
}

func (s *socket) serve(conn net.Conn, r role) error {
	defer func() {
		_ = conn.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, conn)
	}()
	l, err := openLink(conn, s.typ, s.limits)
	if err != nil {
		return err
	}
	p, identity := newPeer(l, s.limits.queueSize), l.identity()
	if identity == "" {
		identity = rand.Text()
	}
	s.mu.Lock()
	s.conns[conn], s.byIdentity[identity] = p, p
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.byIdentity[identity] == p {
			delete(s.byIdentity, identity)
		}
	}()
	receive, leave := r(p, identity)
	if leave != nil {
		defer leave()
	}
	return p.serve(receive)
}

// report logs why a connection ended. Clients hang up all the time, so that is no warning.
func (s *socket) report(cause error) {
	for _, ordinary := range []error{io.EOF, net.ErrClosed, syscall.ECONNRESET, syscall.EPIPE} {
		if errors.Is(cause, ordinary) {
			s.log.Debug("a client left", "cause", cause)
			return
		}
	}
	s.log.Warn("dropped a client", "cause", cause)
}

// peer returns nil if no client with that identity is connected.
func (s *socket) peer(identity string) *peer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byIdentity[identity]
}

// close gives the clients until the deadline to take what is queued for them.
func (s *socket) close(deadline time.Time) error {
	err := s.listener.Close()
	s.mu.Lock()
	s.closing = true
	for conn, p := range s.conns {
		if p == nil {
			_ = conn.Close()
		} else {
			p.finish()
		}
	}
	s.mu.Unlock()
	impatience := time.AfterFunc(time.Until(deadline), func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		for conn := range s.conns {
			_ = conn.Close()
		}
	})
	defer impatience.Stop()
	s.running.Wait()
	return err
}

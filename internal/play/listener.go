package play

import (
	"io"
	"net"
	"net/netip"
	"sync"
	"syscall"
	"time"

	"golang.org/x/time/rate"

	"github.com/gamebook/gamebook/internal/lightio"
)

const (
	maxConnections = 1024
	// maxPerAddress does not hold for loopback, which is this machine or its proxy.
	maxPerAddress = 64
	// minTenure is the least time for which a connection counts against its
	// address, which makes maxPerAddress a rate too.
	minTenure = time.Second

	bytesPerSecond = 128 << 10
	maxRead        = 4 << 10
)

// A limitedListener bounds connections, and the rate at which each is read.
type limitedListener struct {
	net.Listener
	extra    int  // connections past maxConnections
	hasProxy bool // which may be on any private address

	mu        sync.Mutex
	open      int
	byAddress map[netip.Addr]int
}

func limit(l net.Listener) net.Listener {
	return &limitedListener{Listener: l, byAddress: map[netip.Addr]int{}}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		from := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr()
		if release, ok := l.admit(from); ok {
			return &limitedConn{conn, lightio.NewReader(conn), rate.NewLimiter(bytesPerSecond, bytesPerSecond), sync.OnceFunc(release)}, nil
		}
		_ = conn.Close() // Nothing was written.
	}
}

func (l *limitedListener) admit(from netip.Addr) (release func(), ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	isProxy := from.IsLoopback() || l.hasProxy && from.IsPrivate()
	if l.open >= maxConnections+l.extra || l.byAddress[from] >= maxPerAddress && !isProxy {
		return nil, false
	}
	l.open++
	l.byAddress[from]++
	tenure := time.Now().Add(minTenure)
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.open--
		time.AfterFunc(time.Until(tenure), func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.byAddress[from]--
			if l.byAddress[from] == 0 {
				delete(l.byAddress, from)
			}
		})
	}, true
}

// A limitedConn counts bytes, and so also slows floods of what is no message,
// such as pings and requests.
type limitedConn struct {
	net.Conn
	reader  io.Reader
	reads   *rate.Limiter
	release func()
}

func (c *limitedConn) Read(data []byte) (int, error) {
	n, err := c.reader.Read(data[:min(len(data), maxRead)])
	time.Sleep(c.reads.ReserveN(time.Now(), n).Delay())
	return n, err
}

// SyscallConn lets a lightio.Writer take the light way.
func (c *limitedConn) SyscallConn() (syscall.RawConn, error) {
	return c.Conn.(syscall.Conn).SyscallConn()
}

func (c *limitedConn) Close() error {
	c.release()
	return c.Conn.Close()
}

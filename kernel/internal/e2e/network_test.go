package e2e

import (
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"testing"
)

// A network carries one guest's traffic to a link, and can lose it without a word.
type network struct {
	net.Listener
	link string

	mu   sync.Mutex
	open []net.Conn
	lost chan struct{} // closed when the traffic flows again; nil while it does
}

// startNetwork lets the browser keep the page in its back/forward cache if mayCache is set.
func startNetwork(t testing.TB, link *url.URL, mayCache bool) *network {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: link.Host})
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) } // as a closed port
	proxy.ModifyResponse = func(response *http.Response) error {
		if mayCache {
			response.Header.Del("Cache-Control")
		}
		return nil
	}
	server := httptest.NewUnstartedServer(proxy)
	n := &network{Listener: server.Listener}
	server.Listener = n
	server.Start()
	t.Cleanup(server.Close)
	t.Cleanup(n.restore)
	n.link = server.URL + link.Path
	return n
}

func (n *network) lose() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.lost = make(chan struct{})
}

func (n *network) restore() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.lost != nil {
		close(n.lost)
		n.lost = nil
	}
}

// reset breaks the connections so far, so that what was held back never comes.
func (n *network) reset() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, conn := range n.open {
		_ = conn.Close() // It may be closed already.
	}
}

func (n *network) awaitFlow() {
	n.mu.Lock()
	lost := n.lost
	n.mu.Unlock()
	if lost != nil {
		<-lost
	}
}

func (n *network) Accept() (net.Conn, error) {
	conn, err := n.Listener.Accept()
	if err != nil {
		return nil, err
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.open = append(n.open, conn)
	return &lossyConn{conn, n}, nil
}

// A lossyConn holds back what is sent during a loss, as TCP does.
type lossyConn struct {
	net.Conn
	network *network
}

func (c *lossyConn) Read(data []byte) (int, error) {
	n, err := c.Conn.Read(data)
	c.network.awaitFlow()
	return n, err
}

func (c *lossyConn) Write(data []byte) (int, error) {
	c.network.awaitFlow()
	return c.Conn.Write(data)
}

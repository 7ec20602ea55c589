package play

import (
	"cmp"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	requestTime    = 10 * time.Second
	maxHeaderBytes = 32 << 10 // with room for the cookies of other servers on the host
)

// A site is one listening socket, for any number of pages.
type site struct {
	addr     string   // as it was asked for
	host     string   // HOST:PORT in links
	names    []string // by which a browser may know it, besides any IP address
	isLocal  bool
	listener net.Listener
	server   *http.Server
	pages    int // guarded by the Server's mu
}

func (s *Server) siteAt(addr string, hasProxy bool) (*site, error) {
	addr = cmp.Or(addr, DefaultAddr)
	if known := s.sites[addr]; known != nil {
		return known, nil
	}
	name, _, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, fmt.Errorf("the address %q is not HOST:PORT, such as 0.0.0.0:8900 for all networks", addr)
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("%w. Choose another address; port 0 takes any that is free", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	t := &site{addr: addr, names: []string{"localhost", strings.ToLower(name)}, isLocal: bound.IP.IsLoopback(), listener: limit(listener)}
	if s.MaxGuests > 0 {
		limited := t.listener.(*limitedListener)
		limited.extra, limited.hasProxy = s.MaxGuests, hasProxy
	}
	if bound.IP.IsUnspecified() {
		name = reachable(ownAddresses()).String()
	}
	if machine, err := os.Hostname(); err == nil && !t.isLocal {
		t.names = append(t.names, strings.ToLower(machine), strings.ToLower(machine)+".local")
	}
	t.host = net.JoinHostPort(name, strconv.Itoa(bound.Port))
	t.server = &http.Server{
		Handler: s.handler(t), ReadTimeout: requestTime, WriteTimeout: requestTime, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: log.New(io.Discard, "", 0), // What strangers send is not for the user's terminal.
	}
	go func() { _ = t.server.Serve(t.listener) }() // It ends when it is closed.
	s.sites[addr] = t
	return t, nil
}

// close frees the port at once. Guests' sockets are not the http.Server's to close.
func (t *site) close() {
	_ = t.listener.Close() // In case Serve has not begun.
	_ = t.server.Close()
}

// ownAddresses returns those of the interfaces that are connected.
func ownAddresses() (own []netip.Addr) {
	interfaces, _ := net.Interfaces() // With none, the link is a loopback one.
	for _, in := range interfaces {
		addresses, err := in.Addrs()
		if err != nil || in.Flags&net.FlagRunning == 0 {
			continue
		}
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				own = append(own, prefix.Addr())
			}
		}
	}
	return own
}

// reachable guesses which address a phone nearby can reach. Home networks are
// mostly in 192.168, and the bridges of containers in 172.16.
func reachable(own []netip.Addr) netip.Addr {
	for _, network := range []string{"192.168.0.0/16", "10.0.0.0/8", "0.0.0.0/0", "::/0"} {
		for _, address := range own {
			if address.IsGlobalUnicast() && netip.MustParsePrefix(network).Contains(address) {
				return address
			}
		}
	}
	return netip.AddrFrom4([4]byte{127, 0, 0, 1})
}

// parsePublic returns nil for no URL.
func parsePublic(text string) (*url.URL, error) {
	if text == "" {
		return nil, nil
	}
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
		return nil, fmt.Errorf("the proxy's URL %q is not like https://example.org/games/", text)
	}
	// As a browser writes an Origin.
	u.Host = strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u, nil
}

// Link returns the page's URL.
func (p *Page) Link() string {
	if p.public != nil {
		return p.public.JoinPath(p.token).String() + "/"
	}
	return "http://" + p.site.host + "/" + p.token + "/"
}

// IsLocal reports whether the link works on this machine only.
func (p *Page) IsLocal() bool { return p.site.isLocal && p.public == nil }

// knowsHost refuses a name that a stranger may have pointed at this machine.
func (p *Page) knowsHost(header string) bool {
	name := strings.ToLower((&url.URL{Host: header}).Hostname())
	_, err := netip.ParseAddr(name)
	return err == nil || name != "" && slices.Contains(p.site.names, name) || p.public != nil && name == p.public.Hostname()
}

// knowsOrigin refuses what another site's page asks for. A client that is no
// browser sends no Origin.
func (p *Page) knowsOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if p.public != nil && origin == p.public.Scheme+"://"+p.public.Host {
		return true
	}
	return origin == "" || strings.EqualFold(origin, "http://"+r.Host)
}

package play

import (
	"context"
	"crypto/hmac"
	"errors"
	"io"
	"log"
	"net"
	"net/http"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/tabs"
)

// Several processes can serve one link, if they have its Identity. A guest whose room is in
// another is relayed there whole, over a second WebSocket, and gets that process's page.
const (
	relayHeader = "Gamebook-Relay" // proves that the caller has the link's secret
	fromHeader  = "Gamebook-From"
)

// A Route says which process serves a guest.
type Route struct {
	// Addr is where that one takes relayed guests, or empty for this one.
	Addr string
	// Context is done when the guest must connect anew.
	Context context.Context
}

type relayedKey struct{}

// relayProof is the origin of a secret that is too short for any tab to have.
func (p *Page) relayProof() string { return p.originOf("relay") }

// ListenForRelays takes guests from other processes on a free port, until this one ends.
func (p *Page) ListenForRelays(ip string) (addr string, err error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(ip, "0"))
	if err != nil {
		return "", err
	}
	server := &http.Server{
		ReadHeaderTimeout: requestTime, IdleTimeout: requestTime, MaxHeaderBytes: maxHeaderBytes, ErrorLog: log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return context.WithValue(context.Background(), relayedKey{}, true) },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !hmac.Equal([]byte(r.Header.Get(relayHeader)), []byte(p.relayProof())) {
				http.Error(w, "This port is for other copies of the game.", http.StatusForbidden)
				return
			}
			p.serveSocket(w, r)
		}),
	}
	p.hasCopies.Store(true)
	go func() { _ = server.Serve(listener) }() // It ends with the process.
	return listener.Addr().String(), nil
}

func isRelayed(r *http.Request) bool { return r.Context().Value(relayedKey{}) != nil }

// Relay passes a guest on to another process.
func (p *Page) Relay(origin string, to Route) {
	if known, ok := p.guests.LoadAndDelete(origin); ok {
		go p.handOver(known.(*guest), to)
	}
}

// handOver relays a guest that has been served here.
func (p *Page) handOver(g *guest, to Route) {
	<-g.joined
	if g.tab == nil {
		return
	}
	g.tab.Leave()
	if g.tab.Flush() == nil { // so that nothing of this page comes after the other's
		p.relay(g, to)
	}
}

// relay hangs up unless it has begun. A guest who has been relayed once starts again from the load balancer, so no chains form.
func (p *Page) relay(g *guest, to Route) (hasBegun bool) {
	if g.isRelayed {
		g.hangUp()
		return false
	}
	stop := context.AfterFunc(to.Context, g.hangUp)
	context.AfterFunc(g.ctx, func() { stop() })
	holder, _, err := websocket.Dial(g.ctx, "ws://"+to.Addr+"/?"+g.query, &websocket.DialOptions{ //nolint:bodyclose // Dial owns the body.
		HTTPClient: direct, HTTPHeader: http.Header{relayHeader: {p.relayProof()}, fromHeader: {g.from}},
	})
	if err != nil {
		g.hangUp()
		return false
	}
	holder.SetReadLimit(-1)
	g.holder.Store(holder)
	go g.copyFrom(holder)
	return true
}

// direct uses no proxy that the environment may name.
var direct = &http.Client{Transport: &http.Transport{}}

// copyFrom reads no faster than the guest does, so the holder skips pictures for a slow one as usual.
func (g *guest) copyFrom(holder *websocket.Conn) {
	defer g.hangUp()
	defer func() { _ = holder.CloseNow() }() // It may be closed already.
	for {
		kind, data, err := holder.Read(g.ctx)
		if closed, ok := errors.AsType[websocket.CloseError](err); ok && closed.Code == finalClose {
			_ = g.conn.Close(finalClose, closed.Reason) // Either way it ends up closed.
		}
		m := tabs.Message{Data: data}
		if kind == websocket.MessageBinary {
			m.Widgets = []string{}
		}
		if err != nil || g.Send(m) != nil {
			return
		}
	}
}

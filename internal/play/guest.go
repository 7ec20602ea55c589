package play

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/internal/tabs"
)

const (
	maxMessageBytes   = 2048
	messagesPerSecond = 200
	minSecretBytes    = 16

	beatTime  = 5 * time.Second
	stallTime = 15 * time.Second
	beat      = `{"type":"beat"}`

	// finalClose tells a page not to reconnect, and to show the reason.
	finalClose websocket.StatusCode = 4000
)

// A guest is one WebSocket, as a tabs.Transport. The browser's side is socket.js.
type guest struct {
	conn   *websocket.Conn
	writer *lightio.Writer // beneath conn
	tab    *tabs.Tab
	ctx    context.Context // done when the connection is
	hangUp func()

	// These are of its request.
	origin, query string
	from          string // its address, unless that is this machine's
	isRelayed     bool

	joined chan struct{}                  // closed once it has a tab here, or has been refused one
	holder atomic.Pointer[websocket.Conn] // to the process that it is relayed to

	sending         sync.Mutex    // for a relay, which takes over from the tab
	messages, bytes int           // in this window
	frames          []byte        // kept for the next TrySend
	isPingDue       atomic.Bool   // however empty the window is
	acknowledged    chan struct{} // holds a value unless a window's ping is under way
	stalled         *time.Timer

	mu      sync.Mutex
	silence int // in pulseTicks
}

// originOf turns a tab's secret into its public name. Games show and send
// origins, so knowing one must not be enough to have it.
func (p *Page) originOf(tab string) string {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte(tab))
	return fmt.Sprintf("%s%.12x", tabs.GuestPrefix, mac.Sum(nil))
}

func (p *Page) serveSocket(w http.ResponseWriter, r *http.Request) {
	secret := r.URL.Query().Get("tab")
	origin := p.originOf(secret)
	page, _ := p.named(r.URL.Query().Get("page"))
	switch {
	case page == nil:
		http.NotFound(w, r)
		return
	case !page.HasRoom(origin):
		w.Header().Set("Gamebook-Full", "true") // A proxy gives this status too, for a game that has gone.
		http.Error(w, fmt.Sprintf("This page has %d guests, which is the limit.", cmp.Or(p.server.MaxGuests, tabs.MaxGuests)), http.StatusServiceUnavailable)
		return
	case r.Method == http.MethodHead: // A page that asks why it was refused.
		if p.hasCopies.Load() {
			w.Header().Set("Gamebook-Copies", "true")
		}
		return
	case len(secret) < minSecretBytes:
		http.Error(w, fmt.Sprintf("The socket needs ?tab= and a secret of at least %d characters.", minSecretBytes), http.StatusBadRequest)
		return
	}
	g := &guest{origin: origin, from: p.addressOf(r), query: r.URL.RawQuery, isRelayed: isRelayed(r), acknowledged: make(chan struct{}, 1)}
	g.acknowledged <- struct{}{}
	conn, err := websocket.Accept(hijacker{w, g}, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // The handler has checked the Origin, knowing of the proxy.
		OnPongReceived:     g.hearPong,
	})
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(maxMessageBytes)
	g.conn = conn
	// The request, and the deep stack that has read it, take more memory than the guest.
	p.server.connections.Go(func() { p.host(g, page) })
}

// host serves a guest until its connection ends.
func (p *Page) host(g *guest, page *tabs.Page) {
	defer func() { // As in a handler of net/http, a panic ends one connection and not the game.
		if cause := recover(); cause != nil {
			log.Printf("panic while serving a guest: %v\n%s", cause, debug.Stack())
		}
	}()
	g.ctx, g.hangUp = context.WithCancel(context.Background())
	defer g.hangUp()
	context.AfterFunc(g.ctx, func() { _ = g.conn.CloseNow() }) // A context for each read or write would cost more than it.
	g.stalled = time.AfterFunc(stallTime, g.hangUp)
	defer g.stalled.Stop()
	route := Route{Context: g.ctx}
	if p.server.Route != nil {
		route = p.server.Route(g.ctx, page)
	}
	if route.Addr != "" {
		g.tab = page.Absent(g.origin)
		if !p.relay(g, route) {
			return
		}
	} else {
		defer context.AfterFunc(route.Context, g.hangUp)()
		g.joined = make(chan struct{})
		p.guests.Store(g.origin, g)
		defer p.guests.CompareAndDelete(g.origin, g)
		g.tab = page.Join(g.origin, g)
		close(g.joined)
		if g.tab == nil {
			return
		}
		defer g.tab.Leave()
	}
	g.every(beatTime, func() {
		g.isPingDue.Store(true)
		g.tab.Say(beat)
	})
	g.read()
}

// every calls f once in each period while the connection lasts, with no goroutine in between.
func (g *guest) every(period time.Duration, f func()) {
	time.AfterFunc(period, func() {
		if g.ctx.Err() == nil {
			f()
			g.every(period, f)
		}
	})
}

// read passes on input until the connection ends. A guest that sends too much is
// read more slowly, so that it loses no key-up and delays only itself.
func (g *guest) read() {
	limiter := rate.NewLimiter(messagesPerSecond, messagesPerSecond)
	watch := sync.OnceFunc(func() { g.every(pulseTick, g.countSilence) })
	for limiter.Wait(g.ctx) == nil {
		_, data, err := g.conn.Read(context.Background())
		if err != nil {
			return
		}
		g.hear()
		if holder := g.holder.Load(); holder != nil {
			_ = holder.Write(g.ctx, websocket.MessageText, data) // Its reader hangs up.
			continue
		}
		var in struct {
			Widget  string
			Message json.RawMessage
			Pulse   bool
		}
		switch {
		case json.Unmarshal(data, &in) != nil:
		case in.Pulse:
			watch()
			g.tab.Say(beat)
		default:
			g.tab.Input(in.Widget, withAddress(in.Message, g.from))
		}
	}
}

// Close does not wait for the guest's answer.
func (g *guest) Close(reason string) {
	go func() { _ = g.conn.Close(finalClose, reason) }() // Either way it ends up closed.
}

package play

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

const (
	maxGuests         = 500 // of one page
	maxMessageBytes   = 2048
	messagesPerSecond = 200
	minSecretBytes    = 16

	// A guest is sent at most two windows that it has not acknowledged. Without
	// this, the buffers on the way would hold a backlog of many seconds.
	windowMessages = 16
	windowBytes    = 256 << 10

	beatTime  = 5 * time.Second
	stallTime = 15 * time.Second
)

// finalClose tells a page not to reconnect, and to show the reason.
const (
	finalClose websocket.StatusCode = 4000

	linkEnded = "This link has ended. Ask whoever sent it for a new one."
	replaced  = "This tab is now open somewhere else. Reload the page to play here."
)

var beat = delivery{message: &message{text: []byte(`{"type":"beat"}`)}}

// A guest is one connection.
type guest struct {
	origin string
	conn   *websocket.Conn

	// Each has the writer send something: what is new, a beat, or again.
	wake, pulsed, returned chan struct{}

	silence int // in pulseTicks. Guarded by the page's mu.

	// What it has been sent. Guarded by the page's mu.
	version uint64
	sent    map[string]*message // by widget
}

func newGuest(origin string) *guest {
	return &guest{
		origin: origin, sent: map[string]*message{},
		wake: make(chan struct{}, 1), pulsed: make(chan struct{}, 1), returned: make(chan struct{}, 1),
	}
}

func newSecret() []byte { return []byte(rand.Text()) }

// originOf turns a tab's secret into its public name. Games show and send
// origins, so knowing one must not be enough to have it.
func (p *Page) originOf(tab string) string {
	mac := hmac.New(sha256.New, p.secret)
	mac.Write([]byte(tab))
	return fmt.Sprintf("%s%.12x", engine.GuestPrefix, mac.Sum(nil))
}

func (p *Page) serveSocket(w http.ResponseWriter, r *http.Request) {
	tab := r.URL.Query().Get("tab")
	origin := p.originOf(tab)
	p.mu.Lock()
	hasRoom := p.hasRoom(origin)
	p.mu.Unlock()
	switch {
	case !hasRoom:
		w.Header().Set("Gamebook-Full", "true") // A proxy gives this status too, for a game that has gone.
		http.Error(w, fmt.Sprintf("This page has %d guests, which is the limit.", maxGuests), http.StatusServiceUnavailable)
		return
	case r.Method == http.MethodHead: // A page that asks why it was refused.
		return
	case len(tab) < minSecretBytes:
		http.Error(w, fmt.Sprintf("The socket needs ?tab= and a secret of at least %d characters.", minSecretBytes), http.StatusBadRequest)
		return
	}
	g := newGuest(origin)
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		InsecureSkipVerify: true, // The handler has checked the Origin, knowing of the proxy.
		OnPongReceived:     func(context.Context, []byte) { p.hear(g) },
	})
	if err != nil {
		return // Accept has answered.
	}
	defer func() { _ = conn.CloseNow() }() // It may be closed already.
	conn.SetReadLimit(maxMessageBytes)
	g.conn = conn
	if !p.admit(g) {
		return
	}
	defer p.remove(g)

	ctx, hangUp := context.WithCancel(context.Background())
	defer hangUp()
	go p.write(ctx, g, hangUp)
	p.read(ctx, g)
}

func (p *Page) hasRoom(origin string) bool {
	return len(p.guests) < maxGuests || p.guests[origin] != nil
}

// admit lets g take the place of a connection of the same tab, which after a
// change of network may not look dead yet.
func (p *Page) admit(g *guest) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended || !p.hasRoom(g.origin) {
		return false
	}
	if old := p.guests[g.origin]; old != nil {
		old.dismiss(replaced)
		p.game.GuestLeft(g.origin)
	}
	p.guests[g.origin] = g
	p.arrive(g)
	g.wakeUp()
	return true
}

// arrive tells the game what g sees. The caller holds mu.
func (p *Page) arrive(g *guest) {
	for id, s := range p.widgets {
		p.game.GuestArrived(g.origin, id, s.shared == nil)
	}
}

func (p *Page) remove(g *guest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.guests[g.origin] == g {
		delete(p.guests, g.origin)
		p.game.GuestLeft(g.origin)
	}
}

func (g *guest) wakeUp() { signal(g.wake) }

func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// dismiss does not wait for the guest's answer.
func (g *guest) dismiss(reason string) {
	go func() { _ = g.conn.Close(finalClose, reason) }() // Either way it ends up closed.
}

// read passes on input until the connection ends. A guest that sends too much is
// read more slowly, so that it loses no key-up and delays only itself.
func (p *Page) read(ctx context.Context, g *guest) {
	limiter := rate.NewLimiter(messagesPerSecond, messagesPerSecond)
	watch := sync.OnceFunc(func() { go p.watchPulse(ctx, g) })
	for limiter.Wait(ctx) == nil {
		_, data, err := g.conn.Read(ctx)
		if err != nil {
			return
		}
		p.hear(g)
		var in struct {
			Widget  string
			Message json.RawMessage
			Pulse   bool
		}
		switch {
		case json.Unmarshal(data, &in) != nil:
		case in.Pulse:
			watch()
			signal(g.pulsed)
		default:
			p.input(g, in.Widget, in.Message)
		}
	}
}

func (p *Page) input(g *guest, widget string, message []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.widgets[widget] != nil && p.guests[g.origin] == g {
		p.game.GuestInput(g.origin, widget, message)
	}
}

// write sends what is new until ctx is done. A ping after each window finds out
// how far the guest has read, and hangs up on one that has stalled.
func (p *Page) write(ctx context.Context, g *guest, hangUp func()) {
	beats := time.NewTicker(beatTime)
	defer beats.Stop()
	// It outlives a failed write, which leaves a closing handshake its time.
	stalled := time.AfterFunc(stallTime, hangUp)
	context.AfterFunc(ctx, func() { stalled.Stop() })
	acknowledged := make(chan struct{}, 1)
	acknowledged <- struct{}{}
	var messages []delivery
	for count, size := 0, 0; ; messages = messages[:0] {
		select {
		case <-g.wake:
			messages = p.news(g, messages)
		case <-g.pulsed:
			messages = append(messages, beat)
		case <-g.returned:
			messages = append(messages, again)
		case <-beats.C:
			messages, count = append(messages, beat), windowMessages
		case <-ctx.Done():
			return
		}
		for _, next := range messages {
			data := next.encode()
			// Hanging up ends this too, by way of read, and a context costs more than the write.
			if g.conn.Write(context.Background(), websocket.MessageText, data) != nil {
				return
			}
			count, size = count+1, size+len(data)
		}
		clear(messages)
		if count < windowMessages && size < windowBytes {
			continue
		}
		count, size = 0, 0
		select {
		case <-acknowledged:
		case <-ctx.Done():
			return
		}
		go func() {
			if g.conn.Ping(ctx) == nil {
				stalled.Reset(stallTime)
				acknowledged <- struct{}{}
			}
		}()
	}
}

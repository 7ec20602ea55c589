package play

import (
	"context"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
)

// pipes is a network in memory, since a socket would stop synctest's clock.
type pipes chan net.Conn

func (l pipes) Accept() (net.Conn, error) {
	if conn, ok := <-l; ok {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (l pipes) Close() error { close(l); return nil }
func (pipes) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	l <- far
	return near, nil
}

// A phone is a guest whose reading and pulses a test decides on.
type phone struct {
	client
	pings atomic.Int64
}

func withPhone(t *testing.T, test func(p *phone)) {
	synctest.Test(t, func(t *testing.T) {
		f := fixture{T: t, game: &logbook{}}
		f.page = &Page{server: &Server{}, Page: tabs.NewPage(f.game)}
		f.page.SetSections([]tabs.Section{{ID: "game", Items: []tabs.Item{{Widget: "game"}}}})
		network, server := make(pipes), &http.Server{Handler: http.HandlerFunc(f.page.serveSocket)}
		go func() { _ = server.Serve(network) }()
		defer func() { _ = server.Close() }()

		const tab = "0123456789abcdef"
		p := &phone{}
		conn, _, err := websocket.Dial(t.Context(), "http://game/?tab="+tab, &websocket.DialOptions{ //nolint:bodyclose // Dial owns the body.
			HTTPClient:     &http.Client{Transport: &http.Transport{DialContext: network.dial}},
			OnPingReceived: func(context.Context, []byte) bool { return p.pings.Add(1) > 0 },
		})
		f.must(err)
		defer func() { _ = conn.CloseNow() }()
		p.client = client{conn, f, f.page.originOf(tab), tabstest.Guest{}}
		p.readUntil(`"section"`)
		test(p)
	})
}

const pulse = `{"pulse":true}`

// keepReading answers pings, as a browser does whatever its page is doing.
func (p *phone) keepReading() {
	go func() {
		for err := error(nil); err == nil; {
			_, _, err = p.Read(p.Context())
		}
	}()
}

func (p *phone) expectCalls(want ...string) {
	p.Helper()
	synctest.Wait()
	got := p.game.all()
	for i, call := range got {
		got[i] = strings.TrimPrefix(call, p.origin+" ")
	}
	if !slices.Equal(got, want) {
		p.Errorf("the game got %q, want %q", got, want)
	}
}

func TestASilentPlayerIsAwayWithinThreeSecondsAndCanReturn(t *testing.T) {
	withPhone(t, func(p *phone) {
		p.send(pulse)
		p.readUntil("beat")
		time.Sleep(2 * time.Second)
		p.expectCalls("sees game true")
		time.Sleep(750 * time.Millisecond)
		p.expectCalls("sees game true", "left")

		time.Sleep(time.Second)
		p.readUntil("again")
		p.send(`{"widget":"game","message":1}`)
		p.expectCalls("sees game true", "left", "sees game true", "game 1")
	})
}

func TestAHiddenPlayerStaysByItsPongs(t *testing.T) {
	withPhone(t, func(p *phone) {
		p.keepReading()
		p.send(pulse)
		time.Sleep(time.Hour)
		p.expectCalls("sees game true")
	})
}

func TestAPlayerWhoIsBehindStaysByItsPulse(t *testing.T) {
	withPhone(t, func(p *phone) {
		for range 6 {
			p.send(pulse)
			time.Sleep(2 * time.Second)
		}
		p.expectCalls("sees game true")
	})
}

func TestASpectatorIsPingedOnlyWithEachBeat(t *testing.T) {
	withPhone(t, func(p *phone) {
		p.keepReading()
		time.Sleep(time.Minute)
		p.expectCalls("sees game true")
		if got, want := p.pings.Load(), int64(time.Minute/beatTime); got != want {
			p.Errorf("it got %d pings in a minute, want %d", got, want)
		}
	})
}

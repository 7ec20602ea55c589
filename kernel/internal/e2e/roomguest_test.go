package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
)

// A roomGuest does without a browser what socket.js and rooms.js do: it reconnects, and asks for its room again.
// The page must have one widget.
type roomGuest struct {
	t    testing.TB
	stop func()
	// messages and bytes are those with pictures. While isCounting, the guest does no more with them.
	messages, bytes atomic.Int64
	isCounting      atomic.Bool

	mu      sync.Mutex
	conn    *websocket.Conn
	code    string
	shown   picture.Picture
	changed chan struct{} // closed at the next picture
}

// startGuest connects to whatever link gives, until the test ends. see may be nil.
func startGuest(t testing.TB, link func() string, secret, code string, see func(text string)) *roomGuest {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	g := &roomGuest{t: t, code: code, changed: make(chan struct{}), stop: func() { cancel(); running.Wait() }}
	t.Cleanup(g.stop)
	running.Go(func() {
		for ctx.Err() == nil {
			g.follow(ctx, fmt.Sprintf("%ssocket?tab=%016s", link(), secret), see)
			select {
			case <-ctx.Done():
			case <-time.After(250 * time.Millisecond):
			}
		}
	})
	return g
}

func (g *roomGuest) follow(ctx context.Context, address string, see func(string)) {
	dialing, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	conn, _, err := websocket.Dial(dialing, address, nil) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	defer context.AfterFunc(ctx, func() { _ = conn.CloseNow() })()
	for held, knocked := (tabstest.Guest{}), ""; ; {
		kind, data, err := conn.Read(context.Background())
		if err != nil {
			return
		}
		if kind != websocket.MessageBinary {
			continue
		}
		g.messages.Add(1)
		g.bytes.Add(int64(len(data)))
		if g.isCounting.Load() {
			continue
		}
		pictures, err := held.Pictures(data)
		if err != nil {
			g.t.Error(err)
		}
		for _, p := range pictures {
			code := g.show(conn, p)
			if p.Widget != knocked {
				knocked = p.Widget
				g.send("door", fmt.Sprintf(`"type":"on","value":%q`, code))
			}
			if see != nil {
				see(g.text())
			}
		}
	}
}

func (g *roomGuest) show(conn *websocket.Conn, p picture.Picture) (code string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.conn, g.shown = conn, p
	if exit := g.part("exit"); g.code == "" && exit.State != "" {
		var sign struct{ Code string }
		_ = json.Unmarshal([]byte(exit.State), &sign) // The test then waits in vain for a code.
		g.code = sign.Code
	}
	close(g.changed)
	g.changed = make(chan struct{})
	return g.code
}

func (g *roomGuest) part(kind string) picture.Part {
	for _, view := range g.shown.Views {
		for _, part := range view.Parts {
			if part.Kind == picture.Control && strings.HasPrefix(part.Data, kind+"-") {
				return part
			}
		}
	}
	return picture.Part{}
}

// control returns the id of the first of that kind, or "".
func (g *roomGuest) control(kind string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.part(kind).Data
}

// send does nothing unless the guest sees such a control.
func (g *roomGuest) send(kind, fields string) {
	if id := g.control(kind); id != "" {
		g.sendTo(id, fields)
	}
}

func (g *roomGuest) sendTo(id, fields string) {
	g.mu.Lock()
	conn, widget := g.conn, g.shown.Widget
	g.mu.Unlock()
	// What is lost with a connection is lost in a browser too.
	_ = conn.Write(context.Background(), websocket.MessageText, fmt.Appendf(nil, `{"widget":%q,"message":{"to":%q,%s}}`, widget, id, fields))
}

func (g *roomGuest) press(key string) {
	g.send("keyboard", fmt.Sprintf(`"type":"down","key":%q`, key))
	g.send("keyboard", fmt.Sprintf(`"type":"up","key":%q`, key))
}

func (g *roomGuest) cut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	_ = g.conn.CloseNow()
}

func (g *roomGuest) text() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.shown.Views) == 0 {
		return ""
	}
	return tabstest.JSON(g.shown.Views[0])
}

func (g *roomGuest) await(text string) {
	g.t.Helper()
	for deadline := time.After(patience); ; {
		g.mu.Lock()
		changed := g.changed
		g.mu.Unlock()
		if strings.Contains(g.text(), text) {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			g.t.Fatalf("waited for %q in %.2000s", text, g.text())
		}
	}
}

// newRoom returns its code.
func (g *roomGuest) newRoom() string {
	g.t.Helper()
	g.await(`"entrance-`)
	g.mu.Lock()
	g.code = ""
	g.mu.Unlock()
	g.send("door", `"type":"on"`)
	g.send("entrance", `"type":"click"`)
	g.await(`"exit-`)
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.code
}

func always(link string) func() string { return func() string { return link } }

// Package session joins the widgets of a process to a notebook's host. It holds
// all that only the host needs, so that cells do not link it.
package session

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/browser"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Widgets is the host's side of the widgets. It is safe for concurrent use.
type Widgets struct {
	host   bridge.Host
	detach func()

	sending sync.Mutex     // keeps pictures and still forms in order; taken before mu
	buffer  []tree.Picture // guarded by sending

	following sync.Mutex // taken before sending
	followers []*follower
	makers    map[string]maker // by variable

	mu        sync.Mutex // never held while using the host or a widget
	channels  map[string]*channel
	pinned    map[*display]bool // displays whose cell is current
	retired   []*display        // the last few others
	recent    []*display        // displays since a cell last ended
	dirty     []*channel
	passages  []picture.Passage // yet to be published
	pumping   bool              // a round is under way or due
	lastRound time.Time
	wasQuick  bool
}

// Attach makes h the host of all widgets in the process.
func Attach(h bridge.Host) *Widgets {
	w := &Widgets{host: h, channels: map[string]*channel{}, pinned: map[*display]bool{}, makers: map[string]maker{}}
	detachHost := bridge.Attach(h)
	detachFrontEnd := tree.Attach(tree.FrontEnd{Show: func(p tree.Picture) { w.show(p, false) }, Share: w.share, Publish: w.publish, Lead: w.lead})
	w.detach = func() {
		detachFrontEnd()
		detachHost()
	}
	return w
}

// Module returns the browser code as one ES module, for anywidget's _esm.
func (*Widgets) Module() string { return browser.Module() }

// Result displays the values of a cell's last expression. Unlike in Show, a
// string is quoted, and a func(), such as the result of Listen, is left out. It
// panics if drawing a value does.
func (w *Widgets) Result(values ...any) {
	var pictures []tree.Picture
	for _, v := range values {
		switch v := v.(type) {
		case func():
		case string:
			pictures = append(pictures, tree.Picture{Text: pretty.Value(v)})
		default:
			pictures = append(pictures, tree.Capture(v))
		}
	}
	isRich := func(p tree.Picture) bool { return p.Format != tree.Text && p.Format != tree.Table || p.Forms != nil }
	if len(pictures) > 1 && !slices.ContainsFunc(pictures, isRich) {
		texts := make([]string, len(pictures))
		for i, p := range pictures {
			texts[i] = p.Text
		}
		pictures = []tree.Picture{{Text: strings.Join(texts, ", ")}}
	}
	for _, p := range pictures {
		w.show(p, true)
	}
}

func allText(pictures []tree.Picture) bool {
	return !slices.ContainsFunc(pictures, func(p tree.Picture) bool { return p.Format != tree.Text })
}

// CellEnded publishes the pictures that are pending, and refreshes the still
// form of each widget that has changed since it was displayed by this cell. As
// cells run one at a time, that is any display since the last call.
func (w *Widgets) CellEnded() {
	w.flush()
	w.sending.Lock()
	defer w.sending.Unlock()
	w.mu.Lock()
	recent := w.recent
	w.recent = nil
	w.mu.Unlock()
	for _, d := range recent {
		w.refresh(d)
	}
}

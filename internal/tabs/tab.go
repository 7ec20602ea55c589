package tabs

import (
	"cmp"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// MaxGuests is how many tabs a page takes, unless it is given another limit.
const MaxGuests = 500

const replaced = "This tab is now open somewhere else. Reload the page to play here."

// Differences is false if the engine's fast paths are off. All pictures then go whole.
var Differences = sync.OnceValue(func() bool { return os.Getenv("GAMEBOOK_FAST_PATHS") != "off" })

// A Transport carries messages to one tab, in order.
type Transport interface {
	// Send should return only when the tab can take more. What comes meanwhile is
	// merged, so a slow tab skips to the newest pictures.
	Send(Message) error
	// Close sends the tab away for good, and shows it the reason. It must not block.
	Close(reason string)
}

// An EagerTransport can also send on the goroutine that publishes, which saves waking another.
type EagerTransport interface {
	Transport
	// TrySend sends only if that takes no waiting, and reports whether it did.
	TrySend(Message) bool
}

// A Message is JSON about the page, or else binary with the news of some widgets.
//
// For each widget there are three varints and a text: a handle that stands for it,
// the number of this update, and the size of the difference; then its id, as a size
// and bytes; then the difference. The id is empty unless the picture is whole. A tab
// that finds a gap in the numbers asks for that. No difference at all means that the
// widget has left the page.
//
// The files that a picture needs come before it in the same form, with a handle of 0,
// their hash, type and name as the id, and their content as the difference.
type Message struct {
	Data    []byte
	Widgets []string // nil for JSON
}

// A Tab is one connection to a page. It is safe for concurrent use.
type Tab struct {
	page      *Page
	origin    string
	transport Transport
	wakeUps   atomic.Int64 // that are yet to be served

	sending sync.Mutex // taken before the page's mu
	waiting []Message

	isQueued bool // guarded by the crowd's mu

	// Guarded by the page's mu.
	version    uint64
	sent       map[string]*sent // by widget
	lastHandle uint64
	remarks    []string
	files      map[string]string // the hash of each that it has, by name
	asked      map[string]bool   // widgets whose files the page lacks
}

// sent is what a tab has of a widget.
type sent struct {
	handle, number uint64
	picture        *choice
}

// SetMaxGuests replaces MaxGuests, unless it is given 0.
func (p *Page) SetMaxGuests(n int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.maxGuests = n
}

// HasRoom reports whether Join would take that origin now.
func (p *Page) HasRoom(origin string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.hasRoom(origin)
}

func (p *Page) hasRoom(origin string) bool {
	return len(p.tabs) < cmp.Or(p.maxGuests, MaxGuests) || p.tabs[origin] != nil
}

// Join adds a tab, and keeps it up to date until it leaves or its transport fails. It
// returns nil if the page is full or has ended.
// The tab takes the place of one with its origin, which after a change of network may not look dead yet.
func (p *Page) Join(origin string, transport Transport) *Tab {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended || !p.hasRoom(origin) {
		return nil
	}
	if old := p.tabs[origin]; old != nil {
		old.transport.Close(replaced)
		p.game.GuestLeft(origin)
	}
	// Handles start anywhere, as one browser page may hear several kernels.
	t := &Tab{page: p, origin: origin, transport: transport, sent: map[string]*sent{}, lastHandle: rand.Uint64N(1 << 27)}
	t.files, t.asked = map[string]string{}, map[string]bool{}
	p.tabs[origin] = t
	t.arrive()
	t.wakeUp()
	return t
}

// Absent returns a tab that has left already, for a guest who is served elsewhere.
func (p *Page) Absent(origin string) *Tab { return &Tab{page: p, origin: origin} }

func (t *Tab) arrive() {
	for id, known := range t.page.widgets {
		if t.origin != Notebook {
			t.page.game.GuestArrived(t.origin, id, known == nil)
		}
	}
}

// whileHere calls f under the page's lock, unless t has left or been replaced.
func (t *Tab) whileHere(f func()) {
	t.page.mu.Lock()
	defer t.page.mu.Unlock()
	if t.page.tabs[t.origin] == t {
		f()
	}
}

// Input passes on JSON from a guest's view of a widget, if that is on the page.
func (t *Tab) Input(widget string, message []byte) {
	t.whileHere(func() {
		if _, shows := t.page.widgets[widget]; shows {
			t.page.game.GuestInput(t.origin, widget, message)
		}
	})
}

// Away has the game let go of all that a guest held, though the connection stays.
func (t *Tab) Away() { t.whileHere(func() { t.page.game.GuestLeft(t.origin) }) }

// Back undoes Away, and asks the guest to repeat what it holds.
func (t *Tab) Back() {
	t.whileHere(t.arrive)
	t.Say(`{"type":"again"}`)
}

// Leave removes a tab from the page.
func (t *Tab) Leave() {
	t.whileHere(func() {
		delete(t.page.tabs, t.origin)
		if t.origin != Notebook {
			t.page.game.GuestLeft(t.origin)
		}
	})
}

// Say sends JSON, unless the same is still waiting.
func (t *Tab) Say(text string) {
	t.whileHere(func() {
		if !slices.Contains(t.remarks, text) {
			t.remarks = append(t.remarks, text)
		}
		t.wakeUp()
	})
}

// Resend sends a widget's picture whole, for a view that is new or has missed an update.
func (t *Tab) Resend(widget string) {
	t.whileHere(func() {
		if s := t.sent[widget]; s != nil {
			t.forgetFiles(widget, s.picture)
			s.picture = nothing
			t.wakeUp()
		}
	})
}

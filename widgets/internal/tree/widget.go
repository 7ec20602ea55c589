package tree

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"weak"

	"github.com/gamebook/gamebook/internal/opaque"
)

// What a frame keeps of the pictures appended to it.
const (
	maxPictures = 1000
	maxBytes    = 32 << 20
)

// A Widget is either a frame, which holds pictures, or a control, which takes
// input from tabs. It is safe for concurrent use.
type Widget struct {
	kind, id string
	control  Receiver // nil for a frame
	owner    Owner    // may be nil
	inert    bool     // the pointers of frames around it leave it out
	gate     Gate     // may be nil
	public   any

	pictures   []Picture
	bytes      int
	private    map[string]private // by origin
	version    uint64
	parents    map[*Widget]bool
	children   map[*Widget]int // and how many pictures hold each
	watchers   map[*func()]bool
	viewers    []string   // origins, oldest first
	covers     []Receiver // replaced, never changed in place
	halt       string
	flatLength int                // of the last snapshot, which the next is likely to have
	flattening uint64             // the last that has met it
	leads      map[string]*Widget // by a guest's origin; nil unless it is a portal

	successor    *Widget
	predecessors []weak.Pointer[Widget]
}

// mu guards the changing fields of all widgets, since frames nest in any
// order. Nothing slow is done under it.
var mu sync.Mutex

// NewFrame returns an empty frame.
func NewFrame() *Widget { return NewControl("frame", "", nil) }

// NewInertFrame returns an empty frame that takes no pointers for those around it.
func NewInertFrame() *Widget {
	w := NewFrame()
	w.inert = true
	return w
}

// NewControl returns a widget that passes what tabs do to control. The browser
// code picks a view by kind, and gives it the setting.
func NewControl(kind, setting string, control Receiver) *Widget {
	return &Widget{
		kind:     kind,
		id:       fmt.Sprintf("%s-%016x%016x-%x", kind, rand.Uint64(), rand.Uint64(), setting),
		control:  control,
		gate:     currentGate(),
		private:  map[string]private{},
		parents:  map[*Widget]bool{},
		children: map[*Widget]int{},
		watchers: map[*func()]bool{},
	}
}

// ID returns the widget's kind, a part that no other widget in any process has,
// and its setting in hexadecimal, with dashes between.
func (w *Widget) ID() string { return w.id }

// Set replaces the pictures of a frame, apart from private ones. The only picture
// of a control is one with its State.
func (w *Widget) Set(pictures ...Picture) {
	mu.Lock()
	defer mu.Unlock()
	if w.set(pictures) {
		w.changed(map[*Widget]bool{})
	}
}

func (w *Widget) set(pictures []Picture) (changed bool) {
	if slices.EqualFunc(w.pictures, pictures, Picture.Equal) {
		return false
	}
	w.bytes = 0
	for _, p := range pictures { // first, so that a widget in both never leaves
		w.bytes += p.size()
		w.adopt(p)
	}
	for _, p := range w.pictures {
		w.disown(p)
	}
	clear(w.pictures)
	w.pictures = append(w.pictures[:0], pictures...)
	return true
}

// Append adds a picture to a frame, and drops the oldest ones past the limits.
func (w *Widget) Append(p Picture) {
	mu.Lock()
	defer mu.Unlock()
	w.pictures = append(w.pictures, p)
	w.bytes += p.size()
	w.adopt(p)
	for len(w.pictures) > maxPictures || w.bytes > maxBytes && len(w.pictures) > 1 {
		w.dropOldest()
	}
	w.changed(map[*Widget]bool{})
}

func (w *Widget) dropOldest() {
	p := w.pictures[0]
	w.pictures[0] = Picture{}
	w.pictures = w.pictures[1:]
	w.bytes -= p.size()
	w.disown(p)
}

func (w *Widget) adopt(p Picture) {
	for leaf := range p.leaves() {
		child := leaf.Widget
		if child == nil {
			continue
		}
		w.children[child]++
		if !child.parents[w] {
			child.parents[w] = true
			child.audienceChanged()
		}
	}
}

func (w *Widget) disown(p Picture) {
	for leaf := range p.leaves() {
		child := leaf.Widget
		if child == nil {
			continue
		}
		w.children[child]--
		if w.children[child] == 0 {
			delete(w.children, child)
			delete(child.parents, w)
		}
	}
}

func (w *Widget) changed(told map[*Widget]bool) {
	told[w] = true
	w.version++
	for watcher := range w.watchers {
		(*watcher)()
	}
	for parent := range w.parents {
		if !told[parent] {
			parent.changed(told)
		}
	}
}

// Watch calls changed after each change to what w shows. changed must not block
// or use any widget.
func (w *Widget) Watch(changed func()) (stop func()) {
	mu.Lock()
	defer mu.Unlock()
	w.watchers[&changed] = true
	return func() {
		mu.Lock()
		defer mu.Unlock()
		delete(w.watchers, &changed)
	}
}

// Snapshot returns what a frame shows to all, and a number that grows with each
// change. A frame within it gives way to its own pictures, the first time that
// it occurs, so only controls are Nested.
func (w *Widget) Snapshot() (pictures []Picture, version uint64) {
	mu.Lock()
	defer mu.Unlock()
	return w.flatten("", false), w.version
}

// Pictures returns the pictures of a Snapshot.
func (w *Widget) Pictures() []Picture {
	pictures, _ := w.Snapshot()
	return pictures
}

// Plain returns the pictures of a Snapshot as plain text, or the kind of w if
// there are none.
func (w *Widget) Plain(pictures []Picture) string {
	if len(pictures) == 0 {
		return "[" + w.kind + "]"
	}
	return plainLines(pictures)
}

// A Ref makes a public type that embeds it display as a widget, without giving
// it any exported method.
type Ref struct {
	_ opaque.Mark
	w *Widget
}

// RefTo returns the Ref of w.
func RefTo(w *Widget) Ref { return Ref{w: w} }

type holder interface{ widget() *Widget }

func (r Ref) widget() *Widget { return r.w }

// Of returns the widget behind a value that embeds a Ref.
func Of(h holder) *Widget {
	w := h.widget()
	if w == nil {
		panic(errors.New("widgets: the zero value of a widget cannot be used; make it with a function such as NewFrame, NewKeyboard or actor.Start"))
	}
	return w
}

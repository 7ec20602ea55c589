package live

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"time"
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
	input    func(Input) // nil for a frame

	pictures []Picture
	bytes    int
	version  uint64
	parents  map[*Widget]int // frames that hold this widget, and how many times
	watchers map[*func()]bool
}

// tree guards the changing fields of all widgets, since frames nest in any
// order. Nothing slow is done under it.
var tree sync.Mutex

// An Action is what a tab did to a control.
type Action string

// The actions of a keyboard.
const (
	On   Action = "on"
	Off  Action = "off"
	Down Action = "down"
	Up   Action = "up"
)

// Input is one action of a tab.
type Input struct {
	Action    Action
	Origin    string
	Key, Code string
	// Lease is how long the tab may now be silent before it counts as closed.
	// Zero is for ever.
	Lease time.Duration
}

// NewFrame returns an empty frame.
func NewFrame() *Widget { return NewControl("frame", nil) }

// NewControl returns a widget that passes what tabs do to input, which must not
// block. The browser code picks a view by kind.
func NewControl(kind string, input func(Input)) *Widget {
	return &Widget{
		kind:     kind,
		id:       fmt.Sprintf("%s-%016x%016x", kind, rand.Uint64(), rand.Uint64()),
		input:    input,
		parents:  map[*Widget]int{},
		watchers: map[*func()]bool{},
	}
}

// ID returns the widget's kind, a dash, and a part that no other widget in any
// process has.
func (w *Widget) ID() string { return w.id }

// Input passes a tab's action to a control. A frame ignores it.
func (w *Widget) Input(in Input) {
	if w.input != nil {
		w.input(in)
	}
}

// Set replaces the pictures of a frame.
func (w *Widget) Set(pictures ...Picture) {
	tree.Lock()
	defer tree.Unlock()
	if slices.Equal(w.pictures, pictures) {
		return
	}
	for len(w.pictures) > 0 {
		w.dropOldest()
	}
	for _, p := range pictures {
		w.add(p)
	}
	w.changed(map[*Widget]bool{})
}

// Append adds a picture to a frame, and drops the oldest ones past the limits.
func (w *Widget) Append(p Picture) {
	tree.Lock()
	defer tree.Unlock()
	w.add(p)
	for len(w.pictures) > maxPictures || w.bytes > maxBytes && len(w.pictures) > 1 {
		w.dropOldest()
	}
	w.changed(map[*Widget]bool{})
}

func (w *Widget) add(p Picture) {
	w.pictures = append(w.pictures, p)
	w.bytes += p.size()
	if p.Widget != nil {
		p.Widget.parents[w]++
	}
}

func (w *Widget) dropOldest() {
	p := w.pictures[0]
	w.pictures[0] = Picture{}
	w.pictures = w.pictures[1:]
	w.bytes -= p.size()
	if child := p.Widget; child != nil {
		if child.parents[w]--; child.parents[w] == 0 {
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
	tree.Lock()
	defer tree.Unlock()
	w.watchers[&changed] = true
	return func() {
		tree.Lock()
		defer tree.Unlock()
		delete(w.watchers, &changed)
	}
}

// Snapshot returns what a frame shows, and a number that grows with each
// change. A frame within it gives way to its own pictures, the first time that
// it occurs, so only controls are Nested.
func (w *Widget) Snapshot() (pictures []Picture, version uint64) {
	tree.Lock()
	defer tree.Unlock()
	return w.flatten(nil, map[*Widget]bool{}), w.version
}

// Pictures returns the pictures of a Snapshot.
func (w *Widget) Pictures() []Picture {
	pictures, _ := w.Snapshot()
	return pictures
}

func (w *Widget) flatten(out []Picture, seen map[*Widget]bool) []Picture {
	seen[w] = true
	for _, p := range w.pictures {
		switch {
		case p.Widget == nil || p.Widget.input != nil:
			out = append(out, p)
		case !seen[p.Widget]:
			out = p.Widget.flatten(out, seen)
		}
	}
	return out
}

// Plain returns the pictures of a Snapshot as plain text, or the kind of w if
// there are none.
func (w *Widget) Plain(pictures []Picture) string {
	if len(pictures) == 0 {
		return "[" + w.kind + "]"
	}
	lines := make([]string, len(pictures))
	for i, p := range pictures {
		lines[i] = p.Plain()
	}
	return strings.Join(lines, "\n")
}

// A Ref makes a public type that embeds it display as a widget, without giving
// it any exported method.
type Ref struct{ w *Widget }

// RefTo returns the Ref of w.
func RefTo(w *Widget) Ref { return Ref{w} }

type holder interface{ widget() *Widget }

func (r Ref) widget() *Widget { return r.w }

// Of returns the widget behind a value that embeds a Ref.
func Of(h holder) *Widget {
	w := h.widget()
	if w == nil {
		panic(errors.New("widgets: the zero value of a widget cannot be used; make it with NewFrame, NewKeyboard or actor.Start"))
	}
	return w
}

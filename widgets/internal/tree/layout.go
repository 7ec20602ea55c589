package tree

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
)

// An Arrangement is a value that shows others side by side or one below another.
// Embedding it gives a public type no exported method.
type Arrangement struct {
	style  string
	values []any
}

// The styles of an Arrangement. That of a grid is its number of columns.
const (
	Row    = "row"
	Column = "column"
)

// Arrange returns an arrangement of a copy of the values.
func Arrange(style string, values []any) Arrangement {
	return Arrangement{style, slices.Clone(values)}
}

type arranger interface{ arrangement() Arrangement }

func (a Arrangement) arrangement() Arrangement { return a }

// maxLayoutDepth ends the drawing of a view that holds itself.
const maxLayoutDepth = 32

func (a Arrangement) capture(depth int) Picture {
	if depth >= maxLayoutDepth {
		panic(fmt.Errorf("widgets: layouts are nested past the limit of %d; does a view hold itself?", maxLayoutDepth))
	}
	items := make([]Picture, 0, len(a.values))
	for _, v := range a.values {
		if v != nil {
			items = append(items, capture(v, depth+1))
		}
	}
	return Picture{Format: Layout, Data: a.style, items: &items, layout: a.first()}
}

// Equal reports whether two pictures look the same.
func (p Picture) Equal(other Picture) bool {
	if p.items == nil || other.items == nil {
		scene := p.Scene
		p.Scene = other.Scene
		return p == other && scene.Equal(other.Scene)
	}
	return p.Data == other.Data && slices.EqualFunc(*p.items, *other.items, Picture.Equal)
}

// leaves yields p, or what is in it if it is a Layout.
func (p Picture) leaves() iter.Seq[Picture] {
	return func(yield func(Picture) bool) { p.walk(yield) }
}

func (p Picture) walk(yield func(Picture) bool) bool {
	if p.items == nil {
		return yield(p)
	}
	for _, item := range *p.items {
		if !item.walk(yield) {
			return false
		}
	}
	return true
}

// Live returns the widget that p is, or else a new frame that shows it.
func (p Picture) Live() *Widget {
	if p.Format == Nested {
		return p.Widget
	}
	frame := NewFrame()
	frame.Set(p)
	return frame
}

// A flattener lists what one tab sees of a widget.
type flattener struct {
	origin string
	halts  bool // are marked
	out    []Picture
}

// flattenings counts them, so that a frame knows whether this one has met it. It is guarded by mu.
var flattenings uint64

// flatten never returns nil. The caller holds mu.
func (w *Widget) flatten(origin string, halts bool) []Picture {
	return w.flattenInto(make([]Picture, 0, w.flatLength), origin, halts)
}

func (w *Widget) flattenInto(buffer []Picture, origin string, halts bool) []Picture {
	flattenings++
	f := flattener{origin, halts, buffer[:0]}
	switch {
	case w.control == nil:
		f.frame(w, nil)
	case len(w.pictures) > 0: // a control with a state is its own only picture
		f.control(w)
	}
	w.flatLength = len(f.out)
	return f.out
}

func (f *flattener) picturesOf(w *Widget) []Picture {
	if own, ok := w.private[f.origin]; ok {
		return []Picture{own.Picture}
	}
	return w.pictures
}

func (f *flattener) control(w *Widget) {
	p := Picture{Format: Nested, Widget: w}
	if pictures := f.picturesOf(w); len(pictures) > 0 {
		p.State = pictures[0].State
	}
	f.out = append(f.out, p)
}

// frame takes as surface the nearest covered frame around w, if any.
func (f *flattener) frame(w, surface *Widget) {
	if w.flattening == flattenings {
		return
	}
	w.flattening = flattenings
	if w.leads != nil {
		f.portal(w)
		return
	}
	if len(w.covers) > 0 {
		surface = w
	} else if w.inert {
		surface = nil
	}
	start := len(f.out)
	for _, p := range f.picturesOf(w) {
		f.picture(p, surface)
	}
	if f.halts && w.halt != "" {
		f.markHalt(w.halt, start)
	}
}

func (f *flattener) picture(p Picture, surface *Widget) {
	switch {
	case p.Format == Layout:
		f.layout(p, surface)
	case p.Format == Nested && p.Widget.control != nil:
		f.control(p.Widget)
	case p.Format == Nested:
		f.frame(p.Widget, surface)
	case p.Format == Scene || p.Format == Pixels:
		p.Surface = surface
		fallthrough
	default:
		f.out = append(f.out, p)
	}
}

func (f *flattener) layout(p Picture, surface *Widget) {
	f.out = append(f.out, Picture{Format: Open, Data: cmp.Or(p.Data, Column)})
	for _, item := range *p.items {
		if item.Format == Nested && item.Widget.control == nil { // one cell, however many pictures it has
			f.out = append(f.out, Picture{Format: Open, Data: Column})
			f.frame(item.Widget, surface)
			f.out = append(f.out, Picture{Format: Close})
		} else {
			f.picture(item, surface)
		}
	}
	f.out = append(f.out, Picture{Format: Close})
}

package tree

import (
	"strings"

	"github.com/gamebook/gamebook/internal/scope"
)

// GuestOrigin starts the origin of each tab that came by a link.
const GuestOrigin = "guest-"

// NewPortal returns a frame in place of which each tab can be shown another.
func NewPortal() *Widget {
	w := NewInertFrame()
	w.leads = map[string]*Widget{}
	return w
}

// Lead has a tab see to in place of a portal's pictures, or with nil see those again.
// It changes no Audience. Calls for one portal must not overlap.
func (w *Widget) Lead(origin string, to *Widget) {
	if !strings.HasPrefix(origin, GuestOrigin) {
		// A notebook's tabs are few, and all get one picture.
		var p *Picture
		if to != nil {
			p = &Picture{Format: Nested, Widget: to}
		}
		w.SetPrivate(origin, p)
		return
	}
	mu.Lock()
	w.leads[origin] = to
	if to == nil {
		delete(w.leads, origin)
	}
	mu.Unlock()
	if f := frontEnd.Load(); f != nil {
		f.Lead(w, origin, to)
	}
}

// portal leaves out a guest's own frame from the views for tabs, which get that by itself.
func (f *flattener) portal(w *Widget) {
	f.out = append(f.out, Picture{Format: Open, Data: Column, Widget: w})
	if to := w.leads[f.origin]; to != nil && !f.halts {
		f.frame(to, nil)
	} else {
		for _, p := range f.picturesOf(w) {
			f.picture(p, nil)
		}
	}
	f.out = append(f.out, Picture{Format: Close})
}

// A Gate is a room that keeps its pictures from tabs until what they show is saved.
type Gate interface {
	// Withholds reports whether it does so now. If so, it calls the widget's newest opened later, unless it never opens.
	Withholds(widget string, opened func()) bool
}

func currentGate() Gate {
	gate, _ := scope.Current().Room.(Gate)
	return gate
}

// Withholds asks the Gate of the room in which w was made. Ask after taking the Views.
func (w *Widget) Withholds(opened func()) bool {
	return w.gate != nil && w.gate.Withholds(w.id, opened)
}

// Present records the public value that stands for a control, for a test that finds it in a view.
func Present[H holder](h H) H {
	h.widget().public = h
	return h
}

// Public returns what was given to Present, or nil.
func (w *Widget) Public() any { return w.public }

// LetGo ends all that a tab holds of the controls and pictures within a frame. A room's exit holds nothing.
func (w *Widget) LetGo(origin string) {
	var within []*Widget
	mu.Lock()
	w.descend(map[*Widget]bool{}, func(child *Widget) {
		if child.kind != "exit" {
			within = append(within, child)
		}
	})
	mu.Unlock()
	for _, child := range within {
		child.Input(Input{Action: Off, Origin: origin})
	}
}

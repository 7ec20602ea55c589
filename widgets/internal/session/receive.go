package session

import (
	"maps"
	"slices"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Receive takes one JSON message from a view of the widget in a notebook's tab,
// which says itself what its origin is. It does not block, and drops a message
// that is malformed or too long.
func (w *Widgets) Receive(widget string, message []byte) {
	switch m, ok := decode(message, ""); {
	case !ok:
	case m.Type == hello:
		w.Arrive(m.Origin, widget, true)
	case m.Type == bye:
		if target := w.find(widget); target != nil {
			target.Dismiss(m.Origin)
		}
	default:
		w.input(widget, m)
	}
}

// ReceiveFrom is like Receive for a guest, who can give only input, and only as
// origin.
func (w *Widgets) ReceiveFrom(origin, widget string, message []byte) {
	if m, ok := decode(message, origin); ok && m.Type != hello && m.Type != bye {
		w.input(widget, m)
	}
}

// Arrive says that a tab now shows the widget. resend asks for its picture even
// if that has been published.
func (w *Widgets) Arrive(origin, widget string, resend bool) {
	if target := w.find(widget); target != nil {
		target.Admit(origin)
	}
	if resend {
		w.greet(widget)
	}
}

// Depart says that a tab has gone, which lets go of all that it held.
func (w *Widgets) Depart(origin string) {
	w.mu.Lock()
	channels := slices.Collect(maps.Values(w.channels))
	w.mu.Unlock()
	for _, c := range channels {
		if widget := c.widget.Value(); widget != nil {
			widget.Input(tree.Input{Action: tree.Off, Origin: origin})
			widget.Dismiss(origin)
		}
	}
}

// input reaches the widget, or what that very tab sees within it.
func (w *Widgets) input(widget string, m fromTab) {
	target := w.find(widget)
	if target != nil && m.To != "" {
		target = target.Find(m.Origin, m.To)
	}
	if target == nil && m.letsGo() {
		// A view lets go of a control only after that has left the frame.
		target = w.find(m.To)
	}
	if target != nil {
		target.Input(m.input())
	}
}

// find returns a widget that a tab has been told of, or nil.
func (w *Widgets) find(id string) *tree.Widget {
	w.mu.Lock()
	defer w.mu.Unlock()
	if c := w.channels[id]; c != nil {
		return c.widget.Value()
	}
	return nil
}

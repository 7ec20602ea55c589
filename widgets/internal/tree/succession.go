package tree

import (
	"slices"
	"weak"
)

// Succeed makes w, which the same cell has made in place of old, serve the games that still hold old.
// That is safe only where two of a kind cannot differ: a keyboard, a lobby, a speaker or a gamepad.
func (w *Widget) Succeed(old *Widget) {
	if w == old || w.kind != old.kind || !slices.Contains([]string{"keyboard", "lobby", "speaker", "gamepad"}, w.kind) {
		return
	}
	mu.Lock()
	defer mu.Unlock()
	if w.successor != nil || old.successor != nil { // It is not new, and could close a circle.
		return
	}
	old.successor = w
	earlier := slices.DeleteFunc(old.predecessors, func(p weak.Pointer[Widget]) bool { return p.Value() == nil })
	w.predecessors, old.predecessors = append(earlier, weak.Make(old)), nil
}

// Successor returns the widget that has taken the place of w, or nil.
func (w *Widget) Successor() *Widget {
	mu.Lock()
	defer mu.Unlock()
	return w.successor
}

// controls returns that of w, and those of its predecessors that are still in use. The caller holds mu.
func (w *Widget) controls() []Receiver {
	receivers := []Receiver{w.control}
	for _, pointer := range w.predecessors {
		if old := pointer.Value(); old != nil {
			receivers = append(receivers, old.control)
		}
	}
	return receivers
}

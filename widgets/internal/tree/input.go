package tree

import (
	"slices"
	"time"

	"github.com/gamebook/gamebook/scene"
)

// An Action is what a tab did to a widget.
type Action string

// The actions of tabs.
const (
	On   Action = "on"  // a control is in use, or still is
	Off  Action = "off" // lets go of all that the tab holds
	Down Action = "down"
	Up   Action = "up"

	Press   Action = "press"
	Move    Action = "move"
	Release Action = "release"
	Cancel  Action = "cancel"
	Swipe   Action = "swipe"
	Tilt    Action = "tilt" // of a gamepad's stick

	Blur   Action = "blur" // the person has turned to something else
	Click  Action = "click"
	Change Action = "change"
	Submit Action = "submit"
)

// Input is one action of a tab.
type Input struct {
	Action Action
	Origin string
	From   string // the network address of a guest, unless it is on this machine
	// Lease is how long the tab may now be silent before it counts as closed.
	// Zero is for ever.
	Lease time.Duration

	Key, Code string // of a keyboard

	Name   string // in a lobby, or the label of a shape under a pointer
	Joined bool

	Value string // of a Change or a Submit
	Edit  string // names that change, so that its view can tell the echo

	Pointer, Button int
	Device          string
	X, Y            float64   // a place, or the direction of a Swipe
	World           scene.Vec // that place for a camera
}

// A Receiver takes input without blocking. It must be comparable.
type Receiver interface{ Receive(Input) }

// Input passes a tab's action to the Receivers.
func (w *Widget) Input(in Input) {
	for _, receiver := range w.Receivers() {
		receiver.Receive(in)
	}
}

// Receivers returns those of a control, its own first, or those that cover a frame.
func (w *Widget) Receivers() []Receiver {
	mu.Lock()
	defer mu.Unlock()
	if w.control != nil {
		return w.controls()
	}
	return w.covers
}

// Cover makes the pictures of a frame take pointers, for r.
func (w *Widget) Cover(r Receiver) {
	mu.Lock()
	defer mu.Unlock()
	if !slices.Contains(w.covers, r) {
		w.covers = append(slices.Clip(w.covers), r)
		w.changed(map[*Widget]bool{})
	}
}

// Uncover undoes Cover.
func (w *Widget) Uncover(r Receiver) {
	mu.Lock()
	defer mu.Unlock()
	w.covers = slices.DeleteFunc(slices.Clone(w.covers), func(other Receiver) bool { return other == r })
	w.changed(map[*Widget]bool{})
}

// searched is the memory of Find, guarded by mu.
var searched []Picture

// Find returns the widget with that id if a tab that shows w can give it input.
func (w *Widget) Find(origin, id string) *Widget {
	mu.Lock()
	defer mu.Unlock()
	searched = w.flattenInto(searched, origin, false)
	defer clear(searched)
	for _, p := range searched {
		for _, target := range []*Widget{p.Widget, p.Surface} {
			if target != nil && target.id == id {
				return target
			}
		}
	}
	return nil
}

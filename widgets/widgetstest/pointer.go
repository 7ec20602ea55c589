package widgetstest

import (
	"slices"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A Finger is down on a picture, from [Tab.Touch] until [Finger.Lift].
type Finger struct {
	tab     *Tab
	surface *tree.Widget
	at      tree.Input
}

// Touch puts a new finger down on the picture of a frame or an actor, at x, y in
// the scene's units. A [widgets.Pointer] must be over that picture.
func (tab *Tab) Touch(widget any, x, y float64) *Finger {
	tab.t.Helper()
	tab.fingers++
	f := &Finger{tab, tab.surfaceOf(widget), tree.Input{Pointer: tab.fingers, Device: "touch", X: x, Y: y}}
	f.do(tree.Press)
	return f
}

// Move drags the finger to x, y.
func (f *Finger) Move(x, y float64) {
	f.tab.t.Helper()
	f.at.X, f.at.Y = x, y
	f.do(tree.Move)
}

// Lift takes the finger off where it is.
func (f *Finger) Lift() {
	f.tab.t.Helper()
	f.do(tree.Release)
}

func (f *Finger) do(action tree.Action) {
	f.tab.t.Helper()
	f.at.Action = action
	f.tab.point(f.surface, f.at)
}

// point sends a pointer's input with its place in the world of the last scene there.
func (tab *Tab) point(surface *tree.Widget, in tree.Input) {
	tab.t.Helper()
	for _, p := range surface.PicturesFor(string(tab.origin)) {
		if p.Scene != nil && p.Surface == surface {
			in.World.X, in.World.Y = p.Scene.World(in.X, in.Y)
		}
	}
	tab.send(surface, in)
}

// Hover moves the mouse to x, y over a picture, with no button down.
func (tab *Tab) Hover(widget any, x, y float64) {
	tab.t.Helper()
	tab.point(tab.surfaceOf(widget), tree.Input{Action: tree.Move, Device: "mouse", X: x, Y: y})
}

// Swipe touches a picture at 0, 0, swipes in the direction dx, dy as in
// [widgets.Swipe], and lifts the finger.
func (tab *Tab) Swipe(widget any, dx, dy int) {
	tab.t.Helper()
	if dx*dx+dy*dy != 1 {
		tab.t.Fatalf("widgetstest: a swipe needs one of dx and dy to be 1 or -1 and the other 0, got %d and %d", dx, dy)
	}
	f := tab.Touch(widget, 0, 0)
	f.Move(float64(dx), float64(dy))
	f.do(tree.Swipe)
	f.Lift()
}

// surfaceOf returns the frame that takes pointers on the last such picture.
func (tab *Tab) surfaceOf(widget any) *tree.Widget {
	tab.t.Helper()
	for _, p := range slices.Backward(tab.look(tree.Capture(widget))) {
		if p.Surface == nil {
			continue
		}
		if !slices.Contains(tab.touched, p.Surface) {
			tab.touched = append(tab.touched, p.Surface)
		}
		return p.Surface
	}
	tab.t.Fatal("widgetstest: this tab sees no scene or image there that a widgets.Pointer is over")
	return nil
}

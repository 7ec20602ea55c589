package widgets

import "github.com/gamebook/gamebook/widgets/internal/live"

// widget is unexported so that the types which embed it export no field.
type widget = live.Ref

// A Frame is an output that changes in place, in every tab and wherever it is
// displayed. It shows values as [Show] does, other widgets included.
//
// Its methods draw the value before they return, so the value may then change,
// and they never wait for a tab. A slow tab skips to the newest picture, and a
// late tab gets the current one. Make a Frame with [NewFrame].
type Frame struct{ widget }

// NewFrame returns an empty frame. Display it with [Show], or as the last
// expression of a cell.
func NewFrame() *Frame { return &Frame{live.RefTo(live.NewFrame())} }

// Render replaces what the frame shows with v. A nil v clears it.
func (f *Frame) Render(v any) {
	if v == nil {
		f.Clear()
		return
	}
	live.Of(f).Set(capture(v))
}

// Append shows v below what is there. The frame keeps the newest 1,000 values,
// or as many as fit in 32 MiB.
func (f *Frame) Append(v any) { live.Of(f).Append(capture(v)) }

// Clear empties the frame.
func (f *Frame) Clear() { live.Of(f).Set() }

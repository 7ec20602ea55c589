package widgets

import (
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// widget is unexported so that the types which embed it export no field.
type widget = tree.Ref

// A Frame is an output that changes in place, in every tab and wherever it is
// displayed. It shows values as [Show] does, other widgets included.
//
// Its methods draw the value before they return, so the value may then change,
// and they never wait for a tab. A slow tab skips to the newest picture, and a
// late tab gets the current one. Make a Frame with [NewFrame].
type Frame struct{ widget }

// NewFrame returns an empty frame. Display it with [Show], or as the last
// expression of a cell.
func NewFrame() *Frame { return &Frame{tree.RefTo(tree.NewFrame())} }

// Render replaces what the frame shows with v, or with nothing if v is nil. A tab
// that has a picture from [Frame.RenderTo] keeps that.
func (f *Frame) Render(v any) {
	scope.Effect(func() {
		if v == nil {
			f.drawnInto().Set()
		} else {
			f.drawnInto().Set(tree.Capture(v))
		}
	})
}

// RenderTo shows v to one tab in place of what the others see, until it is called
// with a nil v. The picture is sent to no other guest of [Share], and is not
// saved. An empty origin, such as that of a tick or a bot, names no tab.
func (f *Frame) RenderTo(origin Origin, v any) {
	scope.Effect(func() {
		switch {
		case origin == "":
		case v == nil:
			tree.Of(f).SetPrivate(string(origin), nil)
		default:
			p := tree.Capture(v)
			f.drawnInto().SetPrivate(string(origin), &p)
		}
	})
}

// Append shows v below what is there. The frame keeps the newest 1,000 values,
// or as many as fit in 32 MiB.
func (f *Frame) Append(v any) {
	scope.Effect(func() { f.drawnInto().Append(tree.Capture(v)) })
}

// Clear empties the frame in every tab.
func (f *Frame) Clear() {
	scope.Effect(func() { f.drawnInto().Replace(nil, nil) })
}

// drawnInto returns the frame, whose picture now lives and ends with the caller's actor, listener or stream.
func (f *Frame) drawnInto() *tree.Widget {
	tree.Draws(tree.Of(f))
	return tree.Of(f)
}

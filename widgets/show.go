// Package widgets shows values in a notebook and brings back what people do.
//
//	frame := widgets.NewFrame()
//	keys := widgets.NewKeyboard()
//	widgets.Show(keys, frame)
//
//	x := 0.0
//	widgets.Listen(func(e widgets.Event) {
//		if key, ok := e.(widgets.KeyDown); ok && key.Key == "ArrowRight" {
//			x += 10
//		}
//		frame.Render(scene.New(200, 100, scene.Circle{X: x, Y: 50, R: 5}))
//	}, keys)
//
// A [Frame] is an output that changes in place. A [Source], such as a [Keyboard]
// or an [Interval], emits events, which [Stream] hands to a loop and [Listen] to
// a function in the background. Package actor builds a game on these, and
// package widgetstest plays one in a test.
//
// Everything here is safe for concurrent use, and works outside a notebook too.
package widgets

import (
	"context"
	"reflect"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Markdown is text that is displayed as Markdown.
type Markdown string

// HTML is markup that is displayed as it is, so escape any text from others with
// html.EscapeString. A frame, a view and a play page leave out scripts, style
// sheets and forms.
type HTML string

func init() {
	tree.SourceFormats[reflect.TypeFor[Markdown]()] = tree.Markdown
	tree.SourceFormats[reflect.TypeFor[HTML]()] = tree.HTML
}

// A Viewer is a value that chooses its own display. View returns anything that
// [Show] takes, such as a scene, [HTML] or a string.
type Viewer interface {
	View() any
}

// Show displays each value below the calling cell, as it is now:
//
//   - a frame, a control or an actor live, in every tab;
//   - a [Layout] as its values, arranged;
//   - a scene.Scene or an image.Image as a picture;
//   - a [Viewer] as its view;
//   - [Markdown] and [HTML] formatted, and a string as plain text;
//   - a value with a method such as HTML() string or SVG() string as what that returns;
//   - a plot of gonum's or a chart of go-echarts' as its picture;
//   - an error or a fmt.Stringer as it describes itself;
//   - a map, or a slice of structs, of []string or of maps, as a table of its first 100 rows;
//   - anything else as readable Go, shortened if it is huge.
//
// Where another cell's variable held a widget or a layout, the output switches to
// the new one when that variable is declared again.
//
// Outside a notebook it prints a line of text for each.
func Show(values ...any) {
	for _, v := range values {
		tree.Show(tree.Capture(v))
	}
}

// Context returns a context that is done when the calling goroutine's work must
// stop: its cell is run again or deleted or, unless the goroutine belongs to an
// actor or a listener, interrupted. Outside a notebook it is never done.
func Context() context.Context { return bridge.Current().Context() }

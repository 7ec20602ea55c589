package widgetstest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Click presses the button or the scene.Clickable with that label. widget is that
// button, or anything in which this tab sees it. The test fails if it sees none.
func (tab *Tab) Click(widget any, label string) {
	tab.t.Helper()
	pictures := tab.look(tree.Capture(widget))
	hasLabel := func(e Element) bool { return e.Attributes["data-label"] == label }
	for _, p := range pictures {
		isButton := p.State != nil && strings.HasPrefix(p.Widget.ID(), "button-")
		switch {
		case isButton && p.Plain() == "["+label+"]":
			tab.send(p.Widget, tree.Input{Action: tree.Click})
			return
		case p.Format == tree.Scene && slices.ContainsFunc(View{SVG: p.Scene.SVG()}.Elements("g"), hasLabel):
			if p.Surface == nil {
				tab.t.Fatalf("widgetstest: the shape %q reports no clicks, as no widgets.Pointer is over its scene", label)
			}
			tab.send(p.Surface, tree.Input{Action: tree.Click, Name: label})
			return
		}
	}
	tab.t.Fatalf("widgetstest: this tab sees no button or clickable shape %q there, but:\n%s", label, viewOf(pictures).Text)
}

// Change gives a slider, a select, a checkbox or a text input a value, as a person
// would. Like a real one, the control ignores it if it is disabled or cannot hold it.
// For a widgets.Custom, value is the JSON text that its module sends.
func (tab *Tab) Change(control widgets.Source, value any) {
	tab.t.Helper()
	widget := tree.Capture(control).Widget
	if widget == nil || len(widget.Pictures()) == 0 || strings.HasPrefix(widget.ID(), "button-") {
		tab.t.Fatalf("widgetstest: Change needs a slider, a select, a checkbox or a text input, got %T", control)
	}
	tab.send(widget, tree.Input{Action: tree.Change, Value: fmt.Sprint(value)})
}

// Submit replaces the text of an input, and presses Enter.
func (tab *Tab) Submit(input *widgets.TextInput, text string) {
	tab.t.Helper()
	tab.send(tree.Of(input), tree.Input{Action: tree.Submit, Value: text})
}

// Blur takes the focus from a keyboard, which must be on in this tab. Keys that
// are held stay so.
func (tab *Tab) Blur(keys *widgets.Keyboard) {
	tab.t.Helper()
	tab.requireEnabled(keys)
	tab.act(keys, tree.Blur, "")
}

package widgetstest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/live"
)

// Click presses the button or the scene.Clickable with that label. widget is that
// button, or anything in which this tab sees it. The test fails if it sees none.
func (tab *Tab) Click(widget any, label string) {
	tab.t.Helper()
	pictures := tab.look(live.Capture(widget))
	hasLabel := func(e Element) bool { return e.Attributes["data-label"] == label }
	for _, p := range pictures {
		isButton := p.State != nil && strings.HasPrefix(p.Widget.ID(), "button-")
		switch {
		case isButton && p.Plain() == "["+label+"]":
			tab.send(p.Widget, live.Input{Action: live.Click})
			return
		case p.Format == live.Scene && slices.ContainsFunc(View{SVG: p.Scene.SVG()}.Elements("g"), hasLabel):
			if p.Surface == nil {
				tab.t.Fatalf("widgetstest: the shape %q reports no clicks, as no widgets.Pointer is over its scene", label)
			}
			tab.send(p.Surface, live.Input{Action: live.Click, Name: label})
			return
		}
	}
	tab.t.Fatalf("widgetstest: this tab sees no button or clickable shape %q there, but:\n%s", label, viewOf(pictures).Text)
}

// Change gives a slider, a select, a checkbox or a text input a value, as a person
// would. Like a real one, the control ignores it if it is disabled or cannot hold it.
func (tab *Tab) Change(control widgets.Source, value any) {
	tab.t.Helper()
	widget := live.Capture(control).Widget
	if widget == nil || len(widget.Pictures()) == 0 || strings.HasPrefix(widget.ID(), "button-") {
		tab.t.Fatalf("widgetstest: Change needs a slider, a select, a checkbox or a text input, got %T", control)
	}
	tab.send(widget, live.Input{Action: live.Change, Value: fmt.Sprint(value)})
}

// Submit replaces the text of an input, and presses Enter.
func (tab *Tab) Submit(input *widgets.TextInput, text string) {
	tab.t.Helper()
	tab.send(live.Of(input), live.Input{Action: live.Submit, Value: text})
}

// Blur takes the focus from a keyboard, which must be on in this tab. Keys that
// are held stay so.
func (tab *Tab) Blur(keys *widgets.Keyboard) {
	tab.t.Helper()
	tab.requireEnabled(keys)
	tab.act(keys, live.Blur, "")
}

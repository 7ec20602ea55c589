package widgets_test

import (
	"testing"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func expectTexts(t *testing.T, widget any, want map[*widgetstest.Tab]string) {
	t.Helper()
	for tab, text := range want {
		if got := tab.View(widget).Text; got != text {
			t.Errorf("%s shows %q, want %q", tab.Origin(), got, text)
		}
	}
}

func TestRenderTo(t *testing.T) {
	frame, outer := widgets.NewFrame(), widgets.NewFrame()
	outer.Append("title")
	outer.Append(frame)
	a, b := widgetstest.NewTab(t), widgetstest.NewTab(t)
	frame.RenderTo(a.Origin(), "hand")
	frame.RenderTo("", "nobody's")
	frame.Render("table")
	expectTexts(t, outer, map[*widgetstest.Tab]string{a: "title\nhand", b: "title\ntable"})
	frame.RenderTo(a.Origin(), nil)
	frame.RenderTo(b.Origin(), "hand")
	expectTexts(t, frame, map[*widgetstest.Tab]string{a: "table", b: "hand"})
	frame.Clear()
	expectTexts(t, frame, map[*widgetstest.Tab]string{a: "", b: ""})
}

type dealer struct{ hands map[widgets.Origin]string }

func (d *dealer) Handle(_ *actor.Context, msg any) { d.hands = msg.(map[widgets.Origin]string) }
func (d *dealer) View() any                        { return "table" }

func (d *dealer) ViewFor(tab widgets.Origin) any {
	if hand, ok := d.hands[tab]; ok {
		return hand
	}
	return nil
}

func TestViewFor(t *testing.T) {
	a, b, c := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
	game := actor.Start(&dealer{map[widgets.Origin]string{a.Origin(): "ace", b.Origin(): "king"}})
	defer game.Stop()
	around := widgets.NewFrame()
	expectTexts(t, around, map[*widgetstest.Tab]string{b: ""})
	around.Render(game) // brings b into the audience
	b.Wait(around, func(v widgetstest.View) bool { return v.Text == "king" })
	expectTexts(t, game, map[*widgetstest.Tab]string{a: "ace", c: "table"})

	game.Send(map[widgets.Origin]string{c.Origin(): "queen"})
	c.Wait(game, func(v widgetstest.View) bool { return v.Text == "queen" })
	expectTexts(t, game, map[*widgetstest.Tab]string{a: "table", b: "table"})
}

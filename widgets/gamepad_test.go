package widgets_test

import (
	"testing"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestPadsAreToldApartAndLetGoWhenTheyGo(t *testing.T) {
	pads, tab := widgets.NewGamepad(), widgetstest.NewTab(t)
	first, me := tab.Plug(pads), tab.Origin()
	drain := unread(pads)
	second := tab.Plug(pads)
	first.Move("Left", 0.1, -0.15)
	first.Down("Turbo")
	second.Down("A")
	second.Down("A")
	second.Move("Right", 0, -0.6)
	tab.Reload()
	expect(t, drain(),
		widgets.PadStatus{Origin: me, Connected: true}, widgets.PadStatus{Origin: me, Pad: 1, Connected: true},
		widgets.PadDown{Origin: me, Pad: 1, Button: "A"}, widgets.PadMove{Origin: me, Pad: 1, Stick: "Right", Y: -0.5},
		widgets.PadStatus{Origin: me},
		widgets.PadUp{Origin: me, Pad: 1, Button: "A"}, widgets.PadMove{Origin: me, Pad: 1, Stick: "Right"}, widgets.PadStatus{Origin: me, Pad: 1})
}

func TestHeldKnowsWhoHoldsWhat(t *testing.T) {
	var held widgets.Held
	for _, msg := range []any{
		widgets.KeyDown{Origin: "a", Key: "W", Code: "KeyW"}, widgets.KeyDown{Origin: "b", Key: "w", Code: "KeyW"}, widgets.PadDown{Origin: "b", Pad: 1, Button: "A"}, nil,
	} {
		held.Handle(msg)
	}
	before := held
	held.Handle(widgets.KeyUp{Origin: "a", Key: "W", Code: "KeyW"})
	if !held.Key("x", "KeyW") || held.In("a").Key("w") || !before.In("a").Key("w") || held.Key("A") || held.OnPad(0).Button("A") || !held.In("b").OnPad(1).Button("A") {
		t.Errorf("it holds %+v, and before %+v", held, before)
	}
}

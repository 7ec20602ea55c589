package room

import (
	"bytes"
	"os"
	"testing"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// A panel has no data, so only its controls can cause a save.
type panel struct{ deal *widgets.Button }

func (p *panel) Init(*actor.Context) { p.deal.SetEnabled(false) }

func (p *panel) Handle(_ *actor.Context, msg any) {
	if _, ok := msg.(widgets.Change[int]); ok {
		p.deal.SetEnabled(true)
	}
}

func (*panel) View() any { return widgets.NewButton("Made for each picture") }

type controls struct {
	deal                 *widgets.Button
	first, second, third *widgets.Slider[int]
	shown                any
}

// open gives the sliders a high bound, which is also their first value.
func (c *controls) open(high int) any {
	speed := func() *widgets.Slider[int] { return widgets.NewSlider("Speed", 0, high, high) }
	c.deal, c.first, c.second = widgets.NewButton("Deal"), speed(), speed()
	game := actor.Start(&panel{c.deal}, c.deal, c.first, c.second)
	c.third = speed()
	c.shown = widgets.Column(c.deal, c.first, c.second, c.third, game)
	return c.shown
}

func (c *controls) expect(t *testing.T, want [4]int) {
	t.Helper()
	if got := [4]int{c.deal.Value(), c.first.Value(), c.second.Value(), c.third.Value()}; got != want {
		t.Errorf("the clicks and the speeds are %v, want %v", got, want)
	}
}

func (c *controls) change(tab *widgetstest.Tab) {
	c.third.Set(1)
	tab.Change(c.second, 7)
	tab.Click(c.shown, "Deal")
}

func launchControls(t *testing.T, d *disk, high int) (c *controls, hall shownHall, kill func()) {
	c = &controls{}
	kill = launch(t, d, func() { hall.Ref = tree.RefTo(NewHall(false, func(string) any { return c.open(high) }).Frame) })
	return c, hall, kill
}

func TestControlsComeBackAsTheyWereLeft(t *testing.T) {
	d, tab := &disk{}, widgetstest.NewTab(t)
	c, hall, kill := launchControls(t, d, 10)
	code := tab.NewRoom(hall)
	c.change(tab)
	kill()
	c, hall, kill = launchControls(t, d, 20)
	tab.EnterRoom(hall, code)
	tab.Click(c.shown, "Deal") // which Init has disabled
	c.expect(t, [4]int{2, 20, 7, 1})
	if saved := d.get("game/1/" + cleanCode(code)); bytes.Contains(saved, []byte("each picture")) {
		t.Errorf("a control of a view was saved: %s", saved)
	}
	kill()
	c, hall, _ = launchControls(t, d, 5)
	tab.EnterRoom(hall, code)
	c.expect(t, [4]int{2, 5, 5, 1})
}

func TestControlsOutsideAHallComeBackToo(t *testing.T) {
	d, tab, c := &disk{}, widgetstest.NewTab(t), &controls{}
	kill := launch(t, d, func() { c.open(10) })
	c.change(tab)
	for range 2 { // The first start saves before the third slider is made.
		kill()
		kill = launch(t, d, func() { c.open(10) })
		c.expect(t, [4]int{1, 10, 7, 1})
	}
}

// The file must never change.
func TestControlsOfFormat1StillLoad(t *testing.T) {
	saved, err := os.ReadFile("testdata/format1-controls.room")
	if err != nil {
		t.Fatal(err)
	}
	d := &disk{}
	d.put("game/1/CFGHJKLM", saved)
	c, hall, _ := launchControls(t, d, 10)
	widgetstest.NewTab(t).EnterRoom(hall, "CFGHJKLM")
	c.expect(t, [4]int{2, 10, 7, 1})
}

func TestASecondHallAmongSeveralCopiesGetsANotice(t *testing.T) {
	told := listen(t)
	home, err := NewHome(&keep.Store{Backend: &disk{}}, "game", func(string, *keep.Elsewhere) {})
	if err != nil {
		t.Fatal(err)
	}
	scope.Current().With(func(s *scope.Settings) { s.Room, s.Life = home, t.Context() }).Run(func() {
		NewHall(false, nil)
		if told.text != "" {
			t.Errorf("one hall got %q", told.text)
		}
		NewHall(true, nil)
	})
	told.expect(t, "more than one hall")
}

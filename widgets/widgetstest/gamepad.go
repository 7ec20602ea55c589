package widgetstest

import (
	"slices"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A Pad is a gamepad in a tab, from [Tab.Plug] until [Pad.Unplug], or until the tab reloads or closes.
type Pad struct {
	tab    *Tab
	source *tree.Widget
	number int
}

// Plug connects a gamepad. Its number is the lowest that is free in this tab.
func (tab *Tab) Plug(pads *widgets.Gamepad) *Pad {
	tab.t.Helper()
	p := &Pad{tab: tab, source: tree.Of(pads)}
	for slices.ContainsFunc(tab.pads, func(other *Pad) bool { return *other == *p }) {
		p.number++
	}
	tab.pads = append(tab.pads, p)
	p.do(tree.Input{Action: tree.On})
	return p
}

// Down presses and holds a button, such as "A" or "Left".
func (p *Pad) Down(button string) {
	p.tab.t.Helper()
	p.do(tree.Input{Action: tree.Down, Key: button})
}

// Up releases a button, if it is held.
func (p *Pad) Up(button string) {
	p.tab.t.Helper()
	p.do(tree.Input{Action: tree.Up, Key: button})
}

// Move puts the "Left" or the "Right" stick at x, y, each from -1 to 1. The dead zone applies.
func (p *Pad) Move(stick string, x, y float64) {
	p.tab.t.Helper()
	p.do(tree.Input{Action: tree.Tilt, Name: stick, X: x, Y: y})
}

// Unplug disconnects the pad, which lets go of everything.
func (p *Pad) Unplug() {
	p.tab.t.Helper()
	p.do(tree.Input{Action: tree.Cancel})
	p.tab.pads = slices.DeleteFunc(p.tab.pads, func(other *Pad) bool { return other == p })
}

func (p *Pad) do(in tree.Input) {
	p.tab.t.Helper()
	if !slices.Contains(p.tab.pads, p) {
		p.tab.t.Fatal("widgetstest: the pad is unplugged")
	}
	in.Pointer = p.number
	p.tab.send(p.source, in)
}

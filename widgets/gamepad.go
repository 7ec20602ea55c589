package widgets

import (
	"math"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxPads = 8 // in one tab
	// deadZone is how far a worn stick may rest from its centre.
	deadZone = 0.2
)

var (
	padButtons = []string{"A", "B", "X", "Y", "LB", "RB", "LT", "RT", "Back", "Start", "LS", "RS", "Up", "Down", "Left", "Right", "Home"}
	padSticks  = [...]string{"Left", "Right"}
)

// A PadStatus says that a gamepad has come or gone. Origin and Pad together name one.
type PadStatus struct {
	Origin    Origin
	Pad       int // from 0, in its tab
	Connected bool
}

// A PadDown says that a button of a gamepad was pressed.
type PadDown struct {
	Origin Origin
	Pad    int
	// Button is named by its place on an Xbox pad: "A" (the lowest), "B", "X", "Y", "LB", "RB", "LT", "RT",
	// "Back", "Start", "LS" and "RS" (the sticks), "Up", "Down", "Left", "Right" or "Home".
	Button string
}

// A PadUp ends the [PadDown] with the same fields.
type PadUp struct {
	Origin Origin
	Pad    int
	Button string
}

// A PadMove says where a stick is now.
type PadMove struct {
	Origin Origin
	Pad    int
	Stick  string  // "Left" or "Right"
	X, Y   float64 // rightwards and downwards, at most 1 from the centre, and exactly 0 near it
}

func (e PadStatus) origin() Origin { return e.Origin }
func (e PadDown) origin() Origin   { return e.Origin }
func (e PadUp) origin() Origin     { return e.Origin }
func (e PadMove) origin() Origin   { return e.Origin }

// A Gamepad is a [Source] of [PadStatus], [PadDown], [PadUp] and [PadMove], from the pads of
// each tab that shows it. It displays as a line that says how many that tab has.
//
// A new subscriber first gets a PadStatus for each pad. One that goes first releases
// its buttons and centres its sticks. Make a Gamepad with [NewGamepad].
type Gamepad struct {
	widget
	source
}

// NewGamepad returns a source of the events of gamepads. Display it with [Show], or in a layout.
func NewGamepad() *Gamepad {
	g := &gamepad{}
	g.control = tree.NewControl("gamepad", "", g)
	return &Gamepad{tree.RefTo(g.control), mailbox.RefTo(g)}
}

// gamepad turns whatever tabs say into a well-formed sequence of events.
type gamepad struct {
	mailbox.Hub
	control *tree.Widget // held so that it works while anything subscribes

	mu   sync.Mutex
	pads []*pad // oldest first
}

type pad struct {
	status PadStatus
	held   []*PadDown
	sticks [len(padSticks)]PadMove
	lease  lease
}

func (*gamepad) NeedsTab() bool { return true }

func (g *gamepad) Attach(m *mailbox.Mailbox) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.Hub.Attach(m)
	for _, p := range g.pads {
		m.Begin(p, p.status)
	}
}

func (g *gamepad) Receive(in tree.Input) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if in.Action == tree.Off {
		for _, p := range slices.Clone(g.pads) {
			if p.status.Origin == Origin(in.Origin) {
				g.unplug(p)
			}
		}
		return
	}
	p := g.find(in)
	if p == nil {
		return
	}
	p.lease.renew(&g.mu, in.Lease, func() { g.unplug(p) })
	held := slices.IndexFunc(p.held, func(down *PadDown) bool { return down.Button == in.Key })
	switch stick := slices.Index(padSticks[:], in.Name); {
	case in.Action == tree.Cancel:
		g.unplug(p)
	case in.Action == tree.Down && held < 0 && slices.Contains(padButtons, in.Key):
		down := &PadDown{p.status.Origin, p.status.Pad, in.Key}
		p.held = append(p.held, down)
		g.tell((*mailbox.Mailbox).Begin, down, *down)
	case in.Action == tree.Up && held >= 0:
		g.release(p, held)
	case in.Action == tree.Tilt && stick >= 0:
		g.tilt(p, stick, in.X, in.Y)
	}
}

// find plugs a pad in if it is new, or was taken for gone while its tab slept.
func (g *gamepad) find(in tree.Input) *pad {
	status := PadStatus{Origin(in.Origin), in.Pointer, true}
	if i := slices.IndexFunc(g.pads, func(p *pad) bool { return p.status == status }); i >= 0 {
		return g.pads[i]
	}
	if in.Action != tree.On && in.Action != tree.Down || in.Pointer < 0 || in.Pointer >= maxPads || len(g.pads) >= tree.MaxTabs {
		return nil
	}
	p := &pad{status: status}
	g.pads = append(g.pads, p)
	g.tell((*mailbox.Mailbox).Begin, p, status)
	return p
}

func (g *gamepad) tilt(p *pad, stick int, x, y float64) {
	move := PadMove{Origin: p.status.Origin, Pad: p.status.Pad, Stick: padSticks[stick]}
	// Past the dead zone a stick starts from nothing, and keeps its direction.
	if reach := math.Hypot(x, y); reach > deadZone {
		k := (min(reach, 1) - deadZone) / (1 - deadZone) / reach
		move.X, move.Y = math.Round(100*k*x)/100, math.Round(100*k*y)/100
	}
	last := &p.sticks[stick]
	switch {
	case move.X == last.X && move.Y == last.Y:
	case move.X == 0 && move.Y == 0: // which must not be dropped
		g.tell((*mailbox.Mailbox).End, last, move)
	case last.X == 0 && last.Y == 0:
		g.tell((*mailbox.Mailbox).Begin, last, move)
	default:
		g.tell((*mailbox.Mailbox).Merge, last, move)
	}
	*last = move
}

func (g *gamepad) release(p *pad, i int) {
	down := p.held[i]
	p.held = slices.Delete(p.held, i, i+1)
	g.tell((*mailbox.Mailbox).End, down, PadUp(*down))
}

func (g *gamepad) unplug(p *pad) {
	p.lease.stop()
	for len(p.held) > 0 {
		g.release(p, 0)
	}
	for stick := range p.sticks {
		g.tilt(p, stick, 0, 0)
	}
	g.pads = slices.DeleteFunc(g.pads, func(other *pad) bool { return other == p })
	g.tell((*mailbox.Mailbox).End, p, PadStatus{Origin: p.status.Origin, Pad: p.status.Pad})
}

func (g *gamepad) tell(queue func(m *mailbox.Mailbox, what, event any), what any, e Event) {
	for _, m := range g.Subscribers() {
		queue(m, what, e)
	}
}

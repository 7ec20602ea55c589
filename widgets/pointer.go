package widgets

import (
	"errors"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const maxContacts = 10 // in one tab

// A Pointer is a [Source] of what mice, pens and fingers do on a scene or an
// image: [PointerDown], [PointerMove], [PointerUp], [Swipe] and [Blur], and a
// [Click] for each scene.Clickable. A touch on such a picture does not scroll the
// page.
//
// Every PointerDown is followed by its PointerUp, also outside the picture and
// when the tab closes. A subscriber that is behind gets only the newest of a run
// of moves. Make a Pointer with [NewPointer].
type Pointer struct{ source }

// NewPointer returns a pointer over the frames. With none, it is over the view
// of each actor that subscribes to it:
//
//	actor.Start(&Game{}, widgets.NewPointer())
func NewPointer(frames ...*Frame) *Pointer {
	p := &pointer{overViews: len(frames) == 0, tabs: map[Origin]*pointerTab{}}
	for _, frame := range frames {
		if frame == nil {
			panic(errors.New("widgets: NewPointer needs frames, got nil"))
		}
		tree.Of(frame).Cover(p)
	}
	return &Pointer{mailbox.RefTo(p)}
}

// pointer turns whatever tabs say into a well-formed sequence of events.
type pointer struct {
	mailbox.Hub
	overViews bool // of its subscribers

	mu   sync.Mutex
	tabs map[Origin]*pointerTab // those with a contact
}

type pointerTab struct {
	contacts []*contact
	lease    lease
}

// A contact lasts from a down to its up.
type contact struct {
	last   PointerMove
	button int
	swiped bool
	told   []*mailbox.Mailbox // who got the down, and so is owed the rest
}

// mover identifies the moves that may be merged.
type mover struct {
	over   *pointer
	origin Origin
	id     int
}

func (*pointer) NeedsTab() bool { return true }

func (p *pointer) NeedsView() bool { return p.overViews }

func (p *pointer) Attach(m *mailbox.Mailbox) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.overViews {
		m.View.Cover(p)
	}
	p.Hub.Attach(m)
}

func (p *pointer) Detach(m *mailbox.Mailbox) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Hub.Detach(m)
	if p.overViews {
		m.View.Uncover(p)
	}
	for origin, tab := range p.tabs {
		for _, c := range tab.contacts {
			c.told = slices.DeleteFunc(c.told, func(other *mailbox.Mailbox) bool { return other == m })
		}
		if len(p.Subscribers()) == 0 { // the ups may no longer get here
			p.cancelAll(origin)
		}
	}
}

func (p *pointer) Receive(in tree.Input) {
	p.mu.Lock()
	defer p.mu.Unlock()
	origin := Origin(in.Origin)
	at := PointerMove{Origin: origin, ID: in.Pointer, Device: in.Device, X: in.X, Y: in.Y, World: in.World}
	switch c := p.find(origin, in.Pointer); {
	case in.Action == tree.Off:
		p.cancelAll(origin)
	case in.Action == tree.Click && in.Name != "":
		offer(&p.Hub, Click{Origin: origin, Label: in.Name})
	case in.Action == tree.Blur:
		offer(&p.Hub, Blur{Origin: origin})
	case in.Action == tree.Press:
		if c != nil { // its up was lost with a page
			p.release(c, true)
		}
		p.press(at, in.Button, in.Name)
	case in.Action == tree.Move && c == nil:
		for _, m := range p.Subscribers() {
			m.Merge(mover{p, origin, at.ID}, at)
		}
	case c == nil:
	case in.Action == tree.Move:
		c.move(at)
	case in.Action == tree.Swipe && !c.swiped:
		c.swiped = true
		for _, m := range c.told {
			m.Offer(Swipe{Origin: origin, ID: at.ID, DX: int(in.X), DY: int(in.Y)})
		}
	case in.Action == tree.Release:
		c.last.X, c.last.Y, c.last.World = at.X, at.Y, at.World
		p.release(c, false)
	case in.Action == tree.Cancel:
		p.release(c, true)
	}
	if tab := p.tabs[origin]; tab != nil {
		tab.lease.renew(&p.mu, in.Lease, func() { p.cancelAll(origin) })
	}
}

func (p *pointer) find(origin Origin, id int) *contact {
	if tab := p.tabs[origin]; tab != nil {
		for _, c := range tab.contacts {
			if c.last.ID == id {
				return c
			}
		}
	}
	return nil
}

func (p *pointer) press(at PointerMove, button int, label string) {
	tab := p.tabs[at.Origin]
	if tab == nil && len(p.tabs) < tree.MaxTabs {
		tab = &pointerTab{}
		p.tabs[at.Origin] = tab
	}
	if tab == nil || len(tab.contacts) >= maxContacts {
		return
	}
	at.Pressed = true
	c := &contact{last: at, button: button, told: slices.Clone(p.Subscribers())}
	tab.contacts = append(tab.contacts, c)
	for _, m := range c.told {
		m.Begin(c, PointerDown{Origin: at.Origin, ID: at.ID, Device: at.Device, X: at.X, Y: at.Y, Button: button, Label: label, World: at.World})
	}
}

func (c *contact) move(to PointerMove) {
	if to.X == c.last.X && to.Y == c.last.Y {
		return // a heartbeat
	}
	c.last.X, c.last.Y, c.last.World = to.X, to.Y, to.World
	for _, m := range c.told {
		m.Merge(c, c.last)
	}
}

func (p *pointer) release(c *contact, canceled bool) {
	at := c.last
	tab := p.tabs[at.Origin]
	tab.contacts = slices.DeleteFunc(tab.contacts, func(other *contact) bool { return other == c })
	if len(tab.contacts) == 0 {
		tab.lease.stop()
		delete(p.tabs, at.Origin)
	}
	for _, m := range c.told {
		m.End(c, PointerUp{Origin: at.Origin, ID: at.ID, Device: at.Device, X: at.X, Y: at.Y, Button: c.button, Canceled: canceled, World: at.World})
	}
}

func (p *pointer) cancelAll(origin Origin) {
	for p.tabs[origin] != nil {
		p.release(p.tabs[origin].contacts[0], true)
	}
}

// Package court keeps track of who plays, who waits and who has won, for a game
// that is an actor.
//
//	type Game struct {
//		court court.Court
//		taps  [2]int
//	}
//
//	func (g *Game) Handle(c *actor.Context, msg any) {
//		g.court.Handle(c, msg)
//		key, ok := msg.(widgets.KeyDown)
//		switch {
//		case !ok:
//		case g.court.Start(key.Origin):
//			g.taps = [2]int{}
//		case g.court.Phase() == court.Playing:
//			for _, seat := range g.court.SeatsOf(key.Origin) {
//				if g.taps[seat]++; g.taps[seat] == 10 {
//					g.court.Finish(seat)
//				}
//			}
//		}
//	}
//
//	func (g *Game) ViewFor(tab widgets.Origin) any { return g.court.Message(tab) }
//
//	lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
//	widgets.Share(lobby, keys, actor.Start(&Game{}, lobby, keys))
package court

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/codec"
)

const (
	defaultSeats = 2
	defaultGrace = 20 * time.Second
	// maxLine is how long the line can be and still keep a place for a tab that
	// goes, so that a guest who comes and goes as ever new tabs cannot swell it.
	maxLine = 256
)

// A Court is a fixed number of seats, a waiting line and a match. The zero Court
// has two seats.
//
// It is plain data: a copy is a snapshot, which later changes to the original
// leave as it is.
type Court struct {
	// Grace is how long a tab that has gone keeps its place, so that it can
	// reload. Zero means 20 seconds, and less than zero none.
	Grace time.Duration

	// The slices are replaced, never changed in place, since copies share them.
	seats []Player // nil for the default
	line  []Player
	tabs  []tab

	running bool // a match has started and not ended
	paused  bool // by a player
	over    bool // the result is still news
	result  Result
}

// A Player is whoever holds a seat, waits for one or watches. In an open seat it
// is the zero value.
type Player struct {
	Origin widgets.Origin // empty for a bot
	Name   string         // never empty in a seat, where it defaults to such as "Player 1"
	Bot    bool
	Away   bool // the tab has gone, and keeps its place for the Grace
}

// tab is one that is here, or within its grace.
type tab struct {
	Player
	inLobby bool          // so its keyboard says nothing about its place
	joined  bool          // as it last said
	grace   time.Duration // while it is away
	timer   actor.Timer   // ends that
}

// graceOver is the message of a tab's timer. Another court of the same actor
// heeds it only if its own grace is as long.
type graceOver struct {
	origin widgets.Origin
	grace  time.Duration
}

func init() { codec.Register(graceOver{}) }

// New returns a court with that many seats. It panics unless there is at least one.
func New(seats int) Court {
	if seats < 1 {
		panic(fmt.Errorf("court: New needs at least 1 seat, got %d", seats))
	}
	return Court{seats: make([]Player, seats)}
}

// Handle must be given every message of the actor, before the game looks at the
// court. It follows the [widgets.Presence] events of a lobby. For a tab that is
// in no lobby, turning a keyboard on joins, and turning it off is going away.
//
// The court sets timers, whose messages the game should pass on and ignore.
func (c *Court) Handle(ctx *actor.Context, msg any) {
	switch msg := msg.(type) {
	case widgets.Presence:
		if !msg.Here {
			c.depart(ctx, msg.Origin)
			return
		}
		c.arrive(ctx, msg.Origin, msg.Joined, func(t *tab) { t.inLobby, t.Name = true, msg.Name })
	case widgets.Status:
		switch t, _ := c.tab(msg.Origin); {
		case t.inLobby:
		case msg.Enabled:
			c.arrive(ctx, msg.Origin, true, func(*tab) {})
		default:
			c.depart(ctx, msg.Origin)
		}
	case graceOver:
		if t, _ := c.tab(msg.origin); t.Away && t.grace == msg.grace {
			c.forget(msg.origin)
		}
	}
}

func (c *Court) arrive(ctx *actor.Context, origin widgets.Origin, joined bool, describe func(*tab)) {
	if origin == "" {
		return
	}
	t, _ := c.tab(origin)
	before := t
	if t.Away {
		ctx.Cancel(t.timer)
	}
	t.Origin, t.Away, t.timer, t.joined = origin, false, 0, joined
	describe(&t)
	c.update(t)
	switch {
	case joined && !c.hasPlace(origin) && (!before.joined || before.Away):
		c.Join(origin, t.Name)
	case !joined && before.joined:
		c.Leave(origin)
	}
}

func (c *Court) depart(ctx *actor.Context, origin widgets.Origin) {
	switch t, known := c.tab(origin); {
	case !known || t.Away:
	case c.Grace < 0 || !c.hasPlace(origin) || len(c.line) > maxLine && c.SeatsOf(origin) == nil:
		c.forget(origin)
	default:
		t.Away, t.grace = true, cmp.Or(c.Grace, defaultGrace)
		t.timer = ctx.After(t.grace, graceOver{origin, t.grace})
		c.update(t)
	}
}

func (c *Court) forget(origin widgets.Origin) {
	c.Leave(origin)
	c.tabs = slices.DeleteFunc(slices.Clone(c.tabs), func(t tab) bool { return t.Origin == origin })
}

func (c *Court) tab(origin widgets.Origin) (t tab, known bool) {
	if i := slices.IndexFunc(c.tabs, func(t tab) bool { return t.Origin == origin }); i >= 0 {
		return c.tabs[i], true
	}
	return tab{}, false
}

// update stores a tab, and marks its places as away or not.
func (c *Court) update(t tab) {
	c.tabs, c.seats, c.line = slices.Clone(c.tabs), c.Seats(), c.Line()
	if i := slices.IndexFunc(c.tabs, func(other tab) bool { return other.Origin == t.Origin }); i >= 0 {
		c.tabs[i] = t
	} else {
		c.tabs = append(c.tabs, t)
	}
	for _, places := range [][]Player{c.seats, c.line} {
		for i := range places {
			if places[i].Origin == t.Origin {
				places[i].Away = t.Away
			}
		}
	}
	c.seatTheLine()
}

package court

import (
	"slices"
	"time"

	"github.com/gamebook/gamebook/widgets/actor"
)

// A turn is who must move, and how long they have.
type turn struct {
	seats   []int
	isTimed bool
	left    time.Duration
	name    actor.Timer // tells its steps from those of earlier turns, and of other courts
	timer   actor.Timer // of the next step
}

// turnStep is the message that counts a turn's time down.
type turnStep struct {
	name actor.Timer
	took time.Duration
}

// GiveTurn says that those seats must move within limit, and ends the turn before.
// A limit of zero is none, and with no seats it is nobody's turn. The time stands
// still while the match is paused, and the turn ends with the match.
//
// GiveTurn does nothing between matches. It panics if there is no such seat.
func (c *Court) GiveTurn(ctx *actor.Context, limit time.Duration, seats ...int) {
	seats = c.checked("GiveTurn", seats)
	if !c.running {
		return
	}
	ctx.Cancel(c.turn.timer)
	c.turn = turn{seats: seats}
	if limit <= 0 || len(seats) == 0 {
		return
	}
	// No other timer of the actor has this number.
	name := ctx.After(limit, turnStep{})
	ctx.Cancel(name)
	c.turn.isTimed, c.turn.left, c.turn.name = true, limit, name
	c.turn.schedule(ctx)
}

// PassTurn is like GiveTurn for the next seat that is held, going round. If it is
// nobody's turn, that is the first.
func (c *Court) PassTurn(ctx *actor.Context, limit time.Duration) {
	last := -1
	if len(c.turn.seats) > 0 {
		last = slices.Max(c.turn.seats)
	}
	for i := range c.seats {
		seat := (last + 1 + i) % len(c.seats)
		if !c.seats[seat].isOpen() {
			c.GiveTurn(ctx, limit, seat)
			return
		}
	}
}

// Turn returns the seats whose turn it is.
func (c Court) Turn() []int { return slices.Clone(c.turn.seats) }

// TimeLeft returns what remains of the turn, or zero if it has no limit. It falls
// a second at a time, each with a message, so a view can show it.
func (c Court) TimeLeft() time.Duration { return c.turn.left }

// Overdue returns the seats of the turn that have run out of time, or whose player
// has left. The game should move for them or pass them over, and give another turn.
func (c Court) Overdue() []int {
	isUp := c.turn.isTimed && c.turn.left == 0
	return slices.DeleteFunc(c.Turn(), func(seat int) bool { return !isUp && !c.seats[seat].isOpen() })
}

func (t *turn) schedule(ctx *actor.Context) {
	step := min(t.left, time.Second)
	t.timer = ctx.After(step, turnStep{t.name, step})
}

func (c *Court) countDown(ctx *actor.Context, step turnStep) {
	if step.name != c.turn.name {
		return
	}
	if c.Phase() == Playing {
		c.turn.left -= step.took
	}
	if c.turn.left > 0 {
		c.turn.schedule(ctx)
	}
}

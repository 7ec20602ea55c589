package court

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamebook/gamebook/widgets"
)

// A Phase says where a match stands.
type Phase int

// The phases of a match.
const (
	Waiting Phase = iota // too few players are here
	Ready                // any player may start
	Playing
	Paused // by a player, or while too few are here
	Over   // until the next match starts, or somebody takes or leaves a seat
)

func (p Phase) String() string {
	if p < Waiting || p > Over {
		return fmt.Sprintf("Phase(%d)", int(p))
	}
	return [...]string{"waiting", "ready", "playing", "paused", "over"}[p]
}

// A Result is how a match ended.
type Result struct {
	Players []Player // by seat, as it ended; zero for an open one
	Winners []int    // seats; none for a draw
	Forfeit bool     // those who did not win had left
}

// Phase returns where the match stands. A game moves only while it is Playing.
func (c Court) Phase() Phase {
	switch {
	case c.running && (c.paused || !c.isComplete()):
		return Paused
	case c.running:
		return Playing
	case c.over:
		return Over
	case c.isComplete():
		return Ready
	default:
		return Waiting
	}
}

func (c Court) isComplete() bool {
	return count(c.seats, func(p Player) bool { return !p.isOpen() && !p.Away }) >= c.needed()
}

// needed returns how many players a match needs.
func (c Court) needed() int { return cmp.Or(c.least, len(c.seats), defaultSeats) }

func count(players []Player, counts func(Player) bool) (n int) {
	for _, p := range players {
		if counts(p) {
			n++
		}
	}
	return n
}

// Result returns how the last match ended. It is zero until one has, and while
// one is under way.
func (c Court) Result() Result {
	return Result{slices.Clone(c.result.Players), slices.Clone(c.result.Winners), c.result.Forfeit}
}

// mayDirect lets the game itself, which has no origin, act as any player.
func (c Court) mayDirect(by widgets.Origin) bool {
	return by == "" || slices.ContainsFunc(c.seats, from(by))
}

// Start begins a match if none is under way, by holds a seat, and enough players
// are here: one for every seat, or a table's least. It reports whether it did, which
// is when the game should set up a new match. Here and in Restart, Pause and Resume,
// an empty origin stands for the game itself.
func (c *Court) Start(by widgets.Origin) bool {
	if c.running || !c.isComplete() || !c.mayDirect(by) {
		return false
	}
	c.running, c.over, c.result = true, false, Result{}
	return true
}

// Restart drops the match that is under way and begins another, if enough players are
// here and by holds a seat. As between any two matches, a bot gives way to a person
// who waits. It reports whether it did, like Start.
func (c *Court) Restart(by widgets.Origin) bool {
	if !c.running || !c.isComplete() || !c.mayDirect(by) {
		return false
	}
	c.Finish()
	return c.Start(by)
}

// Pause holds a match until Resume if by holds a seat, and reports whether it did.
func (c *Court) Pause(by widgets.Origin) bool { return c.setPaused(by, true) }

// Resume undoes Pause if by holds a seat, and reports whether it did. The match
// stays paused while too few players are here.
func (c *Court) Resume(by widgets.Origin) bool { return c.setPaused(by, false) }

func (c *Court) setPaused(by widgets.Origin, paused bool) bool {
	if !c.running || c.paused == paused || !c.mayDirect(by) {
		return false
	}
	c.paused = paused
	return true
}

// Finish ends the match that is under way, if one is, with those seats as its
// winners. None makes a draw. It panics if there is no such seat.
func (c *Court) Finish(winners ...int) {
	winners = c.checked("Finish", winners)
	if c.running {
		c.end(winners, false)
		c.seatTheLine()
		c.over = true
	}
}

// checked returns a caller's seats in order, each once.
func (c Court) checked(caller string, seats []int) []int {
	last := len(c.Seats()) - 1
	for _, seat := range seats {
		if seat < 0 || seat > last {
			panic(fmt.Errorf("court: %s needs seats from 0 to %d, got %d", caller, last, seat))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(seats)))
}

func (c *Court) end(winners []int, forfeit bool) {
	c.running, c.paused, c.over, c.turn = false, false, true, turn{}
	c.result = Result{Players: c.Seats(), Winners: winners, Forfeit: forfeit}
}

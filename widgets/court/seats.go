package court

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gamebook/gamebook/widgets"
)

// Seats returns who holds each seat.
func (c Court) Seats() []Player {
	if c.seats == nil {
		return make([]Player, defaultSeats)
	}
	return slices.Clone(c.seats)
}

// SeatsOf returns the numbers, from 0, of the seats that a tab holds.
func (c Court) SeatsOf(origin widgets.Origin) []int {
	var seats []int
	for i, p := range c.seats {
		if origin != "" && p.Origin == origin {
			seats = append(seats, i)
		}
	}
	return seats
}

// Line returns those who wait for a seat, the next first.
func (c Court) Line() []Player { return slices.Clone(c.line) }

// Spectators returns the tabs that are here and neither sit nor wait.
func (c Court) Spectators() []Player {
	var spectators []Player
	for _, t := range c.tabs {
		if !t.Away && !c.hasPlace(t.Origin) {
			spectators = append(spectators, t.Player)
		}
	}
	return spectators
}

func (c Court) hasPlace(origin widgets.Origin) bool {
	return slices.ContainsFunc(c.seats, from(origin)) || slices.ContainsFunc(c.line, from(origin))
}

func from(origin widgets.Origin) func(Player) bool {
	return func(p Player) bool { return origin != "" && p.Origin == origin }
}

// Join gives a tab the first open seat. A tab that has a seat gets a further one,
// for two people at one screen. With no seat open, or during a match, a tab that has
// no place joins the line.
//
// Handle does this for a tab that joins by a lobby or a keyboard. A tab that
// Handle hears nothing about keeps its place until [Court.Leave].
func (c *Court) Join(origin widgets.Origin, name string) {
	t, _ := c.tab(origin)
	switch p := (Player{Origin: origin, Name: name}); {
	case origin == "" || t.Away:
	case c.hasPlace(origin):
		c.sit(p) // an open seat means that nobody who is here waits
	default:
		c.line = append(c.Line(), p)
		c.seatTheLine()
	}
}

// AddBot gives the first open seat to the game's own player, and reports whether
// it did, which it does not during a match. Between matches, a bot gives its seat
// to a person who waits.
func (c *Court) AddBot(name string) bool {
	return c.sit(Player{Name: cmp.Or(name, "Computer"), Bot: true})
}

// RemoveBots opens the seats of bots. During a match, that forfeits it.
func (c *Court) RemoveBots() { c.remove(func(p Player) bool { return p.Bot }) }

// Leave takes a tab out of its seats or the line, and gives the seats to those
// who have waited longest. Leaving a seat during a match forfeits it: all who
// stay have won. At a table it does so only if too few stay.
func (c *Court) Leave(origin widgets.Origin) { c.remove(from(origin)) }

func (c *Court) remove(leaves func(Player) bool) {
	c.line = slices.DeleteFunc(c.Line(), leaves)
	if !slices.ContainsFunc(c.seats, leaves) {
		return
	}
	if c.running {
		var stay []int
		for i, p := range c.seats {
			if !p.isOpen() && !leaves(p) {
				stay = append(stay, i)
			}
		}
		if len(stay) < c.needed() {
			c.end(stay, true)
		}
	} else {
		c.over = false
	}
	c.seats = c.Seats()
	for i, p := range c.seats {
		if leaves(p) {
			c.seats[i] = Player{}
		}
	}
	wasOver := c.over
	c.seatTheLine()
	c.over = wasOver // so that those who stay hear of the forfeit
}

func (c *Court) sit(p Player) bool {
	seats := c.Seats()
	seat := slices.Index(seats, Player{})
	if seat < 0 || c.running {
		return false
	}
	c.put(seat, p)
	return true
}

func (c *Court) put(seat int, p Player) {
	p.Name = cmp.Or(p.Name, fmt.Sprint("Player ", seat+1))
	c.seats = c.Seats()
	c.seats[seat] = p
	c.over = false
}

// seatTheLine fills open seats, and then those of bots. It passes over a tab that
// is away, which keeps its turn.
func (c *Court) seatTheLine() {
	for !c.running {
		next := slices.IndexFunc(c.line, func(p Player) bool { return !p.Away })
		seat := slices.Index(c.Seats(), Player{})
		if seat < 0 {
			seat = slices.IndexFunc(c.seats, func(p Player) bool { return p.Bot })
		}
		if next < 0 || seat < 0 {
			return
		}
		c.put(seat, c.line[next])
		c.line = slices.Delete(c.Line(), next, next+1)
	}
}

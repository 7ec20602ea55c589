package court

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/widgets"
)

// Message returns one line of plain English that tells a tab where things stand,
// such as "You won: Bo left." The empty origin gets a spectator's line.
func (c Court) Message(to widgets.Origin) string {
	text := c.news(to)
	switch place := slices.IndexFunc(c.line, from(to)); {
	case place < 0:
		return text
	case c.running && place < count(c.seats, Player.isOpen):
		return text + " You are in the next round."
	default:
		return text + fmt.Sprintf(" You are number %d in line.", place+1)
	}
}

func (c Court) news(to widgets.Origin) string {
	seats := c.Seats()
	away := names(seats, func(_ int, p Player) bool { return p.Away })
	all := names(seats, func(int, Player) bool { return true })
	movers := names(seats, func(seat int, _ Player) bool { return slices.Contains(c.turn.seats, seat) })
	switch phase := c.Phase(); {
	case phase == Over:
		return c.result.tell(to)
	case phase == Paused && away != "":
		return "Paused until " + away + " can get back."
	case phase == Paused:
		return "Paused."
	case phase == Playing && slices.ContainsFunc(c.turn.seats, func(seat int) bool { return from(to)(seats[seat]) }):
		return "Your turn."
	case phase == Playing && movers != "":
		return "Waiting for " + movers + " to move."
	case phase == Playing:
		return "Playing: " + all + "."
	case phase == Ready:
		return "Ready: " + all + "."
	}
	missing := max(0, c.needed()-len(seats)+count(seats, Player.isOpen))
	switch missing {
	case 0:
		return "Waiting for " + away + " to get back."
	case 1:
		return "Waiting for a player."
	default:
		return fmt.Sprintf("Waiting for %d players.", missing)
	}
}

func (r Result) tell(to widgets.Origin) string {
	won := func(seat int, _ Player) bool { return slices.Contains(r.Winners, seat) }
	winners := names(r.Players, won)
	losers := names(r.Players, func(seat int, p Player) bool { return !won(seat, p) })
	var wins, losses int // of this tab's seats
	for seat, p := range r.Players {
		if from(to)(p) && won(seat, p) {
			wins++
		} else if from(to)(p) {
			losses++
		}
	}
	if wins > 0 && losses == 0 {
		winners = "You"
	}
	switch {
	case r.Forfeit && winners == "":
		return losers + " left."
	case r.Forfeit && losses > 0:
		return winners + " won: you left."
	case r.Forfeit:
		return winners + " won: " + losers + " left."
	case winners == "" && len(r.Players)-count(r.Players, Player.isOpen) == 1:
		return "Game over."
	case winners == "":
		return "A draw."
	default:
		return winners + " won."
	}
}

// names lists the chosen players, as in "Ada, Bo and Cy".
func names(players []Player, chosen func(seat int, p Player) bool) string {
	var list []string
	for seat, p := range players {
		if !p.isOpen() && chosen(seat, p) {
			list = append(list, p.Name)
		}
	}
	if last := len(list) - 1; last > 0 {
		return strings.Join(list[:last], ", ") + " and " + list[last]
	}
	return strings.Join(list, "")
}

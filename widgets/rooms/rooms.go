// Package rooms gives each group of players a game of its own.
//
//	rooms.New(func(r rooms.Room) any {
//		lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
//		return widgets.Column(lobby, keys, actor.Start(&Pong{}, lobby, keys, widgets.Interval(time.Second/60)))
//	})
//
// What the function starts belongs to the room. A room with nobody in it stops
// ticking, and later leaves memory. To bring it back, also after a restart of a built
// program, the function runs again, and its actors get their saved fields, timers and
// random numbers in the order in which they are started. So keep a game's state in actors.
package rooms

import (
	"errors"

	"github.com/gamebook/gamebook/widgets/internal/room"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A Room is one game.
type Room struct {
	// Code names the room. It is the same each time that the room is opened.
	Code string
}

// widget is unexported so that Hall exports no field.
type widget = tree.Ref

// A Hall displays as the room that each tab is in. Its rooms end when its cell is run again or deleted.
type Hall struct{ widget }

// New returns a hall with a button "New room", and a field "Room code" with a button
// "Enter". open returns what the tabs in a room see, which is anything that
// widgets.Show takes. It may run for several rooms at once.
func New(open func(r Room) any) *Hall { return newHall(false, open) }

// Solo is like [New], but each visitor is at once in a room of their own.
func Solo(open func(r Room) any) *Hall { return newHall(true, open) }

func newHall(isSolo bool, open func(Room) any) *Hall {
	if open == nil {
		panic(errors.New("rooms: a hall needs a function that opens a room, got nil"))
	}
	return &Hall{tree.RefTo(room.NewHall(isSolo, func(code string) any { return open(Room{code}) }).Frame)}
}

package widgets

import (
	"slices"
	"strings"

	"github.com/gamebook/gamebook/scene"
)

// Held is which keys and buttons are down, and where the sticks are. It is plain data
// that an actor keeps in its state and passes every message, so it rewinds with the game.
// The zero value holds nothing, and a copy stays as it is.
//
//	g.held.Handle(msg)
//	if g.held.Key("ArrowLeft", "KeyA") { … }
type Held struct {
	keys    []KeyDown
	buttons []PadDown
	sticks  []PadMove // those that are off centre
}

// Handle takes a message into account, and ignores any that is not from a [Keyboard] or a [Gamepad].
func (h *Held) Handle(msg any) {
	switch e := msg.(type) {
	case KeyDown:
		h.keys = append(without(h.keys, e), e)
	case KeyUp:
		h.keys = without(h.keys, KeyDown(e))
	case PadDown:
		h.buttons = append(without(h.buttons, e), e)
	case PadUp:
		h.buttons = without(h.buttons, PadDown(e))
	case PadMove:
		h.sticks = only(h.sticks, func(m PadMove) bool { return m.Origin != e.Origin || m.Pad != e.Pad || m.Stick != e.Stick })
		if e.X != 0 || e.Y != 0 {
			h.sticks = append(h.sticks, e)
		}
	}
}

func only[T any](all []T, keeps func(T) bool) (kept []T) {
	for _, item := range all {
		if keeps(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func without[T comparable](all []T, item T) []T {
	return only(all, func(other T) bool { return other != item })
}

// Key reports whether any of the keys is down. Each is a [KeyDown]'s Key in either case, or its Code.
func (h Held) Key(keys ...string) bool {
	return slices.ContainsFunc(h.keys, func(down KeyDown) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return key != "" && (key == down.Code || strings.EqualFold(key, down.Key)) })
	})
}

// Button reports whether any of the buttons is down on a gamepad.
func (h Held) Button(buttons ...string) bool {
	return slices.ContainsFunc(h.buttons, func(down PadDown) bool { return slices.Contains(buttons, down.Button) })
}

// Stick returns where the "Left" or the "Right" stick is. Of several pads, the one that moved last counts.
func (h Held) Stick(stick string) scene.Vec {
	for _, m := range slices.Backward(h.sticks) {
		if m.Stick == stick {
			return scene.Vec{X: m.X, Y: m.Y}
		}
	}
	return scene.Vec{}
}

// In returns what is held in one tab.
func (h Held) In(tab Origin) Held {
	return Held{
		only(h.keys, func(e KeyDown) bool { return e.Origin == tab }),
		only(h.buttons, func(e PadDown) bool { return e.Origin == tab }),
		only(h.sticks, func(e PadMove) bool { return e.Origin == tab }),
	}
}

// OnPad returns what is held on the gamepads with that number, and no keys.
func (h Held) OnPad(pad int) Held {
	return Held{
		buttons: only(h.buttons, func(e PadDown) bool { return e.Pad == pad }),
		sticks:  only(h.sticks, func(e PadMove) bool { return e.Pad == pad }),
	}
}

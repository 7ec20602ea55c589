package probe

import (
	"reflect"
	"slices"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// Standing is the input whose effect lasts, oldest first: keyboards that are on,
// keys and pointers that are down, gamepads, tabs in lobbies, and the values of controls.
type Standing []any

// subject identifies what a lasting event is about.
type subject struct {
	kind      string
	origin    widgets.Origin
	key, code string
	id        int
}

type effect int

const (
	passes effect = iota
	begins
	replaces
	ends
)

func effectOf(event any) (subject, effect) {
	switch e := event.(type) {
	case widgets.Status:
		if e.Enabled {
			return subject{kind: "keyboard", origin: e.Origin}, begins
		}
		return subject{kind: "keyboard", origin: e.Origin}, ends
	case widgets.KeyDown:
		return subject{kind: "key", origin: e.Origin, key: e.Key, code: e.Code}, begins
	case widgets.KeyUp:
		return subject{kind: "key", origin: e.Origin, key: e.Key, code: e.Code}, ends
	case widgets.PointerDown:
		return subject{kind: "pointer", origin: e.Origin, id: e.ID}, begins
	case widgets.PointerUp:
		return subject{kind: "pointer", origin: e.Origin, id: e.ID}, ends
	case widgets.Presence:
		if e.Here {
			return subject{kind: "lobby", origin: e.Origin}, replaces
		}
		return subject{kind: "lobby", origin: e.Origin}, ends
	case widgets.PadStatus, widgets.PadDown, widgets.PadUp, widgets.PadMove:
		return effectOfPad(event)
	case widgets.PointerMove, widgets.Submit:
		return subject{}, passes
	}
	// Of the other events, only a Change has a value.
	if v := reflect.ValueOf(event); v.Kind() == reflect.Struct && v.Type().PkgPath() == pretty.WidgetsPath && v.FieldByName("Value").IsValid() {
		return subject{kind: v.Type().Name(), key: v.FieldByName("Label").String()}, replaces
	}
	return subject{}, passes
}

func (s Standing) index(about subject) int {
	return slices.IndexFunc(s, func(event any) bool {
		other, _ := effectOf(event)
		return other == about
	})
}

// Add takes an input event into account, in place.
func (s *Standing) Add(event any) {
	about, does := effectOf(event)
	if does == ends || does == replaces {
		if i := s.index(about); i >= 0 {
			*s = slices.Delete(*s, i, i+1)
		}
	}
	if does == begins || does == replaces {
		*s = append(*s, event)
	}
}

// Toward returns the events that lead from s to now, in an order in which sources
// could have emitted them.
func (s Standing) Toward(now Standing) (events []any) {
	missing := slices.Clone(now)
	for _, event := range slices.Backward(s) {
		about, does := effectOf(event)
		if i := slices.Index(missing, event); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if end := endOf(event); end != nil && (does == begins || now.index(about) < 0) {
			events = append(events, end)
		}
	}
	return append(events, missing...)
}

func endOf(event any) any {
	switch e := event.(type) {
	case widgets.Status:
		return widgets.Status{Origin: e.Origin}
	case widgets.KeyDown:
		return widgets.KeyUp(e)
	case widgets.PointerDown:
		return widgets.PointerUp{Origin: e.Origin, ID: e.ID, Device: e.Device, X: e.X, Y: e.Y, World: e.World, Button: e.Button, Canceled: true}
	case widgets.Presence:
		e.Here = false
		return e
	default:
		return endOfPad(event)
	}
}

package probe

import "github.com/gamebook/gamebook/widgets"

func effectOfPad(event any) (subject, effect) {
	switch e := event.(type) {
	case widgets.PadStatus:
		if e.Connected {
			return subject{kind: "pad", origin: e.Origin, id: e.Pad}, begins
		}
		return subject{kind: "pad", origin: e.Origin, id: e.Pad}, ends
	case widgets.PadDown:
		return subject{kind: "button", origin: e.Origin, id: e.Pad, key: e.Button}, begins
	case widgets.PadUp:
		return subject{kind: "button", origin: e.Origin, id: e.Pad, key: e.Button}, ends
	case widgets.PadMove:
		if e.X != 0 || e.Y != 0 {
			return subject{kind: "stick", origin: e.Origin, id: e.Pad, key: e.Stick}, replaces
		}
		return subject{kind: "stick", origin: e.Origin, id: e.Pad, key: e.Stick}, ends
	default:
		return subject{}, passes
	}
}

func endOfPad(event any) any {
	switch e := event.(type) {
	case widgets.PadStatus:
		return widgets.PadStatus{Origin: e.Origin, Pad: e.Pad}
	case widgets.PadDown:
		return widgets.PadUp(e)
	case widgets.PadMove:
		return widgets.PadMove{Origin: e.Origin, Pad: e.Pad, Stick: e.Stick}
	default:
		return nil
	}
}

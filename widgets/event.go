package widgets

import "time"

// An Event is something that happened, such as a [Tick] or a [KeyDown]. It is
// always plain data, so it can be compared, copied and recorded. Events may
// gain fields, and sources may emit new kinds, so ignore those you do not know.
type Event = any

// An Origin names one browser tab. A reload keeps it, and a duplicated tab gets
// its own.
type Origin string

// A Tick is emitted by an [Interval].
type Tick struct {
	N     int           // how many ticks of the interval this subscriber has had before
	Every time.Duration // the interval's period
}

// A Status says that a tab has turned a [Keyboard] on or off.
type Status struct {
	Origin  Origin
	Enabled bool
}

// A KeyDown says that a key was pressed. Holding the key emits no more.
type KeyDown struct {
	Origin Origin
	// Key is what the key means, such as "w", " " or "ArrowUp", and Code is where
	// it lies, such as "KeyW" or "Space", as in the browser's KeyboardEvent.
	Key, Code string
}

// A KeyUp says that a key was released. Its fields are those of its [KeyDown],
// even if Shift has changed in between.
type KeyUp struct {
	Origin    Origin
	Key, Code string
}

// OriginOf returns the tab that e came from, or "" if it came from none, like a
// [Tick].
func OriginOf(e Event) Origin {
	switch e := e.(type) {
	case Status:
		return e.Origin
	case KeyDown:
		return e.Origin
	case KeyUp:
		return e.Origin
	default:
		return ""
	}
}

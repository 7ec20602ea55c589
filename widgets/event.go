package widgets

import (
	"time"

	"github.com/gamebook/gamebook/scene"
)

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

// A Blur says that the person in a tab has turned to something else: a [Keyboard]
// that is on has lost focus, or the page has, after a press on a [Pointer]'s
// picture. It may come more than once. A game can pause on it.
type Blur struct{ Origin Origin }

// A Click says that a [Button] was pressed, or a shape within a scene.Clickable
// under a [Pointer]. A guest can send any label, so ignore those you do not know.
type Click struct {
	Origin Origin
	Label  string
}

// A Change says that a tab has given a control a new value. T is int or float64
// for a [Slider], bool for a [Checkbox], and string for a [Select] or a [TextInput].
type Change[T any] struct {
	Origin Origin
	Label  string
	Value  T
}

func (c Change[T]) origin() Origin { return c.Origin }

// A Submit says that Enter was pressed in a [TextInput].
type Submit struct {
	Origin       Origin
	Label, Value string
}

// A PointerDown says that a finger, a pen or a mouse button went down on a
// picture.
type PointerDown struct {
	Origin Origin
	// ID tells apart the pointers of one tab that are down at the same time.
	ID     int
	Device string  // "mouse", "pen" or "touch"
	X, Y   float64 // in the scene's units or the image's pixels, whatever its size on the page
	Button int     // 0 for the main button and a finger, 1 for the middle, 2 for the secondary
	Label  string  // of the scene.Clickable that it went down on, if any
	// World is X, Y in the world of the scene's last scene.Camera, as the tab saw it. With no camera it is zero.
	World scene.Vec
}

// A PointerMove says where a pointer is now. One that is down may be outside the
// picture.
type PointerMove struct {
	Origin  Origin
	ID      int
	Device  string
	X, Y    float64
	Pressed bool // it is down, and not hovering
	World   scene.Vec
}

// A PointerUp ends the [PointerDown] with the same Origin and ID.
type PointerUp struct {
	Origin   Origin
	ID       int
	Device   string
	X, Y     float64
	Button   int
	Canceled bool // the browser took the pointer or the tab has gone, so this is no click
	World    scene.Vec
}

// A Swipe says that a pointer that is down has moved quickly in one direction.
// It comes at most once between a down and its up.
type Swipe struct {
	Origin Origin
	ID     int
	DX, DY int // one is 0, and the other 1 for right or down, or -1
}

// A Presence is the new state of a tab in a [Lobby].
type Presence struct {
	Origin Origin
	// Name is what the person typed, cut to one line of 16 characters, and may be
	// empty. Escape it before it goes into [HTML] or [Markdown].
	Name string
	// Here is false once the tab has closed, is reloading or has lost its
	// connection. The other fields then stay as they were.
	Here bool
	// Joined says that the person wants to play, and not only to watch. A reload
	// keeps it.
	Joined bool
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
	case PointerDown:
		return e.Origin
	case PointerMove:
		return e.Origin
	case PointerUp:
		return e.Origin
	case Swipe:
		return e.Origin
	case Presence:
		return e.Origin
	case Blur:
		return e.Origin
	case Click:
		return e.Origin
	case Submit:
		return e.Origin
	case interface{ origin() Origin }:
		return e.origin()
	default:
		return ""
	}
}

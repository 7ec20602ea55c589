// Package rewind records an actor, and takes it back and forth in time. It keeps
// a copy of the state after every message, so going back runs none of the game's
// code.
package rewind

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// longestLull is how long a wait for the next message lasts when it is shown.
const longestLull = time.Second

// A world is the user's values. They are copied together, since a timer's message
// may point into the state.
type world struct {
	state  any // nil if it could not be kept
	timers []mailbox.Timer
}

// A revision counts the changes to code, types and knobs.
type revision struct{ code, types, knobs uint64 }

// A backdrop is the part of a snapshot that seldom changes. It is never modified.
type backdrop struct {
	feeds     []mailbox.Feed
	standing  probe.Standing
	generator rand.PCG
	lastTimer uint64
	stopped   bool
	revision  revision
	fault     error // why the snapshot has no state
}

// A snapshot is all that an actor is at one moment.
type snapshot struct {
	world
	*backdrop
	ticks []mailbox.Ticks
}

// An entry is a message and what it led to. The first of a history has no message.
type entry struct {
	snapshot
	message any
	// at is when it came, by a clock that pauses with the game. shown is when it
	// comes in a film, where ticks keep their pace and lulls are short.
	at, shown       time.Duration
	bytes           int
	isInput, isTick bool
	rare            *rare
	oneTicks        [1]mailbox.Ticks // saves most entries an allocation
}

// rare is what most entries lack.
type rare struct {
	timer   uint64          // that delivered the message
	set     []mailbox.Timer // while it was handled; without their messages
	answers []scope.Answer
	fault   error     // why the message could not be kept
	edit    *snapshot // after calls that came before the next message
}

// entryBytes allows for a small message, and for the list of entries to have grown.
const entryBytes = int(unsafe.Sizeof(entry{})) + 48

func (e *entry) details() rare {
	if e.rare == nil {
		return rare{}
	}
	return *e.rare
}

func (e *entry) amend() *rare {
	if e.rare == nil {
		e.rare = &rare{}
		e.bytes += int(unsafe.Sizeof(rare{}))
	}
	return e.rare
}

// latest returns the state just before the next message.
func (e *entry) latest() *snapshot {
	if edit := e.details().edit; edit != nil {
		return edit
	}
	return &e.snapshot
}

// pace sets e.shown, given the entries before it.
func (e *entry) pace(before []*entry) {
	last := before[len(before)-1]
	e.shown = last.shown + min(e.at-last.at, longestLull)
	tick, ok := e.message.(widgets.Tick)
	if !ok {
		return
	}
	// Ticks that were sent, as by a test's clock, come at any time.
	const lookBack = 64
	for i := len(before) - 1; i >= max(0, len(before)-lookBack); i-- {
		if earlier, ok := before[i].message.(widgets.Tick); ok && earlier.Every == tick.Every || i == 0 && !e.isTick {
			if !e.isTick {
				e.shown = last.shown
			}
			e.shown = max(e.shown, before[i].shown+tick.Every)
			return
		}
	}
}

// newCopier leaves alone the actor's own random numbers, and the variables of knobs.
func newCopier(env *probe.Env) *clone.Copier {
	return &clone.Copier{Keep: func(target unsafe.Pointer, via reflect.Type) bool {
		return target == unsafe.Pointer(env.Random) ||
			via.Kind() == reflect.Pointer && via.Elem().Kind() <= reflect.Float64 && knobs.Holds(target)
	}}
}

// renamed puts the names that the user knows in an error about a world.
func renamed(err error, state any) error {
	if field, ok := errors.AsType[*codec.FieldError](err); ok {
		if rest, ok := strings.CutPrefix(field.Path, ".state"); ok {
			t := reflect.TypeOf(state)
			if t.Kind() == reflect.Pointer {
				t = t.Elem()
			}
			field.Path = t.Name() + rest
		}
	}
	return err
}

// describe names the nth message.
func describe(n int, e *entry) string {
	if timer := e.details().timer; timer != 0 {
		return fmt.Sprintf("message %d, from timer %d", n, timer)
	}
	return fmt.Sprintf("message %d, %s", n, pretty.Cut(strings.Join(strings.Fields(pretty.Value(e.message)), " "), 100))
}

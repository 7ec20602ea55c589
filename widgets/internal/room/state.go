package room

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/codec/graph"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

const maxStateBytes = 4 << 20

// A savedActor is part of the format, as are the names in it. Times count from the moment of saving.
type savedActor struct {
	state     actor.Handler
	random    rand.PCG
	ticks     []savedTicks
	timers    []savedTimer
	lastTimer uint64
	standing  []any // the input whose effect lasts, such as keys that are down
	stopped   bool
}

type savedTicks struct {
	every, due time.Duration
	n          int
}

type savedTimer struct {
	id         uint64
	delay, due time.Duration
	message    any
}

// A coder serves all actors with one type of state, as it takes more memory than most of them.
type coder struct {
	sync.Mutex
	codec  *graph.Codec
	copier clone.Copier
}

var coders sync.Map // by the state's type

// lockCoder returns the coder for an actor, which the caller must unlock.
func lockCoder(state actor.Handler, env *probe.Env) *coder {
	known, ok := coders.Load(reflect.TypeOf(state))
	if !ok {
		known, _ = coders.LoadOrStore(reflect.TypeOf(state), &coder{})
	}
	c := known.(*coder)
	c.Lock()
	if c.codec == nil {
		c.codec = graph.NewCodec(state, env.Random)
		c.codec.Linked = linkedTypes
	}
	c.codec.SetRandom(env.Random)
	c.copier.Keep = func(target unsafe.Pointer, _ reflect.Type) bool { return target == unsafe.Pointer(env.Random) }
	return c
}

func partsOf(a *probe.Actor) (*actor.Handler, *probe.Env, *mailbox.Mailbox) {
	return a.Handler.(*actor.Handler), probe.EnvOf(a.Context.(*actor.Context)), a.Service.Box
}

// encode returns an actor's line. Call it in the actor's turn.
func encode(a *probe.Actor) ([]byte, error) {
	state, env, box := partsOf(a)
	var schedule mailbox.Schedule
	box.ReadSchedule(box.Now(), &schedule)
	saved := savedActor{state: *state, random: env.Generator, lastTimer: schedule.LastTimer, standing: a.Standing, stopped: mailbox.IsClosed(box.Closed())}
	for _, t := range schedule.Ticks {
		saved.ticks = append(saved.ticks, savedTicks{t.Every, t.Due, t.N})
	}
	for _, t := range schedule.Timers {
		saved.timers = append(saved.timers, savedTimer{t.ID, t.Delay, t.Due, t.Message})
	}
	c := lockCoder(*state, env)
	defer c.Unlock()
	// Copying finds what cannot be saved, such as a channel.
	if _, err := c.copier.Detach(&saved); err != nil {
		return nil, named(err, *state)
	}
	tree, err := c.codec.Encode(&saved)
	if err != nil {
		return nil, named(err, *state)
	}
	line, err := codec.Format(tree, "")
	if len(line) > maxStateBytes {
		return nil, fmt.Errorf("a %s takes %d bytes, which is past the limit of %d MiB", pretty.Type(reflect.TypeOf(*state)), len(line), maxStateBytes>>20)
	}
	return line, err
}

// restore gives an actor what a line holds, or else changes nothing. Call it in the actor's turn.
func restore(a *probe.Actor, line []byte) error {
	tree, err := codec.Parse(line)
	if tree == nil || err != nil {
		return err
	}
	state, env, box := partsOf(a)
	saved, err := decode(tree, *state, env)
	if err != nil {
		return named(err, *state)
	}
	*state, env.Generator, a.Standing = saved.state, saved.random, saved.standing

	isInterval := func(f mailbox.Feed) bool { _, ok := f.(interface{ Period() time.Duration }); return ok }
	schedule := mailbox.Schedule{Feeds: slices.DeleteFunc(box.Feeds(), isInterval), LastTimer: saved.lastTimer}
	for _, t := range saved.ticks {
		schedule.Feeds = append(schedule.Feeds, mailbox.FeedOf(widgets.Interval(t.every)))
		schedule.Ticks = append(schedule.Ticks, mailbox.Ticks{Every: t.every, Due: t.due, N: t.n})
	}
	for _, t := range saved.timers {
		schedule.Timers = append(schedule.Timers, mailbox.Timer{ID: t.id, Delay: t.delay, Due: t.due, Message: t.message})
	}
	box.Pause()
	// The game first hears that its tabs have gone, so that no key sticks.
	box.Resume(box.Now(), schedule, func(missed []any) []any { return append(a.Standing.Toward(nil), missed...) })
	if saved.stopped {
		box.Close()
	}
	return nil
}

// decode takes from the state what the tree lacks: handles, and new fields. The state keeps its address.
func decode(tree any, state actor.Handler, env *probe.Env) (saved savedActor, err error) {
	c := lockCoder(state, env)
	defer c.Unlock()
	c.codec.Learn(state)
	saved.state = state
	if err := c.codec.Decode(tree, &saved); err != nil {
		return saved, err
	}
	bridge.Current().Upgrade(&saved)
	if reflect.TypeOf(saved.state) != reflect.TypeOf(state) {
		return saved, fmt.Errorf("the saved state is not a %s", pretty.Type(reflect.TypeOf(state)))
	}
	_, err = c.copier.DetachInto(&saved, saved.state, state)
	return saved, err
}

// named has an error about a field begin with the state's type, and drops advice that is for recordings.
func named(err error, state actor.Handler) error {
	field, ok := errors.AsType[*codec.FieldError](err)
	if !ok {
		return err
	}
	if rest, isInState := strings.CutPrefix(field.Path, ".state"); isInState {
		field.Path = "." + strings.TrimPrefix(pretty.Type(reflect.TypeOf(state)), "*") + rest
	}
	if problem, _, hasAdvice := strings.Cut(field.Problem, "; pass "); hasAdvice {
		field.Problem = problem + ", which this game does not have"
	}
	return field
}

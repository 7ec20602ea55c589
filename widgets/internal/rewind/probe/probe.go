// Package probe is what package actor lets a timeline see of an actor.
package probe

import (
	"math/rand/v2"
	"time"

	"github.com/gamebook/gamebook/internal/opaque"

	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// An Actor is the inside of an actor.Actor. All but Service belongs to its turns.
type Actor struct {
	Service  *loop.Loop
	Handler  any // an *actor.Handler
	Context  any // an *actor.Context
	Standing Standing
	Observer Observer // may be nil
}

// A Ref leads from a public type that embeds it to an Actor, without giving it any
// exported method.
type Ref struct {
	_ opaque.Mark
	a *Actor
}

// RefTo returns the Ref of a.
func RefTo(a *Actor) Ref { return Ref{a: a} }

func (r Ref) inside() *Actor { return r.a }

// Of returns the Actor behind a value that embeds a Ref, which is nil for a zero one.
func Of(holder interface{ inside() *Actor }) *Actor { return holder.inside() }

// An Observer is told, in an actor's turns, what happens to it.
type Observer interface {
	Handling(item *mailbox.Item)
	Handled()
	// Called comes after a function that may have changed the state.
	Called()
	Redefined()
	// Refresh reports whether the view must be drawn again, now that a variable or
	// the audience has changed.
	Refresh() bool
	// Overlay may add to pictures that are about to be shown, in copies of them.
	Overlay(shared []tree.Picture, own map[string]tree.Picture) ([]tree.Picture, map[string]tree.Picture)
	// Roots is called between turns, when types have changed.
	Roots(move func(pointer any))
	// Ended is called after the last turn.
	Ended()
}

// A World is where the requests of an actor.Context go: a mailbox, or a stand-in.
type World interface {
	After(d time.Duration, message any) (timer uint64, ok bool)
	Cancel(timer uint64)
	Subscribe(feeds ...mailbox.Feed)
	Unsubscribe(feed mailbox.Feed)
	Close()
}

// An Env is the content of an actor.Context.
type Env struct {
	World     World
	Generator rand.PCG
	Random    *rand.Rand // draws from Generator
}

// A Slot holds an Env for a public type that embeds it, without giving that any
// exported field.
type Slot struct {
	_   opaque.Mark
	env Env
}

func (s *Slot) slot() *Env { return &s.env }

// EnvOf returns the Env in a value that embeds a Slot.
func EnvOf(holder interface{ slot() *Env }) *Env {
	env := holder.slot()
	if env.Random == nil {
		env.Random = rand.New(&env.Generator)
	}
	return env
}

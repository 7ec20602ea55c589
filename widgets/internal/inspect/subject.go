// Package inspect shows an actor's state as a tree that folds, and edits its numbers.
package inspect

import (
	"slices"
	"weak"

	"github.com/gamebook/gamebook/internal/opaque"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
)

// A Subject is an actor, as inspectors see it. All but Box and Call belongs to its turns.
type Subject struct {
	Box    *mailbox.Mailbox
	Call   func(func() error) error // runs a function in a turn
	State  func() any
	Edited func()

	inspectors []weak.Pointer[Inspector]
}

// Drawn tells the inspectors that the state may have changed.
func (s *Subject) Drawn() {
	s.inspectors = slices.DeleteFunc(s.inspectors, func(pointer weak.Pointer[Inspector]) bool {
		i := pointer.Value()
		if i != nil {
			i.follow()
		}
		return i == nil
	})
}

// A Ref leads from a public type that embeds it to a Subject, without giving it any exported method.
type Ref struct {
	_ opaque.Mark
	s *Subject
}

// RefTo returns the Ref of s.
func RefTo(s *Subject) Ref { return Ref{s: s} }

func (r Ref) subject() *Subject { return r.s }

// An Actor is a value that embeds a Ref.
type Actor interface{ subject() *Subject }

// Of returns the Subject behind a, which is nil for a zero one.
func Of(a Actor) *Subject { return a.subject() }

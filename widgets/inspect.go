package widgets

import (
	"errors"
	"reflect"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/inspect"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// An Inspector displays as an actor's state. Make one with [Inspect].
type Inspector struct{ widget }

// Inspect returns a tree of the state of game, which is an *actor.Actor. It folds, and
// follows the game and its timeline. A number that is typed into it changes the state as
// actor.Do would. Whoever is shown it can read and change everything, guests included.
func Inspect(game inspect.Actor) *Inspector {
	if v := reflect.ValueOf(game); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() || inspect.Of(game) == nil {
		panic(errors.New("widgets: Inspect needs an actor made by Start, got nil or a zero value"))
	}
	subject := inspect.Of(game)
	inspector, attach := inspect.New(subject)
	scope.Effect(func() {
		// Waiting gives a still form its rows. An actor cannot wait for itself.
		if subject.Call(func() error { attach(); return nil }) != nil {
			subject.Box.Post(mailbox.NewTask(attach))
		}
	})
	return &Inspector{tree.RefTo(inspector.Widget)}
}

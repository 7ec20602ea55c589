package actor

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// ErrStopped is the error of a [Call] or [Do] whose actor has stopped.
var ErrStopped = loop.ErrStopped

// Call runs f on the actor's state, after the messages already sent, redraws the
// view and returns f's result. An actor that is paused after panics runs f ahead
// of the messages that it is keeping. The result should share no memory that the
// actor goes on changing.
//
// Call fails if the state is not an H, if f panics, if the actor stops, if the
// caller's [widgets.Context] is done, or if it would wait for ever because an
// actor is calling itself, directly or through other actors.
func Call[H Handler, R any](a *Actor, f func(H) R) (R, error) {
	var result, zero R
	if f == nil {
		return zero, errNoFunction
	}
	return scope.Ask("actor.Call", func() (R, error) {
		err := a.call(func(handler Handler) error {
			h, ok := handler.(H)
			if !ok {
				return mismatch(reflect.TypeFor[H](), reflect.TypeOf(handler))
			}
			result = f(h)
			return nil
		})
		if err != nil {
			return zero, err // f may still be running, so result must not be read
		}
		return result, nil
	}, func() (R, error) {
		return zero, errors.New("actor: a replay makes no calls, and this one was not recorded")
	})
}

var errNoFunction = errors.New("actor: a call needs a function, got nil")

// Do is like [Call] for a function with no result.
func Do[H Handler](a *Actor, f func(H)) error {
	if f == nil {
		return errNoFunction
	}
	_, err := Call(a, func(h H) any {
		f(h)
		return nil
	})
	return err
}

func (a *Actor) call(f func(Handler) error) error {
	if a == nil || a.service == nil {
		return errors.New("actor: a call needs an actor made by Start, got nil or a zero value")
	}
	return a.service.Call(func() (err error) {
		a.save(probe.Saver.Changing)
		defer a.tell(probe.Observer.Called)
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("actor: the called function panicked: %s", pretty.Value(value))
			}
		}()
		return f(a.handler)
	})
}

func mismatch(wanted, actual reflect.Type) error {
	want, have := pretty.Type(wanted), pretty.Type(actual)
	if want == have {
		return fmt.Errorf("actor: the function takes another version of %s than the actor has; run the cell that makes the call again", want)
	}
	return fmt.Errorf("actor: the function takes a %s, but the actor's state is a %s", want, have)
}

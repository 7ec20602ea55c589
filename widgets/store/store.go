// Package store keeps values, such as scores and settings, between runs.
//
//	type Scores struct{ best, games int }
//
//	scores, err := store.Load[Scores]("snake")
//
//	err = store.Update("snake", func(s *Scores) {
//		s.best = max(s.best, points)
//		s.games++
//	})
//
// A value is made of numbers, bools, strings, times, and structs, slices, arrays,
// maps and pointers of those. Unexported fields are stored like the others. Its
// JSON form may take up to 4 MiB.
//
// A name is up to 100 bytes of letters, digits, "-", "_" and ".", and starts with
// a letter or digit. Each is a file, NAME.json, in $GAMEBOOK_STORE, or else in
// gamebook/store under $XDG_DATA_HOME or ~/.local/share.
//
// All functions are safe for concurrent use, also by several processes. A write
// happens wholly or not at all. While a timeline replays an actor, that actor's
// writes are left out.
package store

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/codec"
)

// ErrDamaged is in the error of a call that found a file which is not a stored
// value. The call has moved the file aside and done nothing else, so the next one
// finds the name unused.
var ErrDamaged = errors.New("the file is damaged")

// Load returns the value of that name, or the zero T if there is none or Load
// fails. Fields that were not stored are zero, and stored ones that T lacks are
// ignored. A field whose stored value does not fit its type is an error.
func Load[T any](name string) (T, error) {
	var value, zero T
	if err := load(name, reflect.ValueOf(&value).Elem()); err != nil {
		return zero, fmt.Errorf("store: loading %q: %w", name, err)
	}
	return value, nil
}

// Save replaces the whole value of that name. Saving nil resets it.
func Save(name string, value any) error {
	err := rewrite(name, func(any) (any, error) {
		if value == nil {
			return nil, nil
		}
		return new(codec.Encoder).Encode(reflect.ValueOf(value))
	})
	if err != nil {
		return fmt.Errorf("store: saving %q: %w", name, err)
	}
	return nil
}

// Update loads a value, lets change alter it, and saves it, while all other writers
// of that name wait. Stored fields that T lacks are kept, except in an element of
// a slice that change alters. If change panics, nothing is saved.
func Update[T any](name string, change func(*T)) error {
	if change == nil {
		return errors.New("store: Update needs a function, got nil")
	}
	var value T
	if err := update(name, reflect.ValueOf(&value).Elem(), func() { change(&value) }); err != nil {
		return fmt.Errorf("store: updating %q: %w", name, err)
	}
	return nil
}

func load(name string, into reflect.Value) error {
	f, err := fileOf(name)
	if err != nil {
		return err
	}
	stored, err := f.ask(func() (any, error) {
		stored, err := f.read()
		if errors.Is(err, ErrDamaged) {
			// Another process may have moved it aside and written a good one since.
			err = f.locked(func() (err error) {
				stored, err = f.readOrMoveAside()
				return err
			})
		}
		return stored, err
	})
	if err != nil {
		return f.withoutPaths(err)
	}
	return decode(stored, into)
}

func decode(stored any, into reflect.Value) error {
	if err := (codec.Decoder{}).Decode(stored, into); err != nil {
		return fmt.Errorf("%w; change the type back, or replace the value with Save", err)
	}
	return nil
}

func update(name string, value reflect.Value, change func()) error {
	return rewrite(name, func(stored any) (any, error) {
		if err := decode(stored, value); err != nil {
			return nil, err
		}
		change()
		changed, err := new(codec.Encoder).Encode(value)
		return keepUnknown(value.Type(), stored, changed), err
	})
}

// rewrite replaces the stored tree with what change makes of it.
func rewrite(name string, change func(stored any) (any, error)) error {
	f, err := fileOf(name)
	if err != nil {
		return err
	}
	return f.withoutPaths(f.locked(func() error {
		stored, err := f.ask(f.readOrMoveAside)
		if err != nil {
			return err
		}
		changed, err := change(stored)
		if err != nil || reflect.DeepEqual(stored, changed) {
			return err
		}
		scope.Effect(func() { err = f.write(changed) })
		return err
	}))
}

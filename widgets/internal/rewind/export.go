package rewind

import (
	"fmt"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/film"
)

const (
	maxFilmBytes = 16 << 20
	// shortestFrame leaves out states that no screen would show.
	shortestFrame = 10 * time.Millisecond
	// bystander is a tab that no game knows.
	bystander = "bystander"
)

// stretch returns the entries from one number of messages to another.
func (r *Recorder) stretch(from, to int) ([]*entry, error) {
	if from < r.oldest || from > to || to > r.end() {
		return nil, fmt.Errorf("a stretch must run forwards, within %d to %d, got %d to %d", r.oldest, r.end(), from, to)
	}
	return slices.Clone(r.entries[from-r.oldest : to-r.oldest+1]), nil
}

// visit calls f with each entry of a stretch and the next one or nil, in turns that
// are short enough for a live game to go on. A negative from is the oldest entry.
func (r *Recorder) visit(from, to int, f func(n int, e, next *entry) error) error {
	var entries []*entry
	err := r.read(func() (err error) {
		if r.pause == nil {
			r.noteEdit()
		}
		if from < 0 {
			from = r.oldest
		}
		entries, err = r.stretch(from, to)
		return err
	})
	for n := from; err == nil && n <= to; {
		err = r.read(func() (err error) {
			scope.Quietly(func() {
				scope.Replay(nil, func() {
					for start := time.Now(); err == nil && n <= to && time.Since(start) < turnTime; n++ {
						var next *entry
						if n < to {
							next = entries[n-from+1]
						}
						err = f(n, entries[n-from], next)
					}
				})
			})
			return err
		})
	}
	return err
}

// Film returns a stretch as an animated SVG: the states as they were, in today's view.
func (r *Recorder) Film(from, to int) (string, error) {
	var animation film.Animation
	var lastAt, end time.Duration
	frames := 0
	err := r.visit(from, to, func(n int, e, next *entry) (err error) {
		if next != nil && next.shown/shortestFrame == e.shown/shortestFrame {
			return nil
		}
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("the view panicked after %d messages: %s", n, pretty.Value(value))
			}
		}()
		s := e.latest()
		if s.fault != nil {
			return fmt.Errorf("the state after %d messages was not kept: %w", n, s.fault)
		}
		scenes := scenesOf(r.load(s.world, s.revision).state, bystander)
		if len(scenes) == 0 {
			return fmt.Errorf("the view has no scene after %d messages", n)
		}
		if animation.Add(e.shown, scenes[0]); animation.Size() > maxFilmBytes {
			return fmt.Errorf("the animation is past the limit of %d MiB after %d messages; choose a shorter stretch", maxFilmBytes>>20, n)
		}
		end = e.shown + longestLull
		if frames > 0 {
			end = e.shown + max(e.shown-lastAt, shortestFrame)
		}
		lastAt, frames = e.shown, frames+1
		return nil
	})
	if err != nil {
		return "", err
	}
	return animation.SVG(end), nil
}

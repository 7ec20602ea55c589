package loop

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	panicsToPause = 3
	panicWindow   = 5 * time.Second
	maxRemembered = 16
)

// panics is what has gone wrong since code was last redefined.
type panics struct {
	recent []time.Time
	shown  []string
	paused bool
}

// Guard runs the user's code in a turn. A panic is shown, unless the same one
// has been, and too many of them pause the service. where completes "panic in".
func (s *Loop) Guard(where string, f func()) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		if s.panics.isNew(identify(value)) {
			s.host.Panicked(where, value)
		}
		if s.panics.mustPause(time.Now()) {
			s.Box.Hold(true)
			s.drawer.Halt(tree.Paused)
			s.Notice(fmt.Sprintf("The %s is paused after %d panics in %v. It goes on when a cell redefines code.",
				s.kind, panicsToPause, panicWindow))
		}
	}()
	f()
}

// Forgive forgets the panics so far, and ends a pause that they caused. Call it in
// a turn.
func (s *Loop) Forgive() {
	s.panics = panics{}
	s.Box.Hold(false)
	s.drawer.Halt("")
}

// identify tells one panic from another by where it was raised and what it
// says. A runtime error's text is left out, as it may hold a changing index.
// Only the deferred function that recovered may call it.
func identify(value any) string {
	text := ""
	if _, ok := value.(runtime.Error); !ok {
		text = pretty.Value(value)
	}
	var callers [16]uintptr
	const skip = 3 // Callers, identify and the deferred function
	frames := runtime.CallersFrames(callers[:runtime.Callers(skip, callers[:])])
	for {
		frame, more := frames.Next()
		inRuntime := strings.HasPrefix(frame.Function, "runtime.") || strings.HasPrefix(frame.Function, "internal/runtime/")
		if !inRuntime || !more {
			return fmt.Sprintf("%s:%d: %s", frame.File, frame.Line, text)
		}
	}
}

func (p *panics) isNew(description string) bool {
	if slices.Contains(p.shown, description) {
		return false
	}
	p.shown = append(p.shown, description)
	p.shown = p.shown[max(0, len(p.shown)-maxRemembered):]
	return true
}

func (p *panics) mustPause(now time.Time) bool {
	if p.paused {
		return false
	}
	p.recent = slices.DeleteFunc(p.recent, func(t time.Time) bool { return now.Sub(t) > panicWindow })
	p.recent = append(p.recent, now)
	p.paused = len(p.recent) >= panicsToPause
	return p.paused
}

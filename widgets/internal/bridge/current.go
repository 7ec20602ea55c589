package bridge

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/scope"
)

var attached atomic.Pointer[Host]

// Attach makes h the host of the process, until detach is called.
func Attach(h Host) (detach func()) {
	previous := attached.Swap(&h)
	return func() { attached.Store(previous) }
}

// Current returns the attached host, or else [Standalone].
func Current() Host {
	h := attached.Load()
	if h == nil {
		return Standalone{}
	}
	// A bubble of testing/synctest can share no channel with the rest of a notebook.
	if process, ok := (*h).(interface{ InBubble() bool }); ok && process.InBubble() {
		return Standalone{}
	}
	return *h
}

// Standalone is the Host of a plain program or test. It has no cells and no
// tabs. Displays go to stdout as text, and panics and notices to stderr.
type Standalone struct{}

// Context is that of the scope.
func (Standalone) Context() context.Context { return ownScope().Context }

// ownScope leaves out the notebook around a bubble.
func ownScope() scope.Settings {
	if s := scope.Current(); s.Owner == nil || !scope.InBubble() {
		return s.Settings
	}
	return scope.Settings{Context: context.Background(), Life: context.Background()}
}

// Go starts a plain goroutine.
func (Standalone) Go(_ string, run func(context.Context)) { go run(ownScope().Life) }

// Turn calls f at once.
func (Standalone) Turn(_ bool, f func()) { f() }

// Yield does nothing, as nothing holds turns back.
func (Standalone) Yield() {}

// Renew returns the message, as types are never replaced.
func (Standalone) Renew(message any) any { return message }

// Upgrade does nothing, as types are never replaced.
func (Standalone) Upgrade(any) {}

// Track does nothing, as code is never replaced.
func (Standalone) Track(func(func(any)), func()) (untrack func()) { return func() {} }

// Panicked prints the panic and its stack.
func (Standalone) Panicked(where string, value any) {
	fmt.Fprintf(os.Stderr, "panic in %s: %v\n%s", where, value, debug.Stack())
}

// Notice prints the text.
func (Standalone) Notice(text string) { fmt.Fprintln(os.Stderr, text) }

// Display prints the bundle's plain text, which cannot be updated.
func (Standalone) Display(bundle map[string]string, _ bool) (update func(map[string]string)) {
	fmt.Println(bundle["text/plain"])
	return func(map[string]string) {}
}

// Publish does nothing, as there are no tabs.
func (Standalone) Publish([]picture.Picture) {}

// Share does nothing, as there are no tabs.
func (Standalone) Share([]string, func()) (update func([]string)) { return func([]string) {} }

// Markdown returns nothing, as there is no page to show HTML in.
func (Standalone) Markdown(string) string { return "" }

// HasTabs reports false.
func (Standalone) HasTabs() bool { return false }

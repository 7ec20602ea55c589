// Package bridge is the one narrow link between widgets and whatever runs
// them: a notebook's host process, widgetstest, or a plain program.
package bridge

import (
	"context"

	"github.com/gamebook/gamebook/internal/picture"
)

// WidgetMIME is the key of a bundle whose value is the id of a live widget.
// The bundle's other entries are that widget's still form.
const WidgetMIME = "application/vnd.gamebook.widget"

// MetadataKey is the key of a bundle whose value is the display's metadata, as JSON.
const MetadataKey = "metadata"

// Host is what widgets need from whatever runs them. The kernel satisfies it
// without importing this package. "The cell" is the one that owns the calling goroutine. Every
// method is safe for concurrent use.
type Host interface {
	// Context is done when the calling goroutine's work must stop: its cell
	// is run again or deleted or, outside a service, interrupted.
	Context() context.Context

	// Go starts a service, such as an actor or a listener, on a goroutine that
	// belongs to the cell. ctx is done when the cell is run again or deleted,
	// and the host then waits a short while for run to return. An interrupt
	// leaves services running. kind names it in notices: "actor", "listener".
	Go(kind string, run func(ctx context.Context))

	// Turn runs f, a service's handling of one message, at a time when no cell
	// is replacing code or moving values. awaited says that another goroutine,
	// which may be in a turn of its own, is waiting for this one. Turns of
	// different services run concurrently. f may panic or call runtime.Goexit.
	Turn(awaited bool, f func())

	// Yield must be called before waiting for a service. It lets turns go on if
	// the caller's cell, or a pause that waits for the caller's turn, holds them back.
	Yield()

	// Renew returns a message as the current version of its type, which code
	// that has been running for long may not know.
	Renew(message any) any

	// Upgrade gives the variable that pointer points to the current versions of its
	// types, however old it is. Nobody else may be using the data that it reaches.
	// Call it in a turn or a cell.
	Upgrade(pointer any)

	// Track registers the user's values that the calling service holds. After a type has
	// changed, and between its turns, the host calls roots; that passes move a
	// pointer to each variable that may hold such a value, and move rewrites it
	// in place. redefined is called, outside any turn, after a cell has replaced
	// code; it must not block.
	Track(roots func(move func(pointer any)), redefined func()) (untrack func())

	// Panicked shows a recovered panic in the cell, with the user's frames. Call
	// it from the deferred function that recovered, while the stack still
	// stands. where completes "panic in ...".
	Panicked(where string, value any)

	// Notice shows a quiet remark in the cell, apart from its output.
	Notice(text string)

	// Display shows a bundle, which maps MIME types to text (base64 for
	// image/png), in the cell. result marks the value of a last expression.
	// update replaces what was shown; a front end may rebuild its view for that.
	Display(bundle map[string]string, result bool) (update func(bundle map[string]string))

	// Publish sends the newest pictures of some widgets to their views. Like a
	// print, it may block while the front end is busy.
	Publish(pictures []picture.Picture)

	// Share displays a link to a page of the widgets in the cell, and calls ended
	// when the cell is run again or deleted. update puts other widgets on the page.
	Share(widgets []string, ended func()) (update func(widgets []string))

	// Markdown converts Markdown to HTML in which raw HTML stays text, for a still form.
	Markdown(source string) string

	// HasTabs reports whether a browser tab can ever come.
	HasTabs() bool
}

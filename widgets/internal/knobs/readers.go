// Package knobs lets knobs write plain variables that actors, listeners, loops
// over streams and cells read without a lock. A write waits for a moment at
// which none of those readers is running.
package knobs

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
)

// Waits poll, because a channel cannot be shared between synctest's bubbles.
const (
	poll       = 250 * time.Microsecond
	enterPolls = 200  // that a reader waits for the others to let a write in
	flushPolls = 2000 // that a writer waits
	// patience is how long a reader that must stop is still waited for.
	patience = time.Second
)

var (
	mu      sync.Mutex // guards all of the package, and is held during writes
	readers []*Reader
	pending []func()
	batches int // of writes, so far
)

// A Reader is a goroutine that reads variables from Enter to Leave.
type Reader struct {
	ctx      context.Context
	inBubble bool
	leave    func()
	refresh  func()
	stop     func() bool

	isCell  bool
	inside  bool
	excuses int  // it is waiting, and so not reading
	slow    bool // others do not wait for it to leave
}

// NewReader makes the calling goroutine a reader until Close, or until shortly
// after ctx is done. refresh, if not nil, is called when variables have changed;
// it must not block.
func NewReader(ctx context.Context, refresh func()) *Reader {
	r := &Reader{ctx: ctx, inBubble: scope.InBubble(), refresh: refresh}
	r.leave = scope.Assume(r)
	r.stop = context.AfterFunc(ctx, func() { time.AfterFunc(patience, r.remove) })
	mu.Lock()
	defer mu.Unlock()
	readers = append(readers, r)
	return r
}

// Close ends the reader.
func (r *Reader) Close() {
	r.stop()
	r.leave()
	r.remove()
}

func (r *Reader) remove() {
	change(func() { readers = slices.DeleteFunc(readers, func(other *Reader) bool { return other == r }) })
}

// change runs f under the lock, and then the writes that may go ahead.
func change(f func()) {
	mu.Lock()
	defer mu.Unlock()
	f()
	if len(pending) == 0 || slices.ContainsFunc(readers, (*Reader).isReading) {
		return
	}
	for _, write := range pending {
		write()
	}
	pending = nil
	batches++
}

func (r *Reader) isReading() bool { return r.inside && r.excuses == 0 }

// Enter begins a stretch of reading. Readers whose stretches overlap could keep a
// write out for ever, so it first gives the others a moment to end theirs, unless
// one of them may be awaiting this one.
func (r *Reader) Enter(awaited bool) {
	mu.Lock()
	defer mu.Unlock()
	if len(pending) > 0 && !awaited {
		isSlow := func(r *Reader) bool { return r.isReading() && (r.slow || r.isCell) }
		if !await(enterPolls, func() bool { return slices.ContainsFunc(readers, isSlow) }) {
			for _, other := range readers {
				other.slow = true
			}
		}
	}
	r.inside, r.slow = true, false
}

// await lets go of the lock until the pending writes are done or hopeless, and
// reports whether that was in time.
func await(polls int, hopeless func() bool) bool {
	for batch := batches; batch == batches && !hopeless(); polls-- {
		if polls == 0 {
			return false
		}
		mu.Unlock()
		time.Sleep(poll)
		mu.Lock()
	}
	return true
}

// Leave undoes Enter.
func (r *Reader) Leave() { change(func() { r.inside = false }) }

// Idle runs wait, which reads no variables, and lets writes in meanwhile. r may
// be nil.
func (r *Reader) Idle(wait func()) {
	if r != nil {
		change(func() { r.excuses++ })
		defer change(func() { r.excuses-- })
	}
	wait()
}

// Current returns the reader that the calling goroutine is, or nil.
func Current() *Reader { return scope.Role[*Reader]() }

func findReader(matches func(*Reader) bool) *Reader {
	mu.Lock()
	defer mu.Unlock()
	if i := slices.IndexFunc(readers, matches); i >= 0 {
		return readers[i]
	}
	return nil
}

// RunCell runs a cell's own code as a reader. Knobs then show what it has assigned.
func RunCell(run func()) {
	r := NewReader(bridge.Current().Context(), nil)
	defer r.Close()
	change(func() { r.isCell, r.inside = true, true })
	defer change(followCode)
	run()
}

// Flush waits for the pending writes, for about a second at most. Neither the
// caller nor its cell holds them up.
func Flush() {
	mu.Lock()
	batch, isDone := batches, len(pending) == 0
	mu.Unlock()
	if isDone {
		return
	}
	host := bridge.Current()
	ctx := host.Context()
	cell := findReader(func(r *Reader) bool { return r.isCell && r.ctx == ctx })
	cell.Idle(func() {
		Current().Idle(func() {
			mu.Lock()
			defer mu.Unlock()
			if batch == batches {
				host.Yield()
				await(flushPolls, func() bool { return false })
			}
		})
	})
}

func refreshReaders() {
	mine := scope.InBubble()
	for _, r := range readers {
		if r.refresh != nil && r.inBubble == mine {
			r.refresh()
		}
	}
}

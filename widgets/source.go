package widgets

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// A Source emits events to any number of subscribers. Each gets the events of
// all its sources in the order in which they happened. [From] makes one of your own.
type Source interface{ mailbox.Source }

// source is unexported so that the types which embed it export no field.
type source = mailbox.Ref

// Interval returns a source of a [Tick] every d, counted for each subscriber
// from when it subscribes. It does not drift. A subscriber that falls behind
// gets at most three ticks at once and misses the rest, so ticks never crowd out
// input. Intervals of one period are the same source.
//
// Interval panics unless d is positive.
func Interval(d time.Duration) Source {
	if d <= 0 {
		panic(fmt.Errorf("widgets: Interval needs a positive period, got %v", d))
	}
	return plainSource{mailbox.RefTo(period(d))}
}

type plainSource struct{ source }

type period time.Duration

func (p period) Attach(m *mailbox.Mailbox) {
	every := time.Duration(p)
	m.StartTicks(every, func(n int) any { return Tick{N: n, Every: every} })
}

func (p period) Detach(m *mailbox.Mailbox) { m.StopTicks(time.Duration(p)) }

// Period lets a replay know an interval.
func (p period) Period() time.Duration { return time.Duration(p) }

func (period) NeedsTab() bool { return false }

// Stream returns the events of the sources, for a cell that waits for them. Each
// loop over it subscribes when it begins, and ends when it breaks or [Context]
// is done. Where no tab can come, a stream of controls alone ends at once.
func Stream(sources ...Source) iter.Seq[Event] {
	feeds := mailbox.FeedsOf(sources)
	return func(yield func(Event) bool) {
		hasTabs := tree.HasTabs()
		if !slices.ContainsFunc(feeds, func(f mailbox.Feed) bool { return hasTabs || !f.NeedsTab() }) {
			return
		}
		box := mailbox.New()
		defer box.Close()
		box.Subscribe(feeds...)
		host := bridge.Current()
		done := host.Context().Done()
		reader := knobs.Current()
		if reader == nil {
			reader = knobs.NewReader(host.Context(), nil)
			defer reader.Close()
			reader.Enter(true)
		}
		var painter tree.Drawer
		defer painter.Enter()()
		halt := tree.Stopped // unless the loop ends by its own choice
		defer func() { painter.Halt(halt) }()
		for left := len(box.Feeds()); ; {
			host.Yield()
			open := false
			reader.Idle(func() { open = box.Wait(done) })
			if !open {
				return
			}
			item, ok := box.Take()
			if _, isEnd := item.Value.(sourceEnded); isEnd {
				left, ok = left-1, false
			}
			if left == 0 || ok && !yield(item.Value) {
				halt = ""
				return
			}
		}
	}
}

// Listen calls handle with each event of the sources, one at a time and in the
// background, until stop is called or the calling cell is run again or deleted.
// It has subscribed when it returns.
//
// A panic in handle is shown once and the listener goes on. After three in five
// seconds it pauses until a cell redefines code.
//
// stop may be called more than once, and from handle. From elsewhere it waits up
// to a second for a running handle to return.
func Listen(handle func(Event), sources ...Source) (stop func()) {
	if handle == nil {
		panic(errors.New("widgets: Listen needs a function, got nil"))
	}
	stop = func() {}
	scope.Effect(func() {
		listener := loop.New("listener", nil, mailbox.FeedsOf(sources))
		listener.Start(loop.Behavior{Handle: func(item *mailbox.Item) {
			listener.Guard("a listener", func() { handle(item.Value) })
		}})
		stop = listener.Stop
	})
	return stop
}

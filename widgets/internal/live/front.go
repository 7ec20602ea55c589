package live

import (
	"sync/atomic"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
)

var (
	frontEnd atomic.Pointer[func(Picture)]
	fakeTabs atomic.Int64
)

// Attach sends what is shown to show, until detach is called.
func Attach(show func(Picture)) (detach func()) {
	previous := frontEnd.Swap(&show)
	return func() { frontEnd.Store(previous) }
}

// Show displays p in the attached front end, or as plain text without one.
func Show(p Picture) {
	if show := frontEnd.Load(); show != nil {
		(*show)(p)
		return
	}
	bridge.Current().Display(map[string]string{"text/plain": p.Plain()}, false)
}

// CountFakeTabs records that a test has opened (1) or closed (-1) a tab.
func CountFakeTabs(change int64) { fakeTabs.Add(change) }

// HasTabs reports whether input can come, from a browser or from a test.
func HasTabs() bool { return fakeTabs.Load() > 0 || bridge.Current().HasTabs() }

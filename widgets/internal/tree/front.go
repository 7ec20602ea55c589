package tree

import (
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
)

// A FrontEnd puts widgets before people.
type FrontEnd struct {
	Show  func(Picture)
	Share func([]Picture)
	// Publish calls change, and may send the outcome to tabs on the caller's goroutine.
	Publish func(change func())
	// Lead passes on a call of Widget.Lead for a guest.
	Lead func(portal *Widget, origin string, to *Widget)
}

var (
	frontEnd atomic.Pointer[FrontEnd]
	fakeTabs atomic.Int64
)

// Attach makes f the front end, until detach is called.
func Attach(f FrontEnd) (detach func()) {
	previous := frontEnd.Swap(&f)
	return func() { frontEnd.Store(previous) }
}

// Show displays p in the attached front end, or as plain text without one.
func Show(p Picture) {
	scope.Effect(func() {
		if f := frontEnd.Load(); f != nil {
			f.Show(p)
			return
		}
		bridge.Current().Display(map[string]string{"text/plain": p.Plain()}, false)
	})
}

// Share displays a link to the pictures, or says why there is none.
func Share(pictures []Picture) {
	scope.Effect(func() {
		if f := frontEnd.Load(); f != nil && bridge.Current().HasTabs() {
			f.Share(pictures)
			return
		}
		bridge.Current().Notice("Share makes a link only in Jupyter and under gamebook play.")
	})
}

// Publish calls change, which must not block, and saves a goroutine if what it does to widgets is quick to send.
func Publish(change func()) {
	if f := frontEnd.Load(); f != nil {
		f.Publish(change)
	} else {
		change()
	}
}

// FakeOrigin starts the origin of each tab that a test opens.
const FakeOrigin = "test-tab-"

// CountFakeTabs records that a test has opened (1) or closed (-1) a tab.
func CountFakeTabs(change int64) { fakeTabs.Add(change) }

// HasFakeTabs reports whether a test has a tab open.
func HasFakeTabs() bool { return fakeTabs.Load() > 0 }

// HasTabs reports whether input can come, from a browser or from a test.
func HasTabs() bool { return HasFakeTabs() || bridge.Current().HasTabs() }

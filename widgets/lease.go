package widgets

import (
	"sync"
	"time"
)

// A lease ends what a tab holds when the tab has been silent for too long.
type lease struct{ timer *time.Timer }

// renew calls expire under mu after d, unless it is renewed first. A zero d
// never expires. The caller holds mu.
func (l *lease) renew(mu *sync.Mutex, d time.Duration, expire func()) {
	l.stop()
	if d == 0 {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(d, func() {
		mu.Lock()
		defer mu.Unlock()
		if l.timer == timer {
			expire()
		}
	})
	l.timer = timer
}

func (l *lease) stop() {
	if l.timer != nil {
		l.timer.Stop()
		l.timer = nil
	}
}

package widgetstest

import (
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
)

// source is unexported so that Clock exports no field.
type source = mailbox.Ref

// A Clock is a [widgets.Source] that stands in for an interval, and ticks only
// when the test says so. It does not affect an actor's timers; testing/synctest
// does.
type Clock struct {
	source
	t    testing.TB
	hub  *clockHub
	next widgets.Tick
}

type clockHub struct{ mailbox.Hub }

func (*clockHub) NeedsTab() bool { return false }

// NewClock returns a clock whose ticks count from 0 and have the given period.
func NewClock(t testing.TB, every time.Duration) *Clock {
	hub := &clockHub{}
	return &Clock{source: mailbox.RefTo(hub), t: t, hub: hub, next: widgets.Tick{Every: every}}
}

// Advance emits that many ticks without delay, each once the one before has been
// handled. It fails the test if one is not handled in ten seconds.
func (c *Clock) Advance(ticks int) {
	c.t.Helper()
	for range ticks {
		subscribers := c.hub.Subscribers()
		for _, box := range subscribers {
			if full := box.Send(c.next); full != nil {
				c.t.Fatalf("widgetstest: a subscriber is at its limit of %d waiting messages", mailbox.MaxMessages)
			}
		}
		c.next.N++
		settle(c.t, subscribers, defaultTimeout)
	}
}

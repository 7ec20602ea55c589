package mailbox

import (
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/internal/scope"
)

// Waking a thread costs more than a tick of most games. So when many services wait for
// ticks, they wake together, on the next beat. Their ticks stay on their own grids of times.
const (
	maxPunctual = 8
	beat        = time.Second / 60 / 2
)

var (
	firstBeat = time.Now()
	sleepers  atomic.Int64 // services that wait for a tick
)

// Wait returns true once there is an item to take, and false once the mailbox
// or done is closed.
func (m *Mailbox) Wait(done <-chan struct{}) bool {
	for !IsClosed(done) && !m.isClosed() {
		m.mu.Lock()
		next, found := m.next()
		m.mu.Unlock()
		switch {
		case !found:
			m.sleep(nil, done)
		case time.Until(next.stamp.at) <= 0:
			return true
		// Only a service's mailbox closes when it is done, and so ends an alarm's sleep.
		case next.interval != nil && m.Ended != nil && !scope.InBubble():
			m.awaitTick(next.stamp.at, next.interval.every)
		default:
			m.sleep(time.After(time.Until(next.stamp.at)), done)
		}
	}
	return false
}

func (m *Mailbox) sleep(ring <-chan time.Time, done <-chan struct{}) {
	select {
	case <-m.wake:
	case <-ring:
	case <-done:
	case <-m.closed:
	}
}

func (m *Mailbox) awaitTick(at time.Time, every time.Duration) {
	defer sleepers.Add(-1)
	if sleepers.Add(1) > maxPunctual && every >= 2*beat {
		at = firstBeat.Add(at.Sub(firstBeat).Truncate(beat) + beat)
	} else if m.sleepOnAlarm(at) {
		return
	}
	if m.tickTimer == nil {
		m.tickTimer = time.NewTimer(0)
	}
	m.tickTimer.Reset(time.Until(at))
	m.sleep(m.tickTimer.C, nil)
}

// sleepOnAlarm costs less than a timer in an idle process. It reports false if the system has no alarm.
func (m *Mailbox) sleepOnAlarm(until time.Time) bool {
	m.mu.Lock()
	if m.alarm == nil && !m.isClosed() {
		m.alarm = lightio.NewAlarm()
	}
	alarm := m.alarm
	if alarm != nil {
		alarm.Reset()
	}
	m.mu.Unlock()
	if alarm == nil {
		return false
	}
	select {
	case <-m.wake: // The Reset may have undone its Interrupt.
	default:
		alarm.Sleep(until)
	}
	return true
}

package mailbox

import (
	"slices"
	"time"
)

// maxLateTicks is how many ticks a reader that has fallen behind gets at once.
const maxLateTicks = 3

type interval struct {
	every time.Duration
	tick  func(n int) any
	due   time.Time
	n     int
}

// take returns the tick that is due. Later ones stay on the original grid of
// times, so nothing drifts, but those too far in the past are skipped.
func (in *interval) take(now time.Time) any {
	overdue := int64(now.Sub(in.due) / in.every) // ticks behind this one
	skipped := max(0, overdue-(maxLateTicks-1))
	in.due = in.due.Add(in.every * time.Duration(1+skipped))
	in.n++
	return in.tick(in.n - 1)
}

// StartTicks delivers tick(0), tick(1) and so on, one in each period from now.
func (m *Mailbox) StartTicks(every time.Duration, tick func(n int) any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.intervals = append(m.intervals, &interval{every: every, tick: tick, due: m.now().Add(every)})
	m.signal()
}

// StopTicks ends the ticks of that period, late ones included.
func (m *Mailbox) StopTicks(every time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.intervals = slices.DeleteFunc(m.intervals, func(in *interval) bool { return in.every == every })
}

// After delivers the message after d, and returns a number for Cancel that is
// never zero. ok is false if MaxTimers are waiting already.
func (m *Mailbox) After(d time.Duration, message any) (timer uint64, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.timers) >= MaxTimers {
		return 0, false
	}
	m.lastTimer++
	if m.isClosed() {
		return m.lastTimer, true
	}
	item := Item{Value: message, stamp: m.newStamp(m.now().Add(max(d, 0))), timer: m.lastTimer, delay: d}
	i, _ := slices.BinarySearchFunc(m.timers, item, func(a, b Item) int { return a.stamp.compare(b.stamp) })
	m.timers = slices.Insert(m.timers, i, item)
	m.signal()
	return item.timer, true
}

// Cancel removes a timer unless its message has been taken.
func (m *Mailbox) Cancel(timer uint64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.timers = slices.DeleteFunc(m.timers, func(item Item) bool { return item.timer == timer })
}

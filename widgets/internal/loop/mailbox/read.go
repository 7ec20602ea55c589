package mailbox

import (
	"slices"
	"time"
)

// IsDue reports whether there is an item to take.
func (m *Mailbox) IsDue() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	next, found := m.next()
	return found && !next.stamp.at.After(time.Now())
}

// Take removes the next item, if one is due.
func (m *Mailbox) Take() (Item, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	next, found := m.next()
	now := time.Now()
	switch {
	case !found || next.stamp.at.After(now):
		return Item{}, false
	case next.nudge:
		m.nudged = false
		return Item{Kind: Nudge}, true
	case next.interval != nil:
		return Item{Value: next.interval.take(now), stamp: next.stamp, period: next.interval.every}, true
	case next.timer:
		item := m.timers[0]
		m.timers[0] = Item{}
		m.timers = m.timers[1:]
		return item, true
	default:
		return m.remove(next.index), true
	}
}

// A candidate says where the next item comes from, and when it is due.
type candidate struct {
	stamp        stamp
	nudge, timer bool
	interval     *interval
	index        int // in the queue, if it is none of those
}

func (m *Mailbox) next() (first candidate, found bool) {
	if m.nudged {
		return candidate{nudge: true}, true
	}
	if m.held || m.paused {
		redraws := m.paused && m.stale
		if m.queued[Work] == 0 && !redraws {
			return candidate{}, false
		}
		isDue := func(item Item) bool { return item.Kind == Work || item.Kind == Redraw && redraws }
		return candidate{index: slices.IndexFunc(m.queue, isDue)}, true
	}
	consider := func(c candidate) {
		if !found || c.stamp.compare(first.stamp) < 0 {
			first, found = c, true
		}
	}
	if len(m.queue) > 0 {
		consider(candidate{stamp: m.queue[0].stamp})
	}
	if !m.frozenAt.IsZero() {
		return first, found
	}
	if len(m.timers) > 0 {
		consider(candidate{stamp: m.timers[0].stamp, timer: true})
	}
	for _, in := range m.intervals {
		consider(candidate{stamp: stamp{at: in.due}, interval: in})
	}
	return first, found
}

package mailbox

import "time"

// Freeze stops the time of ticks and timers, or lets it go on from where it stood. Other items still come.
func (m *Mailbox) Freeze(isFrozen bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if isFrozen == !m.frozenAt.IsZero() {
		return
	}
	defer m.signal()
	if isFrozen {
		m.frozenAt = time.Now()
		return
	}
	lost := time.Since(m.frozenAt)
	m.frozenAt = time.Time{}
	for _, in := range m.intervals {
		in.due = in.due.Add(lost)
	}
	for i := range m.timers {
		m.timers[i].stamp.at = m.timers[i].stamp.at.Add(lost)
	}
}

// Now returns the time of ticks and timers.
func (m *Mailbox) Now() time.Time {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.now()
}

func (m *Mailbox) now() time.Time {
	if m.frozenAt.IsZero() {
		return time.Now()
	}
	return m.frozenAt
}

// HasTicks reports whether an interval is attached.
func (m *Mailbox) HasTicks() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.intervals) > 0
}

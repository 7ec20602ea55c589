package mailbox

import (
	"slices"
	"time"
)

// A Schedule is what a mailbox is going to deliver of its own accord. Its times
// count from some origin.
type Schedule struct {
	Feeds     []Feed
	Ticks     []Ticks
	Timers    []Timer // soonest first
	LastTimer uint64
}

// Ticks say how far an interval has got.
type Ticks struct {
	Every, Due time.Duration
	N          int
}

// A Timer is a message that waits for its time.
type Timer struct {
	ID         uint64
	Delay, Due time.Duration
	Message    any
}

// At returns when the item came, or was due.
func (item *Item) At() time.Time { return item.stamp.at }

// Timer returns the number of the timer that delivered the item, or zero.
func (item *Item) Timer() uint64 { return item.timer }

// Period returns that of the interval which delivered the item, or zero.
func (item *Item) Period() time.Duration { return item.period }

// ReadSchedule fills s, whose slices it uses again. Only the reader may call it.
func (m *Mailbox) ReadSchedule(origin time.Time, s *Schedule) {
	m.subscribing.Lock()
	s.Feeds = append(s.Feeds[:0], m.feeds...)
	m.subscribing.Unlock()
	m.mu.Lock()
	defer m.mu.Unlock()
	s.Ticks, s.Timers, s.LastTimer = s.Ticks[:0], s.Timers[:0], m.lastTimer
	for _, in := range m.intervals {
		s.Ticks = append(s.Ticks, Ticks{in.every, in.due.Sub(origin), in.n})
	}
	for i := range m.timers {
		item := &m.timers[i]
		s.Timers = append(s.Timers, Timer{item.timer, item.delay, item.stamp.at.Sub(origin), item.Value})
	}
}

// Pause keeps all but tasks, nudges and redraws from the reader, and drops the timers.
func (m *Mailbox) Pause() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.paused, m.timers = true, nil
}

// Resume undoes Pause, and goes on with s. catchUp gets the input that has come
// meanwhile, and returns that which is to come first instead.
func (m *Mailbox) Resume(origin time.Time, s Schedule, catchUp func(missed []any) []any) {
	m.replaceInput(catchUp)
	m.subscribing.Lock()
	unwanted := slices.DeleteFunc(slices.Clone(m.feeds), func(f Feed) bool { return slices.Contains(s.Feeds, f) })
	m.subscribing.Unlock()
	for _, feed := range unwanted {
		m.Unsubscribe(feed)
	}
	m.Subscribe(s.Feeds...)

	m.mu.Lock()
	defer m.mu.Unlock()
	for _, in := range m.intervals {
		if i := slices.IndexFunc(s.Ticks, func(t Ticks) bool { return t.Every == in.every }); i >= 0 {
			in.due, in.n = origin.Add(s.Ticks[i].Due), s.Ticks[i].N
		}
	}
	for _, t := range s.Timers {
		m.timers = append(m.timers, Item{Value: t.Message, stamp: m.newStamp(origin.Add(t.Due)), timer: t.ID, delay: t.Delay})
	}
	m.paused, m.lastTimer = false, s.LastTimer
	m.signal()
}

func (m *Mailbox) replaceInput(replace func(old []any) []any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var old []any
	var queue []Item
	for _, item := range m.queue {
		if item.Kind == Input {
			old = append(old, item.Value)
		}
	}
	for _, event := range replace(old) {
		queue = append(queue, Item{Kind: Input, Value: event}) // whose time has long come
	}
	m.queued[Input] = len(queue)
	m.queue = append(queue, slices.DeleteFunc(m.queue, func(item Item) bool { return item.Kind == Input })...)
}

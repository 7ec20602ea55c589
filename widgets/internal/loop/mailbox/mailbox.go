// Package mailbox merges input, messages, ticks and timers into one bounded
// sequence, in the order of their times, for a single reader. It starts no
// goroutine: ticks and timers are plain state that the reader waits on.
package mailbox

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// The limits of one mailbox.
const (
	MaxInputs   = 4096
	MaxMessages = 65_536
	MaxTimers   = 65_536
)

// A Kind says what an Item is.
type Kind int

// The kinds of Item.
const (
	Message Kind = iota // sent, or from a timer or an interval
	Input               // from a control
	Work                // a Task
	Redraw              // Mailbox.Redraw was called
	Nudge               // Mailbox.Nudge was called
)

// An Item is one thing for the reader to do.
type Item struct {
	Kind  Kind
	Value any
	Task  *Task

	stamp  stamp
	opens  any // what an Input begins, which a later one ends
	amends any // what it changes
	merges any // what it moves
	timer  uint64
	delay  time.Duration // of a timer
	period time.Duration // of a tick
}

// A Task is work for the reader, for which somebody waits.
type Task struct {
	Run  func()        // nil if it only marks a place in the queue
	Done chan struct{} // closed by the reader
}

// NewTask returns a task that is not done.
func NewTask(run func()) *Task { return &Task{Run: run, Done: make(chan struct{})} }

// A stamp orders items by time, and then by when they were made.
type stamp struct {
	at     time.Time
	serial uint64
}

func (s stamp) compare(other stamp) int {
	return cmp.Or(s.at.Compare(other.at), cmp.Compare(s.serial, other.serial))
}

// A Mailbox is safe for concurrent use, but only one goroutine may Wait.
type Mailbox struct {
	// Ended is set if the reader is a service, which carries out Tasks, and is
	// closed when that has ended.
	Ended <-chan struct{}
	// View is set, before any Subscribe, if the reader is an actor.
	View *tree.Widget

	wake      chan struct{}
	closed    chan struct{}
	tickTimer *time.Timer // the reader's own

	subscribing sync.Mutex // taken before a feed's lock, which is taken before mu
	feeds       []Feed

	mu        sync.Mutex
	queue     []Item
	queued    [Nudge]int    // by kind
	room      chan struct{} // closed when a full mailbox has room again
	serial    uint64
	intervals []*interval
	timers    []Item // soonest first
	lastTimer uint64
	held      bool
	paused    bool
	frozenAt  time.Time // zero unless it is frozen
	nudged    bool
	stale     bool           // a Redraw is due
	alarm     *lightio.Alarm // nil until the reader has waited for a tick
}

// New returns an empty mailbox.
func New() *Mailbox {
	return &Mailbox{wake: make(chan struct{}, 1), closed: make(chan struct{})}
}

// Close ends the subscriptions and drops all that was not taken.
func (m *Mailbox) Close() {
	m.subscribing.Lock()
	defer m.subscribing.Unlock()
	if m.isClosed() {
		return
	}
	for _, feed := range m.feeds {
		feed.Detach(m)
	}
	m.feeds = nil
	m.mu.Lock()
	defer m.mu.Unlock()
	close(m.closed)
	if m.alarm != nil {
		m.alarm.Close()
	}
	m.queue, m.queued, m.timers, m.nudged, m.stale = nil, [Nudge]int{}, nil, false, false
}

// Closed is closed by Close.
func (m *Mailbox) Closed() <-chan struct{} { return m.closed }

func (m *Mailbox) isClosed() bool { return IsClosed(m.closed) }

// IsClosed is for a channel on which nothing is sent. It does not wait.
func IsClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

// signal wakes the reader. The caller holds mu.
func (m *Mailbox) signal() {
	if m.alarm != nil {
		m.alarm.Interrupt()
	}
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *Mailbox) newStamp(at time.Time) stamp {
	m.serial++
	return stamp{at, m.serial}
}

func (m *Mailbox) push(item Item) {
	if m.isClosed() {
		return
	}
	item.stamp = m.newStamp(time.Now())
	m.queue = append(m.queue, item)
	m.queued[item.Kind]++
	m.signal()
}

func (m *Mailbox) remove(i int) Item {
	item := m.queue[i]
	if i == 0 {
		m.queue[0] = Item{}
		m.queue = m.queue[1:]
	} else {
		m.queue = slices.Delete(m.queue, i, i+1)
	}
	m.queued[item.Kind]--
	m.stale = m.stale && item.Kind != Redraw
	if m.room != nil && m.queued[Message] < MaxMessages {
		close(m.room)
		m.room = nil
	}
	return item
}

// Send queues a message and returns nil. If the mailbox is full it returns
// instead a channel that is closed when there is room.
func (m *Mailbox) Send(message any) (room <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.queued[Message] < MaxMessages {
		m.push(Item{Kind: Message, Value: message})
		return nil
	}
	if m.room == nil {
		m.room = make(chan struct{})
	}
	return m.room
}

// Post queues a task behind all that is there.
func (m *Mailbox) Post(task *Task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.push(Item{Kind: Work, Task: task})
}

// Withdraw removes a task unless the reader has taken it.
func (m *Mailbox) Withdraw(task *Task) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if i := slices.IndexFunc(m.queue, func(item Item) bool { return item.Task == task }); i >= 0 {
		m.remove(i)
	}
}

// Awaited reports whether somebody is waiting for the reader to get on.
func (m *Mailbox) Awaited() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.queued[Work] > 0 || m.room != nil
}

// Hold keeps everything but tasks and nudges from the reader, or stops doing so.
func (m *Mailbox) Hold(held bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.held = held
	m.signal()
}

// Nudge makes a Nudge the next item. Several are merged into one.
func (m *Mailbox) Nudge() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.nudged = !m.isClosed()
	m.signal()
}

// Redraw says that the reader's audience, or a variable, has changed. Several are merged into one.
func (m *Mailbox) Redraw() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if !m.stale && !m.isClosed() {
		m.stale = true
		m.push(Item{Kind: Redraw})
	}
}

// Visit passes visit a pointer to each waiting message, those of timers too.
func (m *Mailbox) Visit(visit func(pointer any)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, items := range [][]Item{m.queue, m.timers} {
		for i := range items {
			if items[i].Kind == Message {
				visit(&items[i].Value)
			}
		}
	}
}

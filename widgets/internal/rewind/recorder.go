package rewind

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// MaxBytes bounds the memory of a history, and again that of a replay.
const MaxBytes = 64 << 20

// maxBatchedBytes is about how much a batch of entries may hold.
const maxBatchedBytes = 16 << 10

var errClosed = errors.New("timeline: this timeline has ended, since its cell was run again or its actor has a newer one")

// A Recorder is the history of one actor. Its exported methods are safe for
// concurrent use, and its fields belong to the actor's turns.
type Recorder struct {
	loader
	actor   *probe.Actor
	handler *actor.Handler
	context *actor.Context
	env     *probe.Env
	front   Front
	cell    context.Context // the Life of the one that made it

	length    atomic.Int64
	ended     chan struct{} // closed once the actor has had its last turn
	afterward sync.Mutex    // takes the place of turns then
	closed    bool
	unrecord  func()

	entries      []*entry
	oldest       int // the number of entries[0]
	bytes, limit int
	origin       time.Time // of the game's clock
	code         uint64    // as in a revision

	states   *clone.Series
	messages *clone.Copier
	spare    []entry          // allocated a batch at a time
	schedule mailbox.Schedule // a buffer
	inHand   *entry
	touched  bool // a call may have changed the state
	stepping bool // pause after the next message
	fault    error

	pause  *pause // nil while the game is live
	trails trails
}

// Front is told what happens, in the actor's turns.
type Front struct {
	Show  func(Status)
	Ended func()
}

// Attach starts to record an actor, and ends any earlier recording of it. Even if
// it fails, it returns a Recorder, whose methods fail too.
func Attach(a *probe.Actor, front Front) (*Recorder, error) {
	r := &Recorder{actor: a, front: front, cell: scope.Current().Life, ended: make(chan struct{}), limit: MaxBytes, closed: true, trails: trails{on: true}}
	return r, a.Service.Call(func() error {
		if earlier, ok := a.Observer.(*Recorder); ok {
			earlier.close()
		}
		r.handler, r.context = a.Handler.(*actor.Handler), a.Context.(*actor.Context)
		r.env = probe.EnvOf(r.context)
		r.copier, r.states, r.messages = newCopier(r.env), &clone.Series{Copier: *newCopier(r.env)}, newCopier(r.env)
		r.origin, r.closed, a.Observer, r.unrecord = time.Now(), false, r, scope.Assume(scope.Recorder(r.note))
		first := &entry{}
		first.bytes = entryBytes + r.capture(&first.snapshot, nil)
		r.append(first)
		r.tell()
		return nil
	})
}

// Close lets the actor go on without a history. It does not wait for that.
func (r *Recorder) Close() { r.actor.Service.Box.Post(mailbox.NewTask(r.close)) }

func (r *Recorder) close() {
	if !r.closed {
		r.resume()
		r.unrecord()
		r.closed, r.actor.Observer, r.entries, r.spare, r.states, r.copier = true, nil, nil, nil, nil, nil
		r.front.Ended()
	}
}

// Ended implements probe.Observer.
func (r *Recorder) Ended() {
	r.unrecord()
	if r.pause != nil {
		r.pause.resumeMusic()
	}
	r.types++ // Changes of types go unseen from now on.
	close(r.ended)
	r.front.Ended()
}

// do runs f in a turn of the actor.
func (r *Recorder) do(f func() error) (err error) {
	scope.Effect(func() {
		err = r.actor.Service.Call(func() error {
			if r.closed {
				return errClosed
			}
			return f()
		})
	})
	return err
}

// read is like do for an f that changes nothing, and so can run after the actor has stopped.
func (r *Recorder) read(f func() error) error {
	err := r.do(f)
	if !errors.Is(err, loop.ErrStopped) || r.length.Load() == 0 {
		return err
	}
	select {
	case <-r.ended:
	case <-time.After(time.Second):
		return err
	}
	r.afterward.Lock()
	defer r.afterward.Unlock()
	return f()
}

// Len returns the number of messages recorded, once those already sent are handled.
func (r *Recorder) Len() int {
	_ = r.do(func() error { return nil }) // The count so far is the answer then.
	return int(r.length.Load())
}

func (r *Recorder) end() int { return r.oldest + len(r.entries) - 1 }

func (r *Recorder) entry(n int) *entry { return r.entries[n-r.oldest] }

// last returns the entry that the present state comes from.
func (r *Recorder) last() *entry {
	if r.pause != nil {
		return r.pause.replayed[len(r.pause.replayed)-1].entry
	}
	return r.entries[len(r.entries)-1]
}

func (r *Recorder) revision() revision { return revision{r.code, r.types, knobs.Serial()} }

func (r *Recorder) append(e *entry) {
	r.entries = append(r.entries, e)
	for r.bytes += e.bytes; r.bytes > r.limit && len(r.entries) > 1; r.oldest++ {
		r.bytes -= r.entries[0].bytes
		r.entries[0], r.entries = nil, r.entries[1:]
	}
	r.length.Store(int64(r.end()))
}

// present returns the live schedule and input, or their stand-ins.
func (r *Recorder) present() (s *mailbox.Schedule, standing probe.Standing, stopped bool) {
	if p := r.pause; p != nil {
		return &p.Schedule, p.standing, p.stopped
	}
	r.actor.Service.Box.ReadSchedule(r.origin, &r.schedule)
	return &r.schedule, r.actor.Standing, false
}

// capture fills s with the present, sharing what it can with the snapshot before,
// and returns the bytes that this takes.
func (r *Recorder) capture(s, before *snapshot) (bytes int) {
	schedule, standing, stopped := r.present()
	s.ticks = append(s.ticks, schedule.Ticks...)
	bytes, fault := r.copyWorld(&s.world, schedule.Timers)
	now := backdrop{schedule.Feeds, standing, r.env.Generator, schedule.LastTimer, stopped, r.revision(), fault}
	var was backdrop
	if before != nil {
		was = *before.backdrop
	}
	sameFeeds, sameStanding := slices.Equal(now.feeds, was.feeds), slices.Equal(now.standing, was.standing)
	if before != nil && sameFeeds && sameStanding && now.generator == was.generator && now.lastTimer == was.lastTimer &&
		now.stopped == was.stopped && now.revision == was.revision && errors.Is(fault, was.fault) {
		s.backdrop = before.backdrop
		return bytes
	}
	now.feeds = was.feeds
	if !sameFeeds {
		now.feeds = slices.Clone(schedule.Feeds)
	}
	now.standing = was.standing
	if !sameStanding {
		now.standing = slices.Clone(standing)
		bytes += 16*len(standing) + 64
	}
	s.backdrop = new(now)
	return bytes + int(unsafe.Sizeof(now))
}

func (r *Recorder) copyWorld(w *world, timers []mailbox.Timer) (bytes int, fault error) {
	state := any(*r.handler)
	if len(timers) > 0 {
		w.timers = slices.Clip(timers)
	} else {
		w.state, bytes = r.states.Quick(state)
		if w.state != nil {
			return bytes, nil
		}
	}
	w.state = state
	bytes, fault = r.states.Detach(w)
	if fault == nil && bytes > r.limit {
		fault = fmt.Errorf("it takes about %d MiB, and a whole history has %d", bytes>>20, r.limit>>20)
	}
	if fault != nil {
		*w = world{}
		return 0, r.report(renamed(fault, state))
	}
	if len(timers) == 0 {
		r.states.Learn(state, w.state)
	}
	return bytes, nil
}

// report gives one notice, the first time that the state cannot be copied.
func (r *Recorder) report(fault error) error {
	if r.fault == nil {
		r.actor.Service.Notice(fmt.Sprintf("The timeline cannot go back to this state: %v.", fault))
	}
	if r.fault == nil || r.fault.Error() != fault.Error() {
		r.fault = fault
	}
	return r.fault
}

// finish completes an entry whose message has just been handled.
func (r *Recorder) finish(e *entry, before *entry) {
	e.ticks = e.oneTicks[:0]
	e.bytes += entryBytes + r.capture(&e.snapshot, before.latest())
	for _, t := range e.timers {
		if t.ID > before.latest().lastTimer {
			t.Message = nil
			e.amend().set = append(e.amend().set, t)
			e.bytes += int(unsafe.Sizeof(t))
		}
	}
}

// Handling implements probe.Observer.
func (r *Recorder) Handling(item *mailbox.Item) {
	r.noteEdit()
	// An entry keeps its whole batch alive, with the states of those that have gone.
	if last := r.last(); len(r.spare) == 0 || last.bytes > maxBatchedBytes && len(r.spare) > 1 {
		r.spare = make([]entry, max(1, min(16, maxBatchedBytes/last.bytes)))
	}
	e := &r.spare[0]
	r.spare = r.spare[1:]
	e.at, e.isInput, e.isTick = max(item.At().Sub(r.origin), r.last().at), item.Kind == mailbox.Input, item.Period() != 0
	switch _, isPlain := item.Value.(widgets.Tick); {
	case item.Timer() != 0:
		e.amend().timer = item.Timer()
	case isPlain:
		e.message = item.Value
	default:
		var fault error
		e.message = item.Value
		e.bytes, fault = r.messages.Detach(&e.message)
		if fault != nil {
			e.message, e.amend().fault = nil, fault
		}
	}
	r.inHand = e
}

// note keeps an answer from outside with the message in hand.
func (r *Recorder) note(answer scope.Answer) {
	if r.inHand == nil {
		return
	}
	bytes, fault := r.messages.Detach(&answer.Value)
	if fault != nil {
		answer.Value, answer.Err = nil, fmt.Errorf("timeline: the result was not recorded: %w", fault)
	}
	r.inHand.amend().answers = append(r.inHand.amend().answers, answer)
	r.inHand.bytes += bytes + int(unsafe.Sizeof(answer))
}

// Handled implements probe.Observer.
func (r *Recorder) Handled() {
	e := r.inHand
	r.inHand = nil
	isCatchingUp := e.isInput && e.at == r.last().at
	r.finish(e, r.last())
	e.pace(r.entries)
	if r.append(e); r.stepping && !isCatchingUp {
		r.hold()
		r.tell()
	}
}

// Called implements probe.Observer.
func (r *Recorder) Called() { r.touched, r.trails.stale = true, true }

// Redefined implements probe.Observer.
func (r *Recorder) Redefined() {
	r.code++
	r.trails.stale = true
}

// Refresh implements probe.Observer.
func (r *Recorder) Refresh() bool {
	r.trails.stale = true
	return r.pause != nil
}

// Roots implements probe.Observer. What is recorded keeps its types until it is loaded.
func (r *Recorder) Roots(move func(pointer any)) {
	r.types++
	if r.pause != nil {
		for i := range r.pause.Timers {
			move(&r.pause.Timers[i].Message)
		}
	}
}

// noteEdit records what calls have done to the state since the last message, and
// reports whether they did anything.
func (r *Recorder) noteEdit() bool {
	if !r.touched {
		return false
	}
	r.touched = false
	last := r.last()
	schedule, _, _ := r.present()
	before := last.latest()
	was := before.world
	if before.revision.types != r.types {
		was = r.load(was, before.revision)
	}
	if clone.Diff(world{*r.handler, schedule.Timers}, was) == nil && r.env.Generator == before.generator {
		return false
	}
	r.setEdit(last)
	return true
}

// setEdit makes the present the edit of e, which is the last entry.
func (r *Recorder) setEdit(e *entry) {
	edit, was := &snapshot{}, e.bytes
	bytes := r.capture(edit, e.latest())
	if e.details().edit == nil {
		e.bytes += bytes
	} else {
		e.bytes = max(e.bytes, entryBytes+bytes)
	}
	if e.amend().edit = edit; r.pause == nil {
		r.bytes += e.bytes - was
	}
}

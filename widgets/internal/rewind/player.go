package rewind

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// maxNewTimers is how many timers that the recording lacks fire between two of its
// messages. One that sets itself with no delay would never end.
const maxNewTimers = 1000

// A loader turns what was kept into values that may be changed.
type loader struct {
	copier *clone.Copier
	types  uint64 // as in the present revision
}

// load returns a copy of w, which is from that revision, with today's types.
func (l *loader) load(w world, from revision) world {
	_, _ = l.copier.Detach(&w) // It is a copy itself, so it can be copied.
	if from.types == l.types {
		return w
	}
	values := []any{w.state}
	for _, t := range w.timers {
		values = append(values, t.Message)
	}
	bridge.Current().Upgrade(&values)
	for i := range w.timers {
		w.timers[i].Message = values[1+i]
	}
	return world{values[0], w.timers}
}

func (l *loader) loadValue(value any, from revision) any {
	return l.load(world{state: value}, from).state
}

// A player takes a state through recorded messages. It stands in for the mailbox,
// with a clock that those messages move.
type player struct {
	*loader
	mailbox.Schedule
	handler  *actor.Handler
	context  *actor.Context
	standing probe.Standing
	stopped  bool
	isCopy   bool // its state is not the actor's
	now      time.Duration

	// panicked is called by the function that has recovered from a panic of Handle.
	// If it is nil, none recovers.
	panicked func(value any)
	// handled, if not nil, gets an entry for each message, without its snapshot.
	handled func(e *entry)

	recorded rare     // with the message in hand
	revision revision // likewise
}

func (p *player) After(d time.Duration, message any) (uint64, bool) {
	if len(p.Timers) >= mailbox.MaxTimers {
		return 0, false
	}
	p.LastTimer++
	timer := mailbox.Timer{ID: p.LastTimer, Delay: d, Due: p.now + max(d, 0), Message: message}
	// A real timer starts a little after its message came.
	if i := slices.IndexFunc(p.recorded.set, func(t mailbox.Timer) bool { return t.ID == timer.ID && t.Delay == d }); i >= 0 {
		timer.Due = p.recorded.set[i].Due
	}
	i, _ := slices.BinarySearchFunc(p.Timers, timer, func(a, b mailbox.Timer) int {
		return cmp.Or(cmp.Compare(a.Due, b.Due), cmp.Compare(a.ID, b.ID))
	})
	p.Timers = slices.Insert(p.Timers, i, timer)
	return timer.ID, true
}

func (p *player) Cancel(id uint64) {
	p.Timers = slices.DeleteFunc(p.Timers, func(t mailbox.Timer) bool { return t.ID == id })
}

type periodic interface{ Period() time.Duration }

func (p *player) Subscribe(feeds ...mailbox.Feed) {
	for _, feed := range feeds {
		if slices.Contains(p.Feeds, feed) {
			continue
		}
		p.Feeds = append(p.Feeds, feed)
		if interval, ok := feed.(periodic); ok {
			p.Ticks = append(p.Ticks, mailbox.Ticks{Every: interval.Period(), Due: p.now + interval.Period()})
		}
	}
}

func (p *player) Unsubscribe(feed mailbox.Feed) {
	p.Feeds = slices.DeleteFunc(p.Feeds, func(other mailbox.Feed) bool { return other == feed })
	if interval, ok := feed.(periodic); ok {
		p.Ticks = slices.DeleteFunc(p.Ticks, func(t mailbox.Ticks) bool { return t.Every == interval.Period() })
	}
}

func (p *player) Close() { p.stopped = true }

func (p *player) world() world { return world{*p.handler, p.Timers} }

// restore makes the player what s was. The state stays at its address, since
// others may hold that.
func (p *player) restore(s *snapshot) {
	w, old := p.load(s.world, s.revision), any(*p.handler)
	if v := reflect.ValueOf(old); v.Kind() == reflect.Pointer {
		shallow := reflect.New(v.Type().Elem())
		shallow.Elem().Set(v.Elem())
		_, _ = p.copier.DetachInto(&w, w.state, old) // It is a copy.
		old = shallow.Interface()
	}
	*p.handler = w.state.(actor.Handler)
	if !p.isCopy {
		knobs.Follow(func(variable any) any { return clone.Counterpart(variable, old, w.state) })
	}
	p.Schedule = mailbox.Schedule{Feeds: slices.Clone(s.feeds), Ticks: slices.Clone(s.ticks), Timers: w.timers, LastTimer: s.lastTimer}
	p.standing, p.stopped = slices.Clone(s.standing), s.stopped
	probe.EnvOf(p.context).Generator = s.generator
}

// recall is the scope.Memory of the message in hand.
func (p *player) recall(question string) (scope.Answer, bool) {
	i := slices.IndexFunc(p.recorded.answers, func(a scope.Answer) bool { return a.Question == question })
	if i < 0 {
		return scope.Answer{}, false
	}
	answer := p.recorded.answers[i]
	p.recorded.answers = slices.Concat(p.recorded.answers[:i], p.recorded.answers[i+1:])
	answer.Value = p.loadValue(answer.Value, p.revision)
	return answer, true
}

// run calls f, which may step, with the effects of the game's code turned off.
func (p *player) run(f func()) {
	env := probe.EnvOf(p.context)
	defer func(world probe.World) { env.World = world }(env.World)
	env.World = p
	scope.Replay(p.recall, f)
}

// step handles the nth message, e. The timers that fire are those which the code
// of today has set, so a recorded one may be left out, and others come first.
func (p *player) step(n int, e *entry) error {
	details := e.details()
	if details.fault != nil {
		return fmt.Errorf("timeline: message %d cannot be handled again: %w", n, details.fault)
	}
	for i := 0; i < maxNewTimers && len(p.Timers) > 0 && p.Timers[0].Due < e.at; i++ {
		timer := p.Timers[0]
		p.Cancel(timer.ID)
		p.handle(&entry{at: max(timer.Due, p.now), rare: &rare{timer: timer.ID}}, timer.Message)
	}
	again := &entry{message: e.message, at: e.at, isInput: e.isInput, isTick: e.isTick}
	p.recorded, p.revision = details, e.revision
	defer func() { p.recorded = rare{} }()
	if details.timer != 0 || details.answers != nil {
		again.rare = &rare{timer: details.timer}
	}
	for _, answer := range details.answers {
		answer.Value = p.loadValue(answer.Value, e.revision)
		again.rare.answers = append(again.rare.answers, answer)
	}
	if details.timer == 0 {
		if e.revision.types != p.types {
			again.message = p.loadValue(e.message, e.revision)
		}
		p.follow(again)
		p.handle(again, p.loadValue(again.message, revision{types: p.types}))
	} else if i := slices.IndexFunc(p.Timers, func(t mailbox.Timer) bool { return t.ID == details.timer && t.Due <= e.at }); i >= 0 {
		message := p.Timers[i].Message
		p.Cancel(details.timer)
		p.handle(again, message)
	}
	return nil
}

// follow keeps intervals and input where the mailbox had them.
func (p *player) follow(e *entry) {
	if e.isInput {
		p.standing.Add(e.message)
	}
	if tick, ok := e.message.(widgets.Tick); ok && e.isTick {
		if i := slices.IndexFunc(p.Ticks, func(t mailbox.Ticks) bool { return t.Every == tick.Every }); i >= 0 {
			p.Ticks[i].N, p.Ticks[i].Due = tick.N+1, e.at+tick.Every
		}
	}
}

func (p *player) handle(e *entry, message any) {
	if p.stopped {
		return
	}
	p.now = e.at
	p.guard(func() { (*p.handler).Handle(p.context, message) })
	if p.handled != nil {
		p.handled(e)
	}
}

func (p *player) guard(f func()) {
	if p.panicked != nil {
		defer func() {
			if value := recover(); value != nil {
				p.panicked(value)
			}
		}()
	}
	f()
}

// edit does again what calls did after e, and reports whether they did anything.
// If the state has taken another course, only the fields that they changed are set.
func (p *player) edit(e *entry) bool {
	edit := e.details().edit
	if edit == nil || edit.state == nil || e.state == nil {
		return false
	}
	before, after := p.load(e.world, e.revision), p.load(edit.world, edit.revision)
	if env := probe.EnvOf(p.context); clone.Diff(p.world(), before) == nil && env.Generator == e.generator {
		p.restore(edit)
	} else if reflect.TypeOf(after.state).Kind() == reflect.Pointer {
		clone.Patch(*p.handler, before.state, after.state)
	}
	return true
}

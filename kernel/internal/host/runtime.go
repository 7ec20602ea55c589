package host

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// cellRuntime is the cellrt.Runtime, which documents its methods.
type cellRuntime struct{ *Host }

func (r cellRuntime) Poll() {
	t := task.Current()
	t.Check()
	r.frozen.Load().hold(t)
}

func (cellRuntime) Doom() <-chan struct{} { return task.Current().Doomed() }

func (r cellRuntime) Sleep(nanoseconds int64) {
	r.widgets.Idle(func() { r.sleep(time.Duration(nanoseconds)) })
	r.Poll()
}

func (r cellRuntime) sleep(d time.Duration) {
	if d <= noticeTime || scope.InBubble() {
		time.Sleep(d)
		return
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-r.Doom():
	}
}

func (r cellRuntime) Go(f func()) {
	t := task.Current()
	if t != nil {
		t.Count(1)
	}
	go r.runGoStatement(t, f)
}

func (r cellRuntime) runGoStatement(t *task.Task, f func()) {
	if t != nil {
		defer t.Count(-1)
	}
	defer r.showPanic("a goroutine")
	f()
}

func (r cellRuntime) Guard(f func()) func() {
	t := task.Current()
	started, within := r.executionOf(t).expectCallback(), scope.Current()
	return func() {
		started()
		defer r.showPanic("a goroutine")
		within.Enter()
		if t != nil {
			t.Count(1)
			defer t.Count(-1)
		}
		f()
	}
}

func (cellRuntime) Unowned(f func()) {
	defer scope.Current().Enter()
	pprof.SetGoroutineLabels(context.Background())
	f()
}

func (r cellRuntime) Step() { r.executionOf(task.Current()).step() }

func (r cellRuntime) Declare(assign func(), indexes ...int) {
	e := r.executionOf(task.Current())
	e.step()
	declare := func([]*task.Task) {
		assign()
		e.announce(indexes)
	}
	if slices.ContainsFunc(indexes, func(i int) bool { return slices.Contains(e.Reassigned, i) }) {
		r.gate.Pause(false, declare)
	} else {
		declare(nil)
	}
	e.mu.Lock()
	e.declared = append(e.declared, indexes...)
	e.mu.Unlock()
	// Now, since the cell may go on for as long as its game does.
	for _, i := range indexes {
		e.rebind(e.sets[e.Declares[i]])
	}
}

func (r cellRuntime) Release() { r.gate.Release() }

func (r cellRuntime) Result(errors uint64) func(values ...any) {
	return func(values ...any) {
		r.Step()
		var shown []any
		for i, value := range values {
			if value != nil || errors>>i&1 == 0 {
				shown = append(shown, value)
			}
		}
		r.widgets.Result(shown...)
	}
}

func (r cellRuntime) Fail(name, message string) {
	r.executionOf(task.Current()).fail(&protocol.Failure{Name: name, Message: message})
}

func (cellRuntime) Describe(recovered any) string { return describe("panic", recovered) }

// Exit mutes the deferred calls that a real exit would skip.
func (r cellRuntime) Exit(status int) {
	t := task.Current()
	e := r.executionOf(t)
	isWork := t != nil && t.Context == e.work.Context
	if isWork && e.end(exitFailure(status)) {
		t.Muted.Store(true)
		t.End()
	}
	r.show(&protocol.Event{Stderr: fmt.Appendf(nil, "%s\n", describe("exit ends only this goroutine", fmt.Sprintf("status %d", status)))})
	runtime.Goexit()
}

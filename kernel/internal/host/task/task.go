// Package task knows which cell a goroutine works for, and ends goroutines.
//
// Go cannot kill a goroutine. So a task is doomed, which means that each of its
// goroutines ends itself at the next check in generated code.
package task

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

const (
	// unwindTime is how long the deferred calls of a doomed goroutine may take.
	unwindTime = 200 * time.Millisecond
	// Attention slows every loop, so it is up only this long for one doom.
	minAttention, maxAttention = 100 * time.Millisecond, 2 * time.Second
)

// Task is goroutines that work for one cell and end together. It is the Owner of their scopes.
type Task struct {
	*group
	doom   chan struct{}
	doomed atomic.Bool

	mu        sync.Mutex
	unwinding *Task // for the deferred calls of doomed goroutines
}

type group struct {
	// Owner is whatever the caller of New wants to find again.
	Owner any
	// Context tells the goroutines that their work must stop.
	Context context.Context
	// Muted says that what they print is dropped.
	Muted atomic.Bool

	running atomic.Int64
}

// New returns a task with no goroutines.
func New(ctx context.Context, owner any) *Task { return (&group{Owner: owner, Context: ctx}).task() }

func (g *group) task() *Task { return &Task{group: g, doom: make(chan struct{})} }

// Current returns the calling goroutine's task, or nil.
func Current() *Task {
	t, _ := scope.Current().Owner.(*Task)
	return t
}

// Enter makes the calling goroutine, and those that it starts, the task's. name shows in
// profiles, and life is that of the services which they start.
func (t *Task) Enter(name string, life context.Context) {
	scope.Current().With(func(s *scope.Settings) { s.Owner, s.Name, s.Context, s.Life = t, name, t.Context, life }).Enter()
}

// Count adds to the number of goroutines that Running reports.
func (t *Task) Count(delta int) { t.running.Add(int64(delta)) }

// Running reports whether any counted goroutine is left.
func (t *Task) Running() bool { return t.running.Load() > 0 }

// Doomed is closed when the task's goroutines must end. It is nil for a nil task, and in a bubble.
func (t *Task) Doomed() <-chan struct{} {
	if t == nil || scope.InBubble() {
		return nil
	}
	return t.doom
}

// Doom makes each goroutine of the task end at its next check.
func (t *Task) Doom() {
	if t.doomed.Swap(true) {
		return
	}
	close(t.doom)
	cellrt.Attend(1)
	go func() {
		defer cellrt.Attend(-1)
		// Goroutines that libraries started are not counted.
		time.Sleep(minAttention)
		for waited := minAttention; t.Running() && waited < maxAttention; waited += minAttention {
			time.Sleep(minAttention)
		}
	}()
}

// Check ends the calling goroutine if t, its task or nil, is doomed.
func (t *Task) Check() {
	if t != nil && t.doomed.Load() {
		t.End()
	}
}

// End ends the calling goroutine, which recover cannot prevent. Its deferred
// calls get a moment in which their own checks pass.
func (t *Task) End() {
	if scope.InBubble() { // What is made there cannot be shared with goroutines outside.
		scope.Current().With(func(s *scope.Settings) { s.Owner = nil }).Enter()
		runtime.Goexit()
	}
	t.mu.Lock()
	if t.unwinding == nil || t.unwinding.doomed.Load() {
		t.unwinding = t.task()
		time.AfterFunc(unwindTime, t.unwinding.doomIfRunning)
	}
	unwinding := t.unwinding
	t.mu.Unlock()
	scope.Current().With(func(s *scope.Settings) { s.Owner = unwinding }).Enter()
	runtime.Goexit()
}

func (t *Task) doomIfRunning() {
	if t.Running() {
		t.Doom()
	}
}

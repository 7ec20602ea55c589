// Package task knows which cell a goroutine works for, and ends goroutines.
//
// Ownership rides on profiler labels, which a goroutine passes to those that
// it starts. Go cannot kill a goroutine, so a doomed one ends itself at the
// next check in generated code.
package task

import (
	"context"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

const (
	// unwindTime is how long the deferred calls of a doomed goroutine may take.
	unwindTime = 200 * time.Millisecond
	// Attention slows every loop, so it is up only this long for one doom.
	minAttention, maxAttention = 100 * time.Millisecond, 2 * time.Second
)

//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() unsafe.Pointer

// byLabels maps the address of a set of labels to its *Task.
var byLabels sync.Map

// Task is goroutines that work for one cell and end together.
type Task struct {
	*group
	labels context.Context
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
	// Quiet, while above zero, drops what they write to standard output and error.
	Quiet atomic.Int32

	running atomic.Int64
}

// New returns a task with no goroutines. name shows in profiles.
func New(ctx context.Context, name string, owner any) *Task {
	return (&group{Owner: owner, Context: ctx}).task(pprof.WithLabels(context.Background(), pprof.Labels("cell", name)))
}

func (g *group) task(labels context.Context) *Task {
	return &Task{group: g, labels: labels, doom: make(chan struct{})}
}

// Current returns the calling goroutine's task, or nil.
func Current() *Task {
	found, _ := byLabels.Load(currentLabels())
	t, _ := found.(*Task)
	return t
}

// Enter makes the calling goroutine, and those that it starts, the task's.
func (t *Task) Enter() {
	pprof.SetGoroutineLabels(t.labels)
	if Current() == nil {
		byLabels.Store(currentLabels(), t)
	}
}

// Count adds to the number of goroutines that Running reports.
func (t *Task) Count(delta int) { t.running.Add(int64(delta)) }

// Running reports whether any counted goroutine is left.
func (t *Task) Running() bool { return t.running.Load() > 0 }

// Doomed is closed when the task's goroutines must end. It is nil for a nil task.
func (t *Task) Doomed() <-chan struct{} {
	if t == nil {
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
	t.mu.Lock()
	if t.unwinding == nil || t.unwinding.doomed.Load() {
		t.unwinding = t.task(pprof.WithLabels(t.labels, pprof.Labels("state", "ending")))
		time.AfterFunc(unwindTime, t.unwinding.doomIfRunning)
	}
	unwinding := t.unwinding
	t.mu.Unlock()
	unwinding.Enter()
	runtime.Goexit()
}

func (t *Task) doomIfRunning() {
	if t.Running() {
		t.Doom()
	}
}

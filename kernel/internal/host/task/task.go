// Package task knows which cell a goroutine works for, and ends goroutines.
//
// Ownership rides on profiler labels, which a goroutine passes to those that
// it starts. Go cannot kill a goroutine, so a doomed one ends itself at the
// next check in generated code.
package task

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
	"unsafe"
	"weak"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

const (
	labelKey = "cell"
	// unwindTime is how long the deferred calls of a doomed goroutine may take.
	unwindTime = 200 * time.Millisecond
	// Attention slows every loop, so it is up only this long for one doom.
	minAttention, maxAttention = 100 * time.Millisecond, 2 * time.Second
)

//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() unsafe.Pointer

// byLabels maps the address of a set of labels to a weak pointer to its Task.
var byLabels sync.Map

// Task is goroutines that work for one cell and end together.
type Task struct {
	*group
	labels context.Context
	// name is the text of a label. So the task lives as long as any goroutine has its labels.
	name       [32]byte
	relabelled sync.Map
	doom       chan struct{}
	doomed     atomic.Bool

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
	return (&group{Owner: owner, Context: ctx}).task(name)
}

func (g *group) task(name string) *Task {
	t := &Task{group: g, doom: make(chan struct{})}
	length := copy(t.name[:], name+" ") - 1
	t.labels = pprof.WithLabels(context.Background(), pprof.Labels(labelKey, unsafe.String(&t.name[0], length)))
	return t
}

// Current returns the calling goroutine's task, or nil.
func Current() *Task {
	found, _ := byLabels.Load(uintptr(currentLabels()))
	pointer, _ := found.(weak.Pointer[Task])
	return pointer.Value()
}

// Enter makes the calling goroutine, and those that it starts, the task's. t may be nil.
func (t *Task) Enter() {
	if t != nil {
		t.setLabels(t.labels)
	}
}

// Relabel gives the calling goroutine the labels of ctx, and leaves it the task's. t may be nil.
func (t *Task) Relabel(ctx context.Context) {
	if t == nil {
		pprof.SetGoroutineLabels(ctx)
		return
	}
	name, _ := pprof.Label(t.labels, labelKey)
	ctx = pprof.WithLabels(ctx, pprof.Labels(labelKey, name))
	key := ""
	pprof.ForLabels(ctx, func(label, value string) bool {
		key += fmt.Sprintf("%q%q", label, value)
		return true
	})
	// The task keeps each set, so that its address is not used again for another's.
	kept, _ := t.relabelled.LoadOrStore(key, ctx)
	t.setLabels(kept.(context.Context))
}

func (t *Task) setLabels(ctx context.Context) {
	pprof.SetGoroutineLabels(ctx)
	if Current() != t {
		address, pointer := uintptr(currentLabels()), weak.Make(t)
		byLabels.Store(address, pointer)
		runtime.AddCleanup(t, func(address uintptr) { byLabels.CompareAndDelete(address, pointer) }, address)
	}
}

// InBubble reports whether the calling goroutine is in a bubble of testing/synctest,
// whose clock has no monotonic reading. It must wait for no channel from outside.
func InBubble() bool {
	now := time.Now()
	return now == now.Round(0) //nolint:staticcheck // Equal would ignore the reading.
}

// Count adds to the number of goroutines that Running reports.
func (t *Task) Count(delta int) { t.running.Add(int64(delta)) }

// Running reports whether any counted goroutine is left.
func (t *Task) Running() bool { return t.running.Load() > 0 }

// Doomed is closed when the task's goroutines must end. It is nil for a nil task, and in a bubble.
func (t *Task) Doomed() <-chan struct{} {
	if t == nil || InBubble() {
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
	if InBubble() { // What is made there cannot be shared with goroutines outside.
		pprof.SetGoroutineLabels(context.Background())
		runtime.Goexit()
	}
	t.mu.Lock()
	if t.unwinding == nil || t.unwinding.doomed.Load() {
		t.unwinding = t.task("ending")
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

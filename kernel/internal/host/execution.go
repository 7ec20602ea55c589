package host

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/load"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

const (
	// noticeTime is for goroutines to act on their context before they are doomed.
	noticeTime = 50 * time.Millisecond
	// abandonTime is how long a doomed cell is waited for. It covers the
	// deferred calls, and a second doom for those.
	abandonTime = 400 * time.Millisecond
)

// An execution is one run of a cell, and all that it started.
type execution struct {
	*protocol.Run
	host *Host

	life      context.Context // done when the cell is run again or deleted
	endLife   context.CancelFunc
	work      *task.Task // its plain goroutines
	stopWork  context.CancelFunc
	serving   atomic.Int64                // how many services it has
	callbacks atomic.Int64                // that libraries have yet to call
	variables map[string]cellrt.Variable  // of its plugin, by lineage
	sets      map[string][]protocol.Named // its Sets, likewise
	cut       chan struct{}               // closed when it must end early

	mu       sync.Mutex
	over     bool
	failure  *protocol.Failure
	declared []int
	followed []protocol.Followed
	services map[*service]bool
}

func (h *Host) newExecution(run *protocol.Run) *execution {
	e := &execution{Run: run, host: h, cut: make(chan struct{}), services: map[*service]bool{}}
	e.life, e.endLife = context.WithCancel(context.Background())
	work, stopWork := context.WithCancel(e.life)
	e.work, e.stopWork = task.New(work, e), stopWork
	return e
}

func (e *execution) run() {
	h := e.host
	h.replace(e.Cell, e).stop()
	e.prepareProcess()
	if e.Packages != nil {
		if _, err := load.Open(e.Packages); err != nil {
			die(err)
		}
	}
	var lingering []protocol.Lingering
	finishProfile := e.startProfile()
	if e.hasWork() {
		lingering = e.installAndRun()
	} else {
		e.retire()
	}
	finishProfile()
	e.drain()
	h.widgets.CellEnded()

	done := &protocol.Done{Lingering: lingering, Digests: e.digests(), Running: h.services()}
	e.mu.Lock()
	e.over = true
	done.Failure, done.Declared, done.Followed = e.failure, slices.Clone(e.declared), slices.Clone(e.followed)
	e.mu.Unlock()
	// The kernel waits for both, so that it has all that the cell printed.
	if err := h.errors.Encode(&protocol.Event{Done: &protocol.Done{}}); err != nil {
		die(err)
	}
	h.send(&protocol.Event{Cell: e.Cell, Done: done})
}

// installAndRun returns the code of earlier cells that may still run.
func (e *execution) installAndRun() (lingering []protocol.Lingering) {
	h, plugin := e.host, e.open()
	var err error
	h.widgets.Busy(func() { lingering, err = e.install(plugin) })
	if err != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.failure = &protocol.Failure{Name: protocol.Refused, Message: fmt.Sprintf("the types have not changed, and nothing of this cell has run: %v", err)}
		return nil
	}
	lingering = append(lingering, h.lingering()...)
	e.variables, e.sets = map[string]cellrt.Variable{}, map[string][]protocol.Named{}
	for _, v := range plugin.Variables {
		e.variables[v.Lineage] = v
	}
	for _, v := range e.Sets {
		e.sets[v.Lineage] = append(e.sets[v.Lineage], v)
	}
	e.retire()
	defer h.gate.Release()
	if e.HasInput {
		defer h.stdin.serve(func(answer int) { e.drain(); h.send(&protocol.Event{WantsInput: answer}) })()
	}
	defer e.watchForDeadlock()()
	e.await(func() {
		plugin.Run()
		e.rebind(e.Sets)
	})
	return lingering
}

// expectCallback counts a function that a library is to call, until started is called.
func (e *execution) expectCallback() (started func()) {
	e.callbacks.Add(1)
	return sync.OnceFunc(func() { e.callbacks.Add(-1) })
}

func (e *execution) prepareProcess() {
	if e.Dir != "" {
		if err := os.Chdir(e.Dir); err != nil {
			e.host.Notice(err.Error())
		}
	}
	setEnv(e.Env...)
	if e.hasWork() {
		os.Args = append([]string{"gamebook"}, e.Args...)
	}
}

func setEnv(settings ...string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		_ = os.Setenv(name, value) // The kernel has checked the name.
	}
}

func (e *execution) hasWork() bool { return e.Plugin != nil || e.Access != nil }

func (e *execution) open() cellrt.Plugin {
	if e.Access != nil {
		return cellrt.Plugin{Install: func() {}, Run: func() { cellRuntime{e.host}.runAccess(e.Access) }}
	}
	describe, err := load.Open(e.Plugin)
	if err != nil {
		die(err)
	}
	return describe()
}

// await runs the cell's own work until it returns or must end.
func (e *execution) await(work func()) {
	returned := make(chan struct{})
	e.work.Count(1)
	go func() {
		defer close(returned)
		defer e.work.Count(-1)
		isFinished := false
		defer func() {
			if recovered := recover(); recovered != nil {
				e.fail(panicFailure(recovered))
			} else if !isFinished && !e.Program {
				e.fail(&protocol.Failure{Name: "Goexit", Message: "the cell's goroutine was ended before its last statement", Frames: userFrames()})
			}
		}()
		e.work.Enter(e.File, e.life)
		e.step()
		e.host.widgets.Busy(work)
		isFinished = true
	}()
	select {
	case <-returned:
	case <-e.cut:
	}
	if e.isCut() {
		e.stopWork()
		if e.work.Running() {
			time.Sleep(noticeTime)
		}
		e.work.Doom()
		select {
		case <-returned:
		case <-time.After(abandonTime):
			e.work.Muted.Store(true)
		}
	} else if e.Program && e.work.Running() {
		e.work.Muted.Store(true)
		e.work.Doom()
	}
}

func (e *execution) isCut() bool {
	select {
	case <-e.cut:
		return true
	default:
		return false
	}
}

// step keeps a cell that must end from going on to its next statement.
func (e *execution) step() {
	if e.isCut() {
		e.work.End()
	}
}

// fail records the first reason why the cell is an error.
func (e *execution) fail(failure *protocol.Failure) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.failure == nil && !e.isCut() {
		e.failure = failure
	}
}

// end cuts the cell short, and reports whether it was still running. Its
// actors and listeners live on.
func (e *execution) end(failure *protocol.Failure) bool {
	e.fail(failure)
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.over && !e.isCut() {
		close(e.cut)
	}
	return !e.over
}

// replace makes next, which may be nil, the execution of a cell, and returns
// the one before or nil.
func (h *Host) replace(cell string, next *execution) *execution {
	h.mu.Lock()
	defer h.mu.Unlock()
	previous := h.executions[cell]
	delete(h.executions, cell)
	if next != nil {
		h.executions[cell] = next
	}
	return previous
}

// lingering lists the goroutines and services that are running.
func (h *Host) lingering() []protocol.Lingering {
	h.mu.Lock()
	defer h.mu.Unlock()
	var found []protocol.Lingering
	for _, e := range h.executions {
		if e.work.Running() && e.work.Context.Err() == nil {
			found = append(found, protocol.Lingering{File: e.File, Kind: protocol.Goroutine})
		}
		if e.callbacks.Load() > 0 {
			found = append(found, protocol.Lingering{File: e.File, Kind: protocol.Closure})
		}
		for _, s := range e.running() {
			found = append(found, protocol.Lingering{File: e.File, Kind: s.kind})
		}
	}
	return found
}

func exitFailure(status int) *protocol.Failure {
	if status == 0 {
		return nil
	}
	return &protocol.Failure{Name: protocol.Exit, Message: fmt.Sprintf("exit status %d", status), Frames: userFrames()}
}

package host

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/gate"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// stuckTime is how long one message can take without a remark.
const stuckTime = 3 * time.Second

// A service is a running actor or listener.
type service struct {
	kind     string
	task     *task.Task
	ended    chan struct{}
	wasStuck atomic.Bool
}

// Context is done when the calling goroutine's work must stop.
func (h *Host) Context() context.Context {
	return scope.Current().Context
}

// Go starts a service that belongs to the calling goroutine's cell.
func (h *Host) Go(kind string, run func(context.Context)) {
	e := h.executionOf(task.Current())
	life := scope.Current().Life
	if task.Current() == nil {
		life = e.life
	}
	s := &service{kind: kind, task: task.New(life, e), ended: make(chan struct{})}
	e.mu.Lock()
	e.services[s] = true
	e.serving.Add(1)
	e.mu.Unlock()
	s.task.Count(1)
	go func() {
		defer close(s.ended)
		defer s.task.Count(-1)
		defer func() {
			e.mu.Lock()
			defer e.mu.Unlock()
			delete(e.services, s)
			e.serving.Add(-1)
		}()
		defer h.showPanic("the " + kind)
		s.task.Enter(e.File, life)
		run(life)
	}()
}

func (e *execution) running() []*service {
	if e.serving.Load() == 0 {
		return nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Collect(maps.Keys(e.services))
}

// stop ends the services of an execution, which may be nil, and tells its
// plain goroutines.
func (e *execution) stop() {
	if e == nil {
		return
	}
	e.endLife()
	patience, cancel := context.WithTimeout(context.Background(), gate.Patience)
	defer cancel()
	var stuck []*service
	for _, s := range e.running() {
		select {
		case <-s.ended:
		case <-patience.Done():
			if s.task.Running() {
				stuck = append(stuck, s)
			}
		}
	}
	for _, s := range stuck {
		s.task.Muted.Store(true)
		s.task.Doom()
		e.host.send(&protocol.Event{Cell: e.Cell, Notice: fmt.Sprintf("The %s that %s started was stuck in a message, and has been stopped.", s.kind, e.File)})
	}
	for _, s := range stuck {
		select {
		case <-s.ended:
		case <-time.After(noticeTime):
		}
	}
}

// Turn runs f at a time when no cell is replacing code or moving values.
func (h *Host) Turn(awaited bool, f func()) {
	t := task.Current()
	h.gate.Turn(t, awaited, func() { h.watchTurn(t, f) })
	h.catchUp(t)
}

func (h *Host) isService(t *task.Task) bool {
	return t != nil && slices.ContainsFunc(h.executionOf(t).running(), func(s *service) bool { return s.task == t })
}

func (h *Host) countStuck(t *task.Task, change int) {
	if e := h.executionOf(t); e.life.Err() == nil {
		h.send(&protocol.Event{Cell: e.Cell, Stuck: change})
	}
}

// noteStuck tells the cell of a service, once, why it shows no sign of life.
func (h *Host) noteStuck(t *task.Task) {
	e := h.executionOf(t)
	for _, s := range e.running() {
		if s.task == t && e.life.Err() == nil && !s.wasStuck.Swap(true) {
			h.send(&protocol.Event{Cell: e.Cell, Notice: fmt.Sprintf(
				"This cell's %s has spent %v on one message. If it is stuck, run this cell again to replace it.", s.kind, stuckTime)})
		}
	}
}

// Yield lets turns go on that the caller is about to wait for.
func (h *Host) Yield() {
	if t := task.Current(); t != nil && t.Context == h.latest.Load().work.Context {
		h.gate.Release()
	} else {
		h.gate.Yield(t)
	}
}

// InBubble reports whether the calling goroutine is in a bubble of testing/synctest.
func (*Host) InBubble() bool { return scope.InBubble() }

package host

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/migrate"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// settleTime is for plain goroutines to reach a check, where they hold still.
const settleTime = 20 * time.Millisecond

// tracked is a service that holds the user's values.
type tracked struct {
	roots     func(move func(pointer any))
	redefined func()
}

// Track registers a service whose values move when their types change.
func (h *Host) Track(roots func(move func(pointer any)), redefined func()) (untrack func()) {
	t := &tracked{roots, redefined}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tracked[t] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.tracked, t)
	}
}

// Renew gives a message from old code the current version of its type.
func (h *Host) Renew(message any) any { return h.values.Renew(message) }

// install swaps in a plugin's code and moves values to its types, as one step
// for every actor. It returns the closures that it met.
func (h *Host) install(run *protocol.Run, plugin cellrt.Plugin) (closures []protocol.Lingering) {
	typesChanged := h.values.Register(plugin, run.Lineages)
	if !typesChanged && !run.Redefines && !run.Hold {
		plugin.Install()
		return nil
	}
	var services []*tracked
	h.gate.Pause(run.Hold, func(stuck []*task.Task) {
		h.mu.Lock()
		services = slices.Collect(maps.Keys(h.tracked))
		h.mu.Unlock()
		h.notePassedOver(stuck)
		if typesChanged {
			defer h.freeze(len(stuck) > 0)()
			closures = h.move(run, services)
		}
		plugin.Install()
	})
	if typesChanged || run.Redefines {
		for _, service := range services {
			service.redefined()
		}
	}
	return closures
}

func (h *Host) move(run *protocol.Run, services []*tracked) (closures []protocol.Lingering) {
	var holders []migrate.Holder
	for _, service := range services {
		holders = append(holders, service.roots)
	}
	report := h.values.Move(holders, run.SetAside)
	for _, notice := range report.Notices {
		h.Notice(notice)
	}
	for _, file := range report.ClosureFiles {
		closures = append(closures, protocol.Lingering{File: file, Kind: protocol.Closure})
	}
	return closures
}

func (h *Host) notePassedOver(stuck []*task.Task) {
	for _, t := range stuck {
		e := h.executionOf(t)
		for _, s := range e.running() {
			if s.task == t && e.life.Err() == nil {
				h.Notice(fmt.Sprintf("The %s that %s started is stuck in a message. Run that cell again to replace it.", s.kind, e.File))
			}
		}
	}
}

// freeze holds the goroutines that the gate does not at their next check, so
// that none changes a map while it is being read.
func (h *Host) freeze(turnsRunning bool) (thaw func()) {
	thawed := make(chan struct{})
	h.frozen.Store(&thawed)
	cellrt.Attend(1)
	if turnsRunning || slices.ContainsFunc(h.lingering(), func(l protocol.Lingering) bool { return l.Kind == protocol.Goroutine }) {
		time.Sleep(settleTime)
	}
	return func() {
		cellrt.Attend(-1)
		h.frozen.Store(nil)
		close(thawed)
	}
}

package host

import (
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

const (
	// obstacleTime is how long a change of types waits for a lock or a message, before it is refused.
	obstacleTime = 5 * time.Second
	retryTime    = 5 * time.Millisecond
)

// tracked is something that holds the user's values.
type tracked struct {
	roots     func(move func(pointer any))
	redefined func()
	owner     *task.Task
	// isBehind says that it has missed a change of types, during a message that has not yet ended.
	isBehind atomic.Bool
}

// Track registers values of the calling service, which move when their types change.
func (h *Host) Track(roots func(move func(pointer any)), redefined func()) (untrack func()) {
	t := &tracked{roots: roots, redefined: redefined, owner: task.Current()}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.tracked[t] = true
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.tracked, t)
	}
}

func (h *Host) allTracked() []*tracked {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Collect(maps.Keys(h.tracked))
}

// Renew gives a message from old code the current version of its type.
func (h *Host) Renew(message any) any { return h.values.Renew(message) }

// install swaps in a plugin's code and moves values to its types, as one step
// for every actor. It returns the closures that it met. After an error all is as it was.
func (e *execution) install(plugin cellrt.Plugin) (closures []protocol.Lingering, err error) {
	h := e.host
	change := h.values.Propose(plugin, e.Renumberings)
	if change == nil && !e.Redefines && !e.Hold {
		plugin.Install()
		return nil, nil
	}
	attempt := func(stuck []*task.Task) {
		if change != nil {
			closures, err = h.move(change, e.Run, stuck)
		}
		if err == nil {
			h.notePassedOver(stuck)
			plugin.Install()
		}
	}
	for start, wait := time.Now(), retryTime; ; wait += retryTime {
		h.gate.Pause(e.Hold, attempt)
		if err == nil {
			break
		}
		h.gate.Release()
		if time.Since(start) > obstacleTime || e.isCut() {
			return nil, err
		}
		time.Sleep(wait)
	}
	if change != nil || e.Redefines {
		for _, t := range h.allTracked() {
			t.redefined()
		}
	}
	return closures, nil
}

func (h *Host) notePassedOver(stuck []*task.Task) {
	for _, t := range stuck {
		e := h.executionOf(t)
		for _, s := range e.running() {
			if s.task == t && e.life.Err() == nil {
				h.Notice(fmt.Sprintf("The %s that %s started is still in a message, and takes up this cell's changes after that. "+
					"If it is stuck, run that cell again to replace it.", s.kind, e.File))
			}
		}
	}
}

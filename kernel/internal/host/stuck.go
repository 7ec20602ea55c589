package host

import (
	"sync"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// A turnWatch notices turns that take too long. It has one timer for all, as
// starting one wakes a thread, which takes longer than most turns.
type turnWatch struct {
	mu      sync.Mutex
	turns   map[*watchedTurn]bool // that are not yet stuck
	isArmed bool
}

type watchedTurn struct {
	task  *task.Task
	began time.Time
}

func (h *Host) watchTurn(t *task.Task, f func()) {
	w, turn := &h.turnWatch, &watchedTurn{t, time.Now()}
	w.mu.Lock()
	if w.turns == nil {
		w.turns = map[*watchedTurn]bool{}
	}
	w.turns[turn] = true
	if !w.isArmed {
		w.isArmed = true
		time.AfterFunc(stuckTime, h.findStuck)
	}
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		wasStuck := !w.turns[turn]
		delete(w.turns, turn)
		w.mu.Unlock()
		if wasStuck {
			h.countStuck(t, -1)
		}
	}()
	f()
}

func (h *Host) findStuck() {
	w := &h.turnWatch
	w.mu.Lock()
	defer w.mu.Unlock()
	next := stuckTime
	for turn := range w.turns {
		if left := stuckTime - time.Since(turn.began); left > 0 {
			next = min(next, left)
			continue
		}
		delete(w.turns, turn)
		h.countStuck(turn.task, 1)
		h.noteStuck(turn.task)
	}
	w.isArmed = len(w.turns) > 0
	if w.isArmed {
		time.AfterFunc(next, h.findStuck)
	}
}

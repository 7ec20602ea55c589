package cellrt

import (
	"sync"
	"sync/atomic"
)

// A Shortcut guards a loop's own copies of the functions that it calls. It is
// closed for good once one of those is replaced.
type Shortcut struct{ open atomic.Uint32 }

// IsOpen also stands for Poll, in one load: it is false while attention is up.
func (s *Shortcut) IsOpen() bool { return s.open.Load() != 0 }

var shortcuts = struct {
	sync.Mutex
	current map[*Shortcut]bool
	bySlot  map[string][]*Shortcut
}{current: map[*Shortcut]bool{}, bySlot: map[string][]*Shortcut{}}

// Open says that the copies are what these slots hold.
func (s *Shortcut) Open(slots ...string) {
	shortcuts.Lock()
	defer shortcuts.Unlock()
	for _, slot := range slots {
		shortcuts.bySlot[slot] = append(shortcuts.bySlot[slot], s)
	}
	shortcuts.current[s] = true
	s.followAttention()
}

func (s *Shortcut) followAttention() {
	if attention.Load() == 0 {
		s.open.Store(1)
	} else {
		s.open.Store(0)
	}
}

// Replacing comes before a slot gets new code.
func Replacing(slot string) {
	shortcuts.Lock()
	defer shortcuts.Unlock()
	for _, s := range shortcuts.bySlot[slot] {
		s.open.Store(0)
		delete(shortcuts.current, s)
	}
	delete(shortcuts.bySlot, slot)
}

// Attend adds to the number of reasons for which goroutines have to stop or hold still.
func Attend(delta int32) {
	shortcuts.Lock()
	defer shortcuts.Unlock()
	attention.Add(delta)
	for s := range shortcuts.current {
		s.followAttention()
	}
}

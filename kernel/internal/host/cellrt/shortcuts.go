package cellrt

import "sync/atomic"

// A Shortcut guards a loop's own copies of the functions that it calls. It is
// open until one of those is replaced.
type Shortcut struct{ open atomic.Int32 }

// IsOpen also stands for Poll: it is false while Attention is up.
func (s *Shortcut) IsOpen() bool { return s.open.Load() > Attention.Load() }

// dependents are the open shortcuts, by slot. Plugins are installed one at a time.
var dependents = map[string][]*Shortcut{}

// Open says that the copies are what these slots hold.
func (s *Shortcut) Open(slots ...string) {
	for _, slot := range slots {
		dependents[slot] = append(dependents[slot], s)
	}
	s.open.Store(1)
}

// Replacing comes before a slot gets new code.
func Replacing(slot string) {
	for _, s := range dependents[slot] {
		s.open.Store(0)
	}
	delete(dependents, slot)
}

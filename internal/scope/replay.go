package scope

import "sync"

// In a replay an actor handles messages for the second time. What it does to the world
// outside passes through Effect, and what it learns from there through Ask.

// An Answer is what the world told an actor, such as a stored value.
type Answer struct {
	Question string
	Value    any
	Err      error
}

// A Recorder is the role of a goroutine whose answers are kept.
type Recorder func(Answer)

// A Memory returns the next answer to a question that was recorded with the message in hand.
type Memory func(question string) (Answer, bool)

type replay struct {
	sync.Mutex
	memory Memory
}

// Replay calls f as a replay, which goroutines that it starts are part of. memory may be nil.
func Replay(memory Memory, f func()) {
	r := &replay{memory: memory}
	defer func() {
		r.Lock()
		defer r.Unlock()
		r.memory = nil
	}()
	Current().With(func(s *Settings) { s.replay = r }).Run(f)
}

// Quietly calls f, and drops what it prints in a notebook.
func Quietly(f func()) { Current().With(func(s *Settings) { s.IsQuiet = true }).Run(f) }

// IsReplay reports whether s is one.
func (s *Scope) IsReplay() bool { return s.replay != nil }

// Effect calls act, except in a replay.
func Effect(act func()) {
	if !Current().IsReplay() {
		act()
	}
}

// Ask returns what ask does. A replay gets what it did the first time, or else what unrecorded does.
func Ask[T any](question string, ask, unrecorded func() (T, error)) (T, error) {
	if r := Current().replay; r != nil {
		answer, ok := r.recall(question)
		if !ok {
			return unrecorded()
		}
		value, _ := answer.Value.(T)
		return value, answer.Err
	}
	value, err := ask()
	if record := Role[Recorder](); record != nil {
		record(Answer{question, value, err})
	}
	return value, err
}

func (r *replay) recall(question string) (Answer, bool) {
	r.Lock()
	defer r.Unlock()
	if r.memory == nil {
		return Answer{}, false
	}
	return r.memory(question)
}

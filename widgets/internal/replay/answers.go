package replay

import (
	"sync"
	"sync/atomic"
)

// An Answer is what the world outside told an actor, such as a stored value. A
// replay is told the same, since the world has moved on.
type Answer struct {
	Question string
	Value    any
	Err      error
}

var (
	recording atomic.Int32
	recorders sync.Map // a func(Answer) by goroutine
)

// Record passes the calling goroutine's answers to note, until stop is called.
func Record(note func(Answer)) (stop func()) {
	number := Goroutine()
	recorders.Store(number, note)
	recording.Add(1)
	return func() {
		recorders.Delete(number)
		recording.Add(-1)
	}
}

// Note records an answer, if the calling goroutine is being recorded.
func Note(question string, value any, err error) {
	if recording.Load() == 0 {
		return
	}
	if note, ok := recorders.Load(Goroutine()); ok {
		note.(func(Answer))(Answer{question, value, err})
	}
}

// Recall returns the next answer to a question that was recorded with the message
// which is being replayed.
func Recall(question string) (answer Answer, ok bool) {
	if recall, _ := goroutines.Load(Goroutine()); recall != nil && recall.(Memory) != nil {
		return recall.(Memory)(question)
	}
	return Answer{}, false
}

// A Memory answers for [Recall].
type Memory func(question string) (Answer, bool)

package scope

import (
	"bytes"
	"runtime"
	"slices"
	"sync/atomic"
)

// A role, such as serving an actor's mailbox, is one goroutine's. Those that it starts
// share its scope, and so have to be told apart from it.
type roles struct {
	goroutine string
	held      atomic.Pointer[[]any]
}

// Assume gives the calling goroutine a role, which it must leave itself.
func Assume[T any](role T) (leave func()) {
	r := Current().roles
	if number := goroutine(); r == nil || r.goroutine != number {
		r = &roles{goroutine: number}
		r.held.Store(new([]any))
		Current().With(func(s *Settings) { s.roles = r }).Enter()
	}
	token := any(&role)
	r.held.Store(new(append(slices.Clip(*r.held.Load()), token)))
	return func() {
		r.held.Store(new(slices.DeleteFunc(slices.Clone(*r.held.Load()), func(other any) bool { return other == token })))
	}
}

// Role returns the calling goroutine's newest role of a type, or the zero value.
func Role[T any]() (none T) {
	r := Current().roles
	if r == nil {
		return none
	}
	for _, token := range slices.Backward(*r.held.Load()) {
		if role, ok := token.(*T); ok && r.goroutine == goroutine() {
			return *role
		}
	}
	return none
}

func goroutine() string {
	var buffer [40]byte
	header := buffer[:runtime.Stack(buffer[:], false)] // "goroutine 7 [running]:"
	number, _, _ := bytes.Cut(bytes.TrimPrefix(header, []byte("goroutine ")), []byte(" "))
	return string(number)
}

package loop

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
)

// The ways in which a Call fails, apart from its caller's context.
var (
	ErrStopped = errors.New("actor: the actor has stopped")
	ErrCycle   = errors.New("actor: the call would wait for ever: the actor is calling itself, or an actor that is waiting for it")
)

// Call runs f in a turn, after what is queued, and waits for it. f must not
// panic. If Call fails, f either never runs or has begun.
func (s *Loop) Call(f func() error) error {
	started := make(chan struct{})
	err := ErrStopped // stands if f ends the goroutine
	task := mailbox.NewTask(func() {
		close(started)
		err = f()
	})
	forget, ok := s.recordWait(task.Done)
	if !ok {
		return ErrCycle
	}
	defer forget()
	s.Box.Post(task)
	s.host.Yield()
	ctx := s.host.Context()
	select {
	case <-task.Done:
		return err
	case <-ctx.Done():
		s.Box.Withdraw(task)
		return fmt.Errorf("actor: the call was given up: %w", context.Cause(ctx))
	case <-s.Box.Closed():
	}
	if mailbox.IsClosed(started) { // f itself may have stopped the service
		select {
		case <-task.Done:
			return err
		case <-time.After(patience):
		}
	}
	return ErrStopped
}

// A wait says that a service can do nothing until another has closed over.
type wait struct {
	on   *Loop
	over <-chan struct{}
}

// waits guards the wait of every service.
var waits sync.Mutex

// recordWait notes that the calling goroutine is going to wait for s to close
// over. ok is false if s is that goroutine, or is waiting for it.
func (s *Loop) recordWait(over <-chan struct{}) (forget func(), ok bool) {
	caller := scope.Role[*Loop]()
	if caller == nil {
		return func() {}, true
	}
	waits.Lock()
	defer waits.Unlock()
	for next := s; next != nil; next = next.waiting.on {
		if next == caller {
			return nil, false
		}
		if mailbox.IsClosed(next.waiting.over) {
			break
		}
	}
	caller.waiting = wait{on: s, over: over}
	return func() {
		waits.Lock()
		defer waits.Unlock()
		caller.waiting = wait{}
	}, true
}

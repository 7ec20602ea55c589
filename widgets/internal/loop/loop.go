// Package loop runs actors and listeners: one goroutine that reads a mailbox
// in the host's turns and survives the panics of the user's code.
package loop

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// patience is how long Stop and Send wait for a service that may be stuck.
const patience = time.Second

// Behavior is what a service does. All but Roots are called in a turn on the
// service's goroutine, and run the user's code through Guard. Only Handle is
// required.
type Behavior struct {
	Begin     func()
	Handle    func(item *mailbox.Item) // must not keep item
	Redefined func()
	// Changed is called after each of those and after a task, but only once for messages that come close together.
	Changed func()
	// Redraw is called when the tabs that watch, or variables, have changed.
	Redraw func()
	// Roots passes move the variables that hold the user's values.
	Roots func(move func(pointer any))
	// End is called last, outside any turn.
	End func()
}

// A Loop is a running actor or listener.
type Loop struct {
	Box *mailbox.Mailbox

	kind     string
	host     bridge.Host
	behavior Behavior
	begun    chan struct{}
	ended    chan struct{}
	dropping atomic.Bool
	panics   panics
	item     mailbox.Item // in hand
	waiting  wait         // guarded by waits
	drawer   tree.Drawer
	view     view
}

// A Room is the scope's record of the room in which a service is started.
type Room interface{ Adopt(*Loop) }

// New returns a service that is subscribed to the feeds and yet to be started.
// kind names it in notices. view is the frame that it draws, or nil.
func New(kind string, view *tree.Widget, feeds []mailbox.Feed) *Loop {
	s := &Loop{
		Box:   mailbox.New(),
		kind:  kind,
		host:  bridge.Current(),
		begun: make(chan struct{}),
		ended: make(chan struct{}),
	}
	s.Box.Ended, s.Box.View = s.ended, view
	if view != nil {
		view.SetOwner(s.Box)
	}
	s.Box.Subscribe(feeds...)
	return s
}

// Start starts the service, and waits for Begin if there is one.
func (s *Loop) Start(behavior Behavior) {
	s.behavior = behavior
	if room, ok := scope.Current().Room.(Room); ok {
		room.Adopt(s)
	}
	if behavior.Begin != nil {
		// Recorded first, so that Begin cannot call its starter unnoticed.
		forget, _ := s.recordWait(s.begun)
		defer forget()
	}
	s.host.Go(s.kind, func(ctx context.Context) {
		defer close(s.ended)
		defer s.host.Track(s.roots, s.Box.Nudge)()
		s.run(ctx)
	})
	if behavior.Begin != nil {
		s.host.Yield()
		select {
		case <-s.begun:
		case <-s.ended:
		case <-s.host.Context().Done():
		}
	}
}

func (s *Loop) roots(move func(pointer any)) {
	if s.behavior.Roots != nil {
		s.behavior.Roots(move)
	}
	s.Box.Visit(move)
}

func (s *Loop) run(ctx context.Context) {
	defer call(s.behavior.End)
	defer scope.Assume(s)()
	defer s.drawer.Enter()()
	if s.Box.View != nil {
		tree.Draws(s.Box.View)
	}
	defer s.close()
	// Callers and sources are let go even if the user's code is stuck.
	defer context.AfterFunc(ctx, s.close)()
	var refresh func()
	if s.behavior.Redraw != nil {
		refresh = s.Box.Redraw
	}
	reader := knobs.NewReader(ctx, refresh)
	defer reader.Close()

	if s.behavior.Begin != nil {
		s.host.Turn(true, func() {
			reader.Enter(true)
			defer reader.Leave()
			s.behavior.Begin()
			s.draw()
		})
	}
	close(s.begun)
	awaited := false
	turn := func() {
		if ctx.Err() == nil {
			reader.Enter(awaited)
			defer reader.Leave()
			s.step(ctx)
		}
	}
	for s.Box.Wait(ctx.Done()) {
		awaited = s.Box.Awaited()
		s.host.Turn(awaited, turn)
	}
	if s.view.isStale && ctx.Err() == nil { // The last picture stays.
		s.host.Turn(true, func() {
			reader.Enter(true)
			defer reader.Leave()
			s.draw()
		})
	}
}

// step takes its item inside the turn, so that the host can move the message
// until the last moment.
func (s *Loop) step(ctx context.Context) {
	item, ok := s.Box.Take()
	if !ok {
		return
	}
	switch item.Kind {
	case mailbox.Nudge:
		s.Forgive()
		call(s.behavior.Redefined)
	case mailbox.Redraw:
		s.drawIfStale()
		call(s.behavior.Redraw)
		return
	case mailbox.Work:
		defer close(item.Task.Done)
		if item.Task.Run == nil {
			s.drawIfStale()
			return
		}
		item.Task.Run()
	default:
		s.item = item
		s.item.Value = s.host.Renew(item.Value)
		s.handle(ctx)
		return
	}
	s.draw()
}

func call(f func()) {
	if f != nil {
		f()
	}
}

// Notice shows a remark in the calling goroutine's cell.
func (s *Loop) Notice(text string) { s.host.Notice(text) }

// Send queues a message. It waits for room in a full mailbox, but not for a
// service that makes none: then messages are dropped, with one notice.
func (s *Loop) Send(message any) { scope.Effect(func() { s.send(message) }) }

func (s *Loop) send(message any) {
	for {
		room := s.Box.Send(message)
		if room == nil {
			s.dropping.Store(false)
			return
		}
		if s.dropping.Load() {
			return
		}
		s.host.Yield()
		select {
		case <-room:
		case <-s.Box.Closed():
			return
		case <-s.host.Context().Done():
			return
		case <-time.After(patience):
			if !s.dropping.Swap(true) {
				s.Notice(fmt.Sprintf("The %s is at its limit of %d waiting messages. Further ones are dropped until it catches up.",
					s.kind, mailbox.MaxMessages))
			}
			return
		}
	}
}

func (s *Loop) close() {
	s.Box.Close()
	s.drawer.Halt(tree.Stopped)
}

// Stop ends the service, and gives the message in hand a moment to finish.
func (s *Loop) Stop() { scope.Effect(s.stop) }

func (s *Loop) stop() {
	s.close()
	forget, ok := s.recordWait(s.ended)
	if !ok {
		return
	}
	defer forget()
	s.host.Yield()
	select {
	case <-s.ended:
	case <-time.After(patience):
	}
}

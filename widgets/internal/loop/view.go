package loop

import (
	"context"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Messages cause at most picturesPerSpell pictures in a spell, and one if more are
// always waiting. No screen shows as many.
const (
	spell            = 4 * time.Millisecond
	picturesPerSpell = 4
)

// view says when a service draws. It belongs to turns.
type view struct {
	isStale  bool // a message has been handled since the last picture
	began    time.Time
	pictures int // that messages have caused in the spell that began then
}

func (s *Loop) draw() {
	s.view.isStale = false
	call(s.behavior.Changed)
	if now := time.Now(); now.Sub(s.view.began) >= spell {
		s.view.began, s.view.pictures = now, 0
	}
}

func (s *Loop) drawIfStale() {
	if s.view.isStale {
		s.draw()
	}
}

// handle draws after the message if a picture is due, and otherwise sees to it that one follows.
func (s *Loop) handle(ctx context.Context) {
	isLast := true
	defer func() {
		if isLast { // Handle has ended the goroutine.
			s.drawIfStale()
		}
	}()
	s.behavior.Handle(&s.item)
	isLast = false

	rest := spell - time.Since(s.view.began)
	// A test may look while its clock stands still, so its tabs know no limit.
	maySpend := s.view.pictures < picturesPerSpell || tree.HasFakeTabs()
	switch {
	case s.behavior.Changed == nil:
	case rest <= 0, ctx.Err() != nil, maySpend && !s.Box.IsDue():
		s.draw()
		s.view.pictures++
	case !s.view.isStale:
		s.view.isStale = true
		time.AfterFunc(rest, func() { s.Box.Post(mailbox.NewTask(nil)) })
	}
}

package room

import (
	"context"
	"fmt"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

// saveTime is how long after a change an actor with an interval is saved. The write takes some of the rest of a second.
const saveTime = 600 * time.Millisecond

// A saver keeps one actor's line up to date.
type saver struct {
	room  *room
	actor *probe.Actor
	life  context.Context
	place int

	// Guarded by the room's mu.
	hasBegun bool
	isUnfit  bool // its state cannot be saved

	// The rest belongs to the actor's turns.
	isHolding bool // tabs see nothing until it is saved
	isDue     bool // a save is on its way
}

// Begun restores the actor, and names at once a state that cannot be saved.
func (s *saver) Begun() {
	s.room.mu.Lock()
	line := s.room.lines[s.place]
	s.hasBegun = true
	s.room.restoreControls()
	s.room.mu.Unlock()
	s.restore(line)
	// A hall writes its rooms once they are open. A notebook's own is seen as it starts.
	if s.room.failed != nil {
		s.room.mu.Lock()
		batch := s.room.put()
		s.room.mu.Unlock()
		s.hurry(batch)
	}
}

func (s *saver) restore(line []byte) {
	if err := restore(s.actor, line); err != nil {
		s.room.fail(err)
	}
	s.note()
}

// note brings the actor's line up to date, and reports whether it changed.
func (s *saver) note() (isNews bool) {
	r := s.room
	line, err := encode(s.actor)
	if err != nil {
		line = unsaved
		r.report.say(fmt.Sprintf("This game is not saved, as %v. It runs, but would start afresh after a restart.", err))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s.life.Err() != nil { // It has stopped with its room or its cell, not by its own choice.
		return false
	}
	isNews = string(line) != string(r.lines[s.place])
	r.lines[s.place], s.isUnfit = line, err != nil
	return isNews
}

// save returns nil if there is nothing to write.
func (s *saver) save() *keep.Batch {
	isNews := s.note()
	s.room.mu.Lock()
	defer s.room.mu.Unlock()
	if !isNews && s.room.settings().line() == s.room.settingsLine {
		return nil
	}
	return s.room.put()
}

func (s *saver) Changing() {
	box := s.actor.Service.Box
	switch {
	case !s.room.isDurable, s.isHolding:
	case !box.HasTicks():
		s.isHolding = true
		s.room.countUnsaved(1)
	case !s.isDue:
		s.isDue = true
		time.AfterFunc(saveTime, func() { box.Post(mailbox.NewTask(s.saveAtLeisure)) })
	}
}

func (s *saver) saveAtLeisure() {
	s.isDue = false
	if batch := s.save(); batch != nil {
		go func() { _ = s.room.wrote(batch.Wait()) }() // It has been reported, and the next save tries again.
	}
}

func (s *saver) Changed() {
	hasStopped := s.isDue && mailbox.IsClosed(s.actor.Service.Box.Closed())
	if !s.isHolding && !hasStopped {
		return
	}
	s.hurry(s.save())
	if s.isHolding {
		s.isHolding = false
		s.room.countUnsaved(-1)
	}
}

func (s *saver) hurry(batch *keep.Batch) {
	if batch != nil {
		_ = s.room.wrote(batch.Hurry()) // The game goes on unsaved, unless the write has ended its lease.
	}
}

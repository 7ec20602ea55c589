// Package timeline records an actor, so that a game can be paused, wound back and
// played again under other code or knobs.
//
//	game := actor.Start(&Game{}, keys, widgets.Interval(time.Second/60))
//	tl := timeline.New(game)
//	widgets.Show(keys, game, tl, widgets.NewKnob("gravity", &gravity, 0, 1))
//
// The state may hold anything but channels, closures and the system's own objects,
// such as files. The actor's Rand, timers and sources count as part of it. Frames,
// controls, actors and Gamebook's other handles are kept as they are, and do not go
// back in time.
//
// A replay makes no sounds, writes nothing to the store, sends nothing to actors,
// and leaves frames and controls alone. It gets the answers that the store and
// other actors gave the first time.
package timeline

import (
	"errors"
	"fmt"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/rewind"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// ErrDiverged is in the error of a [Timeline.Replay] that gives another game
// although code and knobs are as they were.
var ErrDiverged = rewind.ErrDiverged

// widget is unexported so that Timeline exports no field.
type widget = tree.Ref

// A Timeline is the history of an actor, and displays as a scrubber. It keeps about
// 64 MiB, past which the oldest goes. Its methods are safe for concurrent use, and
// like [actor.Call] they come after the messages already sent. Make one with [New].
type Timeline struct {
	widget
	recorder *rewind.Recorder
}

// New records the actor from now on, until the calling cell is run again or
// deleted, or New is called again for that actor. A paused game then goes on.
//
// A state that cannot be copied gets a notice that names the field. New panics if
// game is nil.
func New(game *actor.Actor) *Timeline {
	if game == nil || probe.Of(game) == nil {
		panic(errors.New("timeline: New needs an actor made by Start, got nil or a zero value"))
	}
	s := newScrubber()
	recorder, err := rewind.Attach(probe.Of(game), rewind.Front{Show: s.show, Ended: s.end})
	if err != nil {
		bridge.Current().Notice(fmt.Sprintf("The timeline records nothing: %v.", err))
		s.end()
	}
	s.start(recorder)
	return &Timeline{tree.RefTo(s.frame), recorder}
}

// Pause holds the game, once the messages already sent are handled. [actor.Call] and
// [actor.Do] still work, and messages that are sent wait for [Timeline.Resume].
// Meanwhile the next two seconds, as a replay would play them, are drawn faintly over
// the view.
func (t *Timeline) Pause() error { return t.recorder.Pause() }

// Len returns the number of messages recorded, counting those that have gone for
// lack of room. A call is not a message.
func (t *Timeline) Len() int { return t.recorder.Len() }

// Oldest returns the smallest number that [Timeline.Seek] takes, which is 0 until
// the history is full.
func (t *Timeline) Oldest() int {
	status, _ := t.recorder.Status() // A timeline that has ended has no history.
	return status.Oldest
}

// Seek pauses the game, and puts back the state as it was right after n messages,
// whatever the code is now. The state stays at its address, and gets copies of what
// it pointed to.
func (t *Timeline) Seek(n int) error {
	return t.recorder.Seek(func(rewind.Status) int { return n })
}

// Replay handles the rest of the recorded messages again, under today's code and
// knobs, and returns with the game still paused. What calls did to the state
// between them is done again too. The recording stays as it was until
// [Timeline.Resume], so Seek can start another try.
//
// Replay goes on to the end past a panic, or a difference that no change of code or
// knobs accounts for, and returns an error about the first. For a difference it
// also gives a notice.
func (t *Timeline) Replay() error {
	err := t.recorder.Replay()
	if errors.Is(err, ErrDiverged) {
		bridge.Current().Notice(err.Error())
	}
	return err
}

// Resume plays on live from here, and drops what came after. The game first gets
// the events that bring it up to date on which keys are down, who is there, and what
// its controls say. Other input during the pause is dropped.
func (t *Timeline) Resume() error { return t.recorder.Resume() }

// SetTrails says whether the frames to come are drawn while the game is paused.
// They are at first.
func (t *Timeline) SetTrails(on bool) error { return t.recorder.SetTrails(on) }

// SaveSVG writes the game, from one number of messages to another, as an SVG file
// of up to 16 MiB that plays in a loop without scripts. It shows the first scene of
// a spectator's view. It works after the actor has stopped too. A negative from
// is the start, so that Len()-300 serves for a short game as well.
func (t *Timeline) SaveSVG(path string, from, to int) error {
	svg, err := t.recorder.Film(from, to)
	return save(path, []byte(svg), err)
}

// Save writes the game, from one number of messages to another, as a file of up to
// 64 MiB for [Load]. It takes a stretch as [Timeline.SaveSVG] does.
func (t *Timeline) Save(path string, from, to int) error {
	data, err := t.recorder.Save(from, to)
	return save(path, data, err)
}

func save(path string, data []byte, err error) error {
	if err == nil {
		scope.Effect(func() { err = atomicfile.Save(path, data, 0o644) })
	}
	if err != nil {
		return fmt.Errorf("timeline: saving %s: %w", path, err)
	}
	return nil
}

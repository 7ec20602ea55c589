package rewind

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/hush"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
)

// turnTime is how long a replay goes on before it lets cells and knobs in.
const turnTime = 20 * time.Millisecond

// ErrDiverged is in the error of a replay that differs although nothing was changed.
var ErrDiverged = errors.New("the replay differs from the recording")

var errForgotten = fmt.Errorf("the replay was past the limit of %d MiB", MaxBytes>>20)

// A pause is the present while the game is held.
type pause struct {
	player
	base     int // where it was paused or sought
	position int // how many recorded messages have been passed
	// replayed is the entry at base and what replays have made of the rest. It takes
	// their place when the game resumes.
	replayed      []replayedEntry
	replayedBytes int
	forgotten     int // how many of those have lost their states

	editIsDue bool // the one at position has not been done again
	inStep    bool // the state is the recorded one
	remark    string

	resumeMusic func()
}

type replayedEntry struct {
	*entry
	position int
}

// A Status says where a history stands.
type Status struct {
	Paused                bool
	Oldest, Position, Len int
	// Shown and End are the times, in a film, of Position and Len.
	Shown, End time.Duration
	Remark     string
}

func (r *Recorder) status() Status {
	s := Status{Oldest: r.oldest, Position: r.end(), Len: r.end()}
	if r.pause != nil {
		s.Paused, s.Position, s.Remark = true, r.pause.position, r.pause.remark
	}
	if s.Paused && s.Remark == "" {
		s.Remark = r.trails.remark
	}
	if fault := r.last().fault; fault != nil && s.Remark == "" {
		s.Remark = "timeline: the state is not kept: " + fault.Error()
	}
	s.Shown, s.End = r.entry(s.Position).shown, r.entry(s.Len).shown
	return s
}

func (r *Recorder) tell() { r.front.Show(r.status()) }

// Status returns where the history stands, once the messages already sent are handled.
func (r *Recorder) Status() (Status, error) {
	var s Status
	if err := r.read(func() error { s = r.status(); return nil }); err != nil {
		return Status{}, err
	}
	return s, nil
}

// paused runs f in a turn of the actor, with the game held.
func (r *Recorder) paused(f func() error) error {
	return r.do(func() error {
		r.hold()
		err := f()
		if err != nil && r.pause != nil {
			r.pause.remark = err.Error()
		}
		r.trails.stale = true
		r.tell()
		return err
	})
}

// Pause holds the game. The actor itself can call it, and then does not wait.
func (r *Recorder) Pause() error {
	err := r.paused(func() error { return nil })
	if !errors.Is(err, loop.ErrCycle) {
		return err
	}
	r.actor.Service.Box.Post(mailbox.NewTask(func() {
		if !r.closed {
			r.hold()
			r.tell()
		}
	}))
	return nil
}

func (r *Recorder) hold() {
	if r.pause != nil {
		return
	}
	r.noteEdit()
	box := r.actor.Service.Box
	p := &pause{player: player{loader: &r.loader, handler: r.handler, context: r.context, standing: slices.Clone(r.actor.Standing)}}
	box.ReadSchedule(r.origin, &p.Schedule)
	box.Pause()
	p.resumeMusic = hush.Pause(r.actor.Service, r.cell)
	p.begin(r.end(), r.last(), r.last().details().edit)
	p.now = max(p.now, time.Since(r.origin))
	r.pause, r.env.World, r.stepping, r.trails.stale = p, &p.player, false, true
}

// begin starts a replay at the nth entry.
func (p *pause) begin(n int, e *entry, edit *snapshot) {
	first := *e
	if e.rare != nil {
		first.rare = new(*e.rare)
		first.rare.edit = edit
	}
	p.base, p.position, p.now, p.replayed, p.replayedBytes, p.forgotten = n, n, e.at, []replayedEntry{{&first, n}}, 0, 0
	p.editIsDue, p.inStep, p.remark = edit == nil, true, ""
}

// Seek puts back the state after the message that choose picks.
func (r *Recorder) Seek(choose func(Status) int) error {
	return r.paused(func() error { return r.seek(choose(r.status())) })
}

func (r *Recorder) seek(n int) error {
	switch {
	case n < 0 || n > r.end():
		return fmt.Errorf("timeline: Seek needs a number of messages from %d to %d, got %d", r.oldest, r.end(), n)
	case n < r.oldest:
		return fmt.Errorf("timeline: Seek cannot reach %d: what came before %d has gone, as the history is at its limit of %d MiB", n, r.oldest, MaxBytes>>20)
	case r.entry(n).fault != nil:
		return fmt.Errorf("timeline: the state after %d messages was not kept: %w", n, r.entry(n).fault)
	}
	r.pause.begin(n, r.entry(n), nil)
	r.restore(&r.entry(n).snapshot)
	return nil
}

func (r *Recorder) restore(s *snapshot) {
	r.pause.restore(s)
	r.retune(s.revision)
	r.touched = false
}

// retune gives fields of the state, which is from that revision, the values of their knobs.
func (r *Recorder) retune(from revision) {
	knobs.Reapply(from.knobs, func(variable any) any { return clone.Counterpart(variable, *r.handler, *r.handler) })
}

// Back goes back by one message, along the replay if there has been one.
func (r *Recorder) Back() error {
	return r.paused(func() error {
		p := r.pause
		n := max(p.position-1, r.oldest)
		i, _ := slices.BinarySearchFunc(p.replayed, n+1, func(t replayedEntry, position int) int { return t.position - position })
		if n <= p.base || p.replayed[i-1].latest().fault != nil {
			return r.seek(n)
		}
		for _, dropped := range p.replayed[i:] {
			p.replayedBytes -= dropped.bytes
		}
		p.replayed, p.position, p.now, p.remark = p.replayed[:i], n, p.replayed[i-1].at, ""
		r.restore(r.last().latest())
		return nil
	})
}

// Step goes on by one message: a recorded one, or else the next that comes.
func (r *Recorder) Step() error {
	return r.paused(func() error {
		if position := r.pause.position; position < r.end() {
			return r.advance(func(n int) bool { return n == position+1 })
		}
		r.resume()
		r.stepping = true
		return nil
	})
}

// ReplayUntil handles again the messages up to that time of a film.
func (r *Recorder) ReplayUntil(shown time.Duration) error {
	return r.paused(func() error { return r.advance(func(n int) bool { return r.entry(n).shown <= shown }) })
}

// Replay handles all the remaining messages again, and returns the first thing that
// went wrong.
func (r *Recorder) Replay() (first error) {
	for more := true; more; {
		var problem error
		remaining := false
		err := r.paused(func() error {
			from, start := r.pause.position, time.Now()
			problem = r.advance(func(n int) bool { return n%16 != 0 || n == from+1 || time.Since(start) < turnTime })
			remaining = from < r.pause.position && r.pause.position < r.end()
			if problem != nil && first == nil {
				r.pause.remark = problem.Error()
			}
			return nil
		})
		if err != nil {
			return err
		}
		more = remaining
		if first == nil {
			first = problem
		}
	}
	return first
}

// advance handles recorded messages for as long as wanted accepts their numbers. It
// goes on past a panic or a difference, and returns the first.
func (r *Recorder) advance(wanted func(n int) bool) (first error) {
	p := r.pause
	problem := func(err error) {
		if first == nil {
			first = err
		}
	}
	p.panicked = func(value any) {
		if n := p.position + 1; first == nil && p.remark == "" {
			bridge.Current().Panicked("Handle, in a replay", value)
			first = fmt.Errorf("timeline: Handle panicked at %s: %s", describe(n, r.entry(n)), pretty.Value(value))
		}
	}
	p.handled = r.addReplayed
	if r.noteEdit() {
		p.inStep = false
	}
	p.run(func() {
		r.editAgain()
		for n := p.position + 1; n <= r.end() && wanted(n); n++ {
			if err := p.step(n, r.entry(n)); err != nil {
				problem(err)
				return
			}
			p.position, p.editIsDue = n, true
			problem(r.compare(n))
			r.editAgain()
		}
	})
	return first
}

func (r *Recorder) editAgain() {
	p := r.pause
	if e := r.entry(p.position); p.editIsDue && p.edit(e) {
		r.retune(e.revision)
		r.setEdit(r.last())
	}
	p.editIsDue = false
}

// addReplayed adds a message that has been handled again to the replay.
func (r *Recorder) addReplayed(e *entry) {
	p := r.pause
	recorded := r.entry(p.position + 1)
	r.finish(e, r.last())
	e.shown = max(r.last().shown, recorded.shown-(recorded.at-e.at))
	p.replayed, p.replayedBytes = append(p.replayed, replayedEntry{e, p.position + 1}), p.replayedBytes+e.bytes
	for ; p.replayedBytes > r.limit && p.forgotten+2 < len(p.replayed); p.forgotten++ {
		old := p.replayed[p.forgotten+1].entry
		lost := *old.backdrop
		lost.fault = errForgotten
		p.replayedBytes -= old.bytes
		old.world, old.backdrop, old.bytes = (world{}), &lost, entryBytes
		if old.rare != nil {
			old.rare.edit = nil
		}
	}
}

// compare returns an error if the nth message is the first to lead elsewhere than
// it did, with no change of code or knobs to account for that.
func (r *Recorder) compare(n int) error {
	p, e := r.pause, r.entry(n)
	if !p.inStep || e.fault != nil {
		return nil
	}
	difference := renamed(clone.Diff(p.world(), e.world), *r.handler)
	if difference == nil && r.env.Generator != e.generator {
		difference = errors.New("Rand has been used more or less often")
	}
	p.inStep = difference == nil
	if p.inStep || e.revision != r.revision() {
		return nil
	}
	return fmt.Errorf("timeline: %w, although code and knobs are as they were. It first differs after %s: %w. "+
		"Does the game read the clock or a global, use rand in place of c.Rand(), or range over a map?", ErrDiverged, describe(n, e), difference)
}

// Resume lets the game go on from the present.
func (r *Recorder) Resume() error {
	return r.do(func() error {
		r.resume()
		r.stepping = false
		r.tell()
		return nil
	})
}

func (r *Recorder) resume() {
	p := r.pause
	if p == nil {
		return
	}
	r.noteEdit()
	dropped := r.entries[p.base-r.oldest:]
	for _, e := range dropped {
		r.bytes -= e.bytes
	}
	clear(dropped)
	r.entries = r.entries[:p.base-r.oldest]
	for _, t := range p.replayed {
		r.append(t.entry)
	}
	service, real := r.actor.Service, r.actor.Standing
	r.pause, r.env.World, r.origin, r.actor.Standing = nil, service.Box, time.Now().Add(-p.now), p.standing
	p.resumeMusic()
	service.Forgive()
	service.Box.Resume(r.origin, p.Schedule, func(missed []any) []any {
		for _, event := range missed {
			real.Add(event)
		}
		return p.standing.Toward(real)
	})
	if p.stopped {
		service.Box.Close()
	}
}

// Package room runs rooms: scopes whose actors sleep, are saved and are restored together.
package room

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/loop"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// patience is how long a room waits for an actor that may be stuck.
const patience = time.Second

// A room is the Room of a scope. It is safe for concurrent use.
type room struct {
	key       string
	store     *keep.Store
	isDurable bool // the store outlasts the process, so moves are saved as they come
	report    *reporter
	failed    func(error) // nil in a hall

	mu        sync.Mutex // taken after a hall's
	lease     keep.Lease // with no Context until it is held
	lines     [][]byte   // what is saved of each actor
	savers    []*saver   // likewise
	loops     []*loop.Loop
	lobbies   int
	isOpening bool // so the actors that start are saved
	isAsleep  bool
	isPinned  bool              // it has something that is not saved, and so stays in memory
	failure   error             // of restoring; nothing is written after one
	unsaved   int               // actors with a move that tabs must not see yet
	waiting   map[string]func() // by widget

	controls      map[string]tree.Settable
	savedSettings settings // until the room is open
	settingsLine  string   // as it was last put
}

// run calls f in the room. What f starts ends with life.
func (r *room) run(life context.Context, f func()) {
	scope.Current().With(func(s *scope.Settings) { s.Room, s.Life, s.Context = r, life, life }).Run(f)
}

// Adopt has a service sleep with the room.
func (r *room) Adopt(service *loop.Loop) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.loops = append(slices.DeleteFunc(r.loops, func(l *loop.Loop) bool { return mailbox.IsClosed(l.Box.Closed()) }), service)
	service.Box.Freeze(r.isAsleep)
	// A listener keeps its state in variables that the room cannot see.
	r.isPinned = r.isPinned || service.Box.View == nil
}

// AdoptActor gives an actor the next place, if the room would start it again.
func (r *room) AdoptActor(a *probe.Actor) probe.Saver {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.wouldRunAgain() {
		r.isPinned = true
		if r.isDurable {
			go r.report.say("An actor that is started by a message is not saved. Start it with the others, or in an Init.")
		}
		return nil
	}
	s := &saver{room: r, actor: a, life: scope.Current().Life, place: len(r.savers)}
	r.savers = append(r.savers, s)
	if s.place == len(r.lines) {
		r.lines = append(r.lines, unsaved)
	}
	return s
}

// wouldRunAgain reports whether restoring the room repeats what the caller is doing, as it does no message. It needs the lock.
func (r *room) wouldRunAgain() bool {
	if !r.isOpening {
		return false
	}
	starter := scope.Role[*loop.Loop]()
	return starter == nil || slices.ContainsFunc(r.savers, func(s *saver) bool { return s.actor.Service == starter && !s.hasBegun })
}

// NameLobby returns a name that the next lobby has again when the room is restored.
func (r *room) NameLobby() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lobbies++
	return fmt.Sprint(r.key, "/", r.lobbies)
}

// Withholds makes the room a tree.Gate. One that has lost its lease shows nothing more.
func (r *room) Withholds(widget string, opened func()) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.unsaved == 0 && !r.isLost() {
		return false
	}
	if r.waiting == nil {
		r.waiting = map[string]func(){}
	}
	r.waiting[widget] = opened
	return true
}

func (r *room) isLost() bool { return r.lease.Context != nil && r.lease.Context.Err() != nil }

// countUnsaved lets the pictures that wait go once there are no such moves.
func (r *room) countUnsaved(change int) {
	r.mu.Lock()
	r.unsaved += change
	var waiting map[string]func()
	if r.unsaved == 0 && !r.isLost() {
		waiting, r.waiting = r.waiting, nil
	}
	r.mu.Unlock()
	for _, opened := range waiting {
		opened()
	}
}

// setAsleep stops or starts the room's ticks and timers.
func (r *room) setAsleep(isAsleep bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isAsleep = isAsleep
	for _, service := range r.loops {
		service.Box.Freeze(isAsleep)
	}
}

// fail notes that the room cannot be restored.
func (r *room) fail(err error) {
	r.mu.Lock()
	isFirst := r.failure == nil
	if isFirst {
		r.failure = err
	}
	r.mu.Unlock()
	if isFirst && r.failed != nil {
		r.failed(err)
	}
}

// put queues a write of the room as it is. It returns nil if the room must not be written. It needs the lock.
func (r *room) put() *keep.Batch {
	if r.failure != nil || r.lease.Context == nil {
		return nil
	}
	r.settingsLine = r.settings().line()
	return r.store.Put(r.lease, join(r.lines, r.settingsLine))
}

// wrote reports the outcome of a write.
func (r *room) wrote(err error) error {
	if err != nil {
		r.report.say(fmt.Sprintf("Rooms cannot be saved: %v. What was saved before is kept.", err))
	}
	return err
}

// eachActor runs f in a turn of each actor that is saved, and reports whether all did so in time.
func (r *room) eachActor(f func(*saver)) bool {
	r.mu.Lock()
	savers := slices.Clone(r.savers)
	r.mu.Unlock()
	tasks := make([]*mailbox.Task, len(savers))
	for i, s := range savers {
		tasks[i] = mailbox.NewTask(func() { f(s) })
		s.actor.Service.Box.Post(tasks[i])
	}
	bridge.Current().Yield()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for i, task := range tasks {
		select {
		case <-task.Done:
		case <-savers[i].actor.Service.Box.Closed():
		case <-deadline.C:
			return false
		}
	}
	return true
}

// saveAll writes the room, and reports whether it could be restored from that with nothing lost.
func (r *room) saveAll() bool {
	isWhole := r.eachActor(func(s *saver) { s.note() })
	r.mu.Lock()
	batch := r.put()
	isWhole = isWhole && !r.isPinned && !slices.ContainsFunc(r.savers, func(s *saver) bool { return s.isUnfit })
	r.mu.Unlock()
	return batch != nil && r.wrote(batch.Hurry()) == nil && isWhole
}

// A reporter tells the author of a problem once, however many rooms have it.
type reporter struct {
	scope *scope.Scope

	mu   sync.Mutex
	said []string
}

const maxSaid = 64

func (r *reporter) say(text string) {
	r.mu.Lock()
	isNew := !slices.Contains(r.said, text)
	if isNew {
		r.said = append(r.said[max(0, len(r.said)-maxSaid):], text)
	}
	r.mu.Unlock()
	if isNew {
		outer := scope.Current()
		defer outer.Enter()
		r.scope.Enter()
		bridge.Current().Notice(text)
	}
}

package room

import (
	"context"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

// A Home is a notebook whose rooms outlast the process. What its cells start outside any hall is one more room.
type Home struct {
	*room
	// relay, if other processes share the store, passes a guest on to one of them.
	relay func(origin string, to *keep.Elsewhere)

	taking sync.Mutex
	halls  []*Hall // by number; guarded by taking
	guests int     // likewise
	hasRun bool    // likewise
	saved  []byte  // as it was taken; guarded by mu
}

// NewHome returns the home of the notebook with that name. If relay is nil it restores the
// notebook's own room as its actors start. Otherwise that waits for Enter.
func NewHome(store *keep.Store, name string, relay func(origin string, to *keep.Elsewhere)) (*Home, error) {
	h := &Home{relay: relay}
	h.room = &room{key: name, store: store, isDurable: true, isOpening: true, report: &reporter{scope: scope.Current()}, failed: h.setAside}
	if relay != nil {
		return h, nil
	}
	lease, data, err := store.Take(name, keep.OldOrNew)
	if err != nil {
		return nil, err
	}
	h.load(data)
	h.lease = lease
	return h, nil
}

// load returns a line for each actor.
func (h *Home) load(data []byte) [][]byte {
	lines, controls, err := split(data)
	h.mu.Lock()
	for len(lines) < len(h.savers) {
		lines = append(lines, unsaved)
	}
	h.lines, h.savedSettings, h.saved = slices.Clone(lines), controls, data
	h.restoreControls()
	h.mu.Unlock()
	if err != nil {
		h.fail(err)
	}
	return lines
}

// setAside keeps what could not be restored under another key, as the notebook has no other room to go on in.
func (h *Home) setAside(cause error) {
	h.mu.Lock()
	data := h.saved
	h.mu.Unlock()
	key := fmt.Sprintf("%s/unrestored-%08x", h.key, crc32.ChecksumIEEE(data))
	lease, _, err := h.store.Take(key, keep.OldOrNew)
	if err == nil {
		err = h.store.Put(lease, data).Hurry()
	}
	if err != nil {
		h.report.say(fmt.Sprintf("The saved game cannot be restored, as %v. It is kept, and this run is not saved.", cause))
		return
	}
	h.report.say(fmt.Sprintf("The saved game cannot be restored, as %v. It is kept as %q, and that part starts afresh.", cause, key))
	h.mu.Lock()
	defer h.mu.Unlock()
	h.failure = nil
}

// addHall gives a hall the lowest number that no other has, so that it finds its rooms again.
func (h *Home) addHall(hall *Hall) {
	h.taking.Lock()
	defer h.taking.Unlock()
	i := slices.IndexFunc(h.halls, func(other *Hall) bool { return other.life.Err() != nil })
	if h.relay != nil && slices.ContainsFunc(h.halls, func(other *Hall) bool { return other.life.Err() == nil }) {
		h.report.say("This page has more than one hall. With Redis a tab is served by one copy, so it cannot be in rooms that two copies run. Give each hall a notebook of its own.")
	}
	if i < 0 {
		i, h.halls = len(h.halls), append(h.halls, nil)
	}
	h.halls[i], hall.name = hall, fmt.Sprint(h.key, "/", i+1)
}

// Enter counts a guest until ctx is done. Unless the notebook has a hall, this process then
// runs the notebook's own room until lease is done, or the error says why not.
func (h *Home) Enter(ctx context.Context) (lease context.Context, err error) {
	h.taking.Lock()
	defer h.taking.Unlock()
	lease = context.Background()
	if len(h.halls) == 0 {
		if err := h.hold(); err != nil {
			return nil, err
		}
		lease = h.lease.Context
	}
	h.guests++
	h.doze()
	context.AfterFunc(ctx, func() {
		h.taking.Lock()
		defer h.taking.Unlock()
		h.guests--
		h.doze()
	})
	return lease, nil
}

// CellsRan lets the notebook's own room sleep. Until then a cell may be waiting for a tick.
func (h *Home) CellsRan() {
	h.taking.Lock()
	defer h.taking.Unlock()
	h.hasRun = true
	h.mu.Lock()
	h.finishControls()
	h.mu.Unlock()
	h.doze()
}

func (h *Home) doze() { h.setAsleep(h.hasRun && h.guests == 0 && len(h.halls) == 0) }

// hold takes the room unless it has it, and gives the actors what the last holder left.
func (h *Home) hold() error {
	if h.lease.Context != nil && h.lease.Context.Err() == nil {
		return nil
	}
	h.countUnsaved(1)
	defer h.countUnsaved(-1)
	lease, data, err := h.store.Take(h.key, keep.OldOrNew)
	if err != nil {
		return err
	}
	// Until the lease is set, nothing is written.
	lines := h.load(data)
	if !h.eachActor(func(s *saver) { s.restore(lines[s.place]) }) {
		h.store.Release(lease)
		return keep.ErrNotNow
	}
	h.mu.Lock()
	if h.hasRun {
		h.savedSettings = nil
	}
	h.lease = lease
	batch := h.put()
	h.mu.Unlock()
	if batch != nil && len(data) == 0 { // Each process has dealt its own cards, and these now count.
		return h.wrote(batch.Hurry())
	}
	return nil
}

// Save writes all rooms now, for a process that is about to end.
func (h *Home) Save() {
	h.taking.Lock()
	defer h.taking.Unlock()
	for _, hall := range h.halls {
		hall.saveAll()
	}
	h.saveAll()
}

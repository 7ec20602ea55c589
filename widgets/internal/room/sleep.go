package room

import (
	"sync"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

const (
	// dozeTime is how long an empty room stays in memory.
	dozeTime = 30 * time.Second
	// briefTime is that in a hall with many there.
	briefTime = 2 * time.Second
	manyRooms = 256
	// pinnedTime is that for one which would lose something.
	pinnedTime = 24 * time.Hour
)

// count notes whether a visitor of a room is present. It needs the lock.
func (h *Hall) count(r *opened, v *visitor, isPresent bool) {
	was := r.visitors[v]
	r.visitors[v] = isPresent
	switch {
	case was == isPresent:
		return
	case isPresent:
		r.present++
		r.frame.Admit(v.origin)
	default:
		r.present--
		r.frame.LetGo(v.origin)
		r.frame.Dismiss(v.origin)
	}
	h.doze(r)
	h.listChanged()
}

// doze has a room sleep while it is empty, and leave memory after a while. It needs the lock.
func (h *Hall) doze(r *opened) {
	r.setAsleep(r.present == 0)
	if r.dozing != nil {
		r.dozing.Stop()
		r.dozing = nil
	}
	switch {
	case r.present > 0:
	case len(h.rooms) > manyRooms:
		h.putAwayAfter(r, briefTime)
	default:
		h.putAwayAfter(r, dozeTime)
	}
}

func (h *Hall) putAwayAfter(r *opened, wait time.Duration) {
	var timer *time.Timer
	timer = time.AfterFunc(wait, func() {
		h.scope.Enter()
		h.mu.Lock()
		defer h.mu.Unlock()
		if r.dozing != timer || h.rooms[r.code] != r || h.life.Err() != nil {
			return
		}
		r.busy = make(chan struct{})
		isSaved := false
		h.unlocked(func() { isSaved = r.saveAll() })
		if isSaved || wait == pinnedTime {
			h.unlocked(func() { h.store.Release(r.lease) })
			h.drop(r)
		} else {
			h.putAwayAfter(r, pinnedTime)
		}
		close(r.busy)
		r.busy = nil
	})
	r.dozing = timer
}

// drop ends a room, and sends those who are in it on their way into it again. It needs the lock.
func (h *Hall) drop(r *opened) {
	if h.rooms[r.code] != r {
		return
	}
	delete(h.rooms, r.code)
	r.end()
	for v := range r.visitors {
		h.move(v, nil, notNow)
		if v.isHere {
			h.carry(v, r.code, keep.Old, false)
		}
	}
	if r.dozing != nil {
		r.dozing.Stop()
	}
	h.listChanged()
}

// lose ends a room whose lease has.
func (h *Hall) lose(r *opened) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for r.busy != nil {
		busy := r.busy
		h.unlocked(func() { <-busy })
	}
	h.drop(r)
}

// saveAll writes the rooms that are in memory.
func (h *Hall) saveAll() {
	var saving sync.WaitGroup
	h.mu.Lock()
	for _, r := range h.rooms {
		saving.Go(func() { r.saveAll() })
	}
	h.mu.Unlock()
	saving.Wait()
}

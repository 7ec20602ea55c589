package room

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const retryTime = 200 * time.Millisecond

var (
	errBroken     = errors.New("the room cannot be opened")
	errTooManyNew = errors.New("too many new rooms")
)

// An opened room is one of a hall's that is in memory. Its own fields are guarded by the hall's mu.
type opened struct {
	*room
	code      string
	isOfGuest bool
	end       context.CancelFunc
	busy      chan struct{}     // not nil while it is being opened or put away, and closed after that
	frame     *tree.Widget      // nil until it is open
	visitors  map[*visitor]bool // and whether each is counted as present
	present   int
	dozing    *time.Timer // puts it away
}

// send starts a visitor on its way into a room. It needs the lock.
func (h *Hall) send(v *visitor, code string, mode keep.Mode) {
	v.errand++
	r := h.rooms[code]
	isGuess := mode == keep.Old && !h.isSolo && (r == nil || r != v.room)
	switch {
	case isGuess && !h.guesses.has(v.address):
		h.move(v, nil, tooManyGuesses)
	case isGuess && !isCode(code):
		h.guesses.charge(v.address)
		h.move(v, nil, noSuchRoom)
	default:
		h.carry(v, code, mode, isGuess)
	}
}

// carry gets a visitor into a room on another goroutine. A guess that is right costs nothing. It needs the lock.
func (h *Hall) carry(v *visitor, code string, mode keep.Mode, isGuess bool) {
	if h.errands == 0 {
		h.idle = make(chan struct{})
	}
	h.errands++
	errand, address := v.errand, v.address
	go func() {
		h.scope.Enter()
		h.mu.Lock()
		defer h.mu.Unlock()
		if err := h.enter(v, errand, code, mode); isGuess && errors.Is(err, keep.ErrNoRoom) {
			h.guesses.charge(address)
		}
		h.errands--
		if h.errands == 0 {
			close(h.idle)
		}
	}()
}

// enter tries until the visitor has an answer or another wish. It needs the lock, and lets go of it to wait.
func (h *Hall) enter(v *visitor, errand int, code string, mode keep.Mode) error {
	for v.errand == errand && h.life.Err() == nil {
		r, err := h.find(v, code, mode)
		elsewhere, isElsewhere := errors.AsType[*keep.Elsewhere](err)
		switch {
		case v.errand != errand:
		case err == nil:
			h.move(v, r, "")
		case errors.Is(err, keep.ErrExists):
			code = newCode()
			continue
		case isElsewhere:
			h.unlocked(func() { h.home.relay(v.origin, elsewhere) })
		case errors.Is(err, keep.ErrNotNow):
			h.move(v, nil, notNow)
			h.unlocked(func() { time.Sleep(retryTime) })
			continue
		default:
			h.move(v, nil, problemOf(err))
		}
		return err
	}
	return nil
}

func problemOf(err error) string {
	switch {
	case errors.Is(err, keep.ErrNoRoom):
		return noSuchRoom
	case errors.Is(err, keep.ErrFull):
		return tooManyRooms
	case errors.Is(err, errTooManyNew):
		return tooManyNew
	default:
		return brokenRoom
	}
}

func (h *Hall) unlocked(f func()) {
	h.mu.Unlock()
	defer h.mu.Lock()
	f()
}

// find returns a room that is open. It needs the lock, and lets go of it to wait.
func (h *Hall) find(v *visitor, code string, mode keep.Mode) (*opened, error) {
	for h.rooms[code] != nil {
		r := h.rooms[code]
		busy := r.busy
		switch {
		case mode == keep.New:
			return nil, keep.ErrExists
		case busy == nil:
			return r, nil
		}
		h.unlocked(func() { <-busy })
	}
	if len(h.rooms) >= maxAwake {
		return nil, keep.ErrFull
	}
	r := &opened{code: code, isOfGuest: !isAuthor(v.origin), busy: make(chan struct{}), visitors: map[*visitor]bool{}}
	r.room = &room{key: h.name + "/" + code, store: h.store, isDurable: h.home != nil, report: h.report, isOpening: true, isAsleep: true}
	h.rooms[code] = r
	address := v.address
	var frame *tree.Widget
	var err error
	h.unlocked(func() { frame, err = h.load(r, mode, address) })
	close(r.busy)
	r.busy, r.frame = nil, frame
	if err != nil {
		delete(h.rooms, code)
		return nil, err
	}
	h.doze(r)
	return r, nil
}

// take counts a room that is new against the address.
func (h *Hall) take(key string, mode keep.Mode, address string) (keep.Lease, []byte, error) {
	if mode != keep.New {
		lease, data, err := h.store.Take(key, keep.Old)
		if mode == keep.Old || !errors.Is(err, keep.ErrNoRoom) {
			return lease, data, err
		}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.news.has(address) {
		return keep.Lease{}, nil, errTooManyNew
	}
	var lease keep.Lease
	var data []byte
	var err error
	h.unlocked(func() { lease, data, err = h.store.Take(key, mode) })
	if err == nil {
		h.news.charge(address)
	}
	return lease, data, err
}

// load runs open in a room, whose actors get what was saved of them.
func (h *Hall) load(r *opened, mode keep.Mode, address string) (*tree.Widget, error) {
	lease, data, err := h.take(r.key, mode, address)
	if err != nil {
		_, isElsewhere := errors.AsType[*keep.Elsewhere](err)
		if !isElsewhere && problemOf(err) == brokenRoom && !errors.Is(err, keep.ErrExists) && !errors.Is(err, keep.ErrNotNow) {
			h.report.say(fmt.Sprintf("A room cannot be read: %v.", err))
		}
		return nil, err
	}
	life, end := context.WithCancel(h.life)
	r.end = end
	r.lines, r.savedSettings, r.failure = split(data)
	var frame *tree.Widget
	isOpen := r.failure == nil && h.inTurn(func() { r.run(life, func() { frame = h.furnish(r.code) }) })

	r.mu.Lock()
	failure := r.failure
	r.isOpening = false
	r.finishControls()
	var batch *keep.Batch
	if isOpen && failure == nil {
		r.lease = lease // Only now, so that half a room is never written.
		batch = r.put()
	}
	r.mu.Unlock()
	if batch == nil {
		end()
		h.store.Release(lease)
		if failure != nil {
			h.report.say(fmt.Sprintf("Room %s cannot be restored, as %v. It is kept as it was saved.", r.code, failure))
		}
		return nil, errBroken
	}
	if len(data) == 0 { // A code that somebody has seen must survive.
		_ = r.wrote(batch.Hurry()) // As after a move.
	}
	stop := context.AfterFunc(lease.Context, func() { h.lose(r) })
	context.AfterFunc(life, func() { stop() })
	return frame, nil
}

func (h *Hall) furnish(code string) *tree.Widget {
	var pictures []tree.Picture
	if !h.isSolo {
		pictures = append(pictures, h.control("exit", &sign{Code: code}))
	}
	if content := h.open(code); content != nil {
		pictures = append(pictures, tree.Capture(content))
	}
	frame := tree.NewFrame()
	frame.Set(pictures...)
	return frame
}

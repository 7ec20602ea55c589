package room

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/room/keep"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// The limits of a hall.
const (
	maxAwake         = 10_000 // rooms in memory
	newPerMinute     = 30
	guessesPerMinute = 10
)

// A Hall leads tabs into rooms. It is safe for concurrent use.
type Hall struct {
	// Frame is what shows it.
	Frame *tree.Widget

	name   string
	isSolo bool
	open   func(code string) any
	scope  *scope.Scope // of the cell
	life   context.Context
	store  *keep.Store
	home   *Home // nil if rooms end with the process
	report *reporter
	portal *tree.Widget
	list   *tree.Widget // the author's entrance

	mu       sync.Mutex // never held while the user's code runs
	visitors map[string]*visitor
	rooms    map[string]*opened // by code
	notices  map[string]*tree.Widget
	news     allowance
	guesses  allowance
	errands  int           // visitors on their way into a room
	idle     chan struct{} // closed when there are none
	listDue  bool
	authors  int
}

// A visitor is a tab that shows the hall, or did so when it was last in a room that is still in memory.
type visitor struct {
	origin, address string
	isHere          bool
	room            *opened // may be nil
	errand          int     // counts its wishes; only the last is carried out
	lease           *time.Timer
}

// NewHall returns a hall that ends with the calling cell.
func NewHall(isSolo bool, open func(code string) any) *Hall {
	h := &Hall{
		Frame: tree.NewFrame(), name: "hall", isSolo: isSolo, open: open, scope: scope.Current(), life: scope.Current().Life,
		store: &keep.Store{Backend: &keep.Memory{}}, report: &reporter{scope: scope.Current()}, portal: tree.NewPortal(),
		visitors: map[string]*visitor{}, rooms: map[string]*opened{}, notices: map[string]*tree.Widget{},
		news: allowance{count: newPerMinute}, guesses: allowance{count: guessesPerMinute},
	}
	if scope.InBubble() && h.scope.Owner != nil { // It can share no channel with the notebook around it.
		h.life = context.Background()
	}
	if home, ok := h.scope.Room.(*Home); ok {
		h.home, h.store = home, home.store
		home.addHall(h)
	}
	if !isSolo {
		h.portal.Set(h.control("entrance", &sign{}))
	}
	h.list = h.control("entrance", &sign{IsSolo: isSolo}).Widget
	h.Frame.Set(h.control("door", &sign{IsSolo: true}), tree.Picture{Format: tree.Nested, Widget: h.portal})
	return h
}

// Receive takes what tabs do to the hall's controls.
func (h *Hall) Receive(in tree.Input) {
	h.mu.Lock()
	defer h.mu.Unlock()
	v := h.visitors[in.Origin]
	if in.Action == tree.Off || h.life.Err() != nil {
		h.depart(v)
		return
	}
	if v == nil {
		v = &visitor{origin: in.Origin}
		h.visitors[in.Origin] = v
	}
	isNew := !v.isHere
	h.arrive(v, in)
	code := cleanCode(in.Value)
	switch {
	case h.isSolo && (in.Action == tree.On && isNew || in.Action == tree.Cancel):
		h.send(v, soloCode(v.origin), keep.OldOrNew)
	case h.isSolo && in.Action == tree.Submit && isAuthor(v.origin):
		h.send(v, code, keep.Old)
	case h.isSolo:
	case in.Action == tree.Click:
		h.send(v, newCode(), keep.New)
	case in.Action == tree.Submit, in.Action == tree.On && isNew && code != "":
		h.send(v, code, keep.Old)
	case in.Action == tree.Cancel, in.Action == tree.On && isNew:
		v.errand++
		h.move(v, nil, "")
	}
}

// isAuthor reports whether a tab is one of the notebook's own, which can run code anyway.
func isAuthor(origin string) bool {
	return !strings.HasPrefix(origin, tree.GuestOrigin) && !strings.HasPrefix(origin, tree.FakeOrigin)
}

// arrive takes a tab for closed once it has been silent for its lease. A guest's connection tells that.
func (h *Hall) arrive(v *visitor, in tree.Input) {
	if !v.isHere && isAuthor(v.origin) {
		h.authors++
	}
	v.isHere, v.address = true, cmp.Or(in.From, v.origin)
	if in.Lease == 0 || !isAuthor(v.origin) {
		return
	}
	if v.lease == nil {
		v.lease = time.AfterFunc(in.Lease, func() { h.Receive(tree.Input{Action: tree.Off, Origin: v.origin}) })
	}
	v.lease.Reset(in.Lease)
}

// depart leaves a tab its view of the room, so that one which reconnects sees no entrance in between.
func (h *Hall) depart(v *visitor) {
	if v == nil || !v.isHere {
		return
	}
	if isAuthor(v.origin) {
		h.authors--
	}
	if v.lease != nil {
		v.lease.Stop()
	}
	v.isHere = false
	v.errand++
	if v.room == nil {
		h.move(v, nil, "")
	} else {
		h.count(v.room, v, false)
	}
}

// move shows a visitor a room, or with nil the entrance and any problem. It needs the lock.
func (h *Hall) move(v *visitor, to *opened, problem string) {
	if old := v.room; old != nil && old != to {
		h.count(old, v, false)
		delete(old.visitors, v)
	}
	v.room = to
	switch {
	case to != nil:
		h.count(to, v, true)
		h.portal.Lead(v.origin, h.viewOf(to, v))
	case !v.isHere:
		delete(h.visitors, v.origin)
		h.portal.Lead(v.origin, nil)
	case problem != "":
		h.portal.Lead(v.origin, h.notice(problem))
	case isAuthor(v.origin):
		h.portal.Lead(v.origin, h.list)
	default:
		h.portal.Lead(v.origin, nil)
	}
	h.listChanged()
}

// Settled is closed once every tab that has asked for a room has its answer.
func (h *Hall) Settled() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.idle == nil {
		h.idle = make(chan struct{})
		close(h.idle)
	}
	return h.idle
}

// Owners returns the mailboxes of the actors that draw in a tab's room.
func (h *Hall) Owners(origin string) []tree.Owner {
	h.mu.Lock()
	defer h.mu.Unlock()
	if v := h.visitors[origin]; v != nil && v.room != nil {
		return v.room.frame.Owners()
	}
	return nil
}

// inTurn runs the user's code as a service of the cell, and reports whether it returned.
func (h *Hall) inTurn(f func()) (returned bool) {
	host, done := bridge.Current(), make(chan struct{})
	host.Go("room", func(context.Context) {
		defer close(done)
		defer func() {
			if value := recover(); value != nil {
				host.Panicked("the function that opens a room", value)
			}
		}()
		host.Turn(false, func() {
			reader := knobs.NewReader(h.life, nil)
			defer reader.Close()
			reader.Enter(true)
			defer reader.Leave()
			f()
		})
		returned = true
	})
	<-done
	return returned
}

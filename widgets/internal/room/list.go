package room

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxListed = 20
	listTime  = 200 * time.Millisecond
)

// listChanged has the author's list of rooms drawn again soon. It needs the lock.
func (h *Hall) listChanged() {
	if h.authors > 0 && !h.listDue {
		h.listDue = true
		time.AfterFunc(listTime, h.drawList)
	}
}

// drawList puts the fullest rooms first.
func (h *Hall) drawList() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.listDue = false
	var rooms []listed
	for code, r := range h.rooms {
		// Of solo rooms, the author sees their own already.
		if r.frame != nil && (!h.isSolo || r.isOfGuest) {
			rooms = append(rooms, listed{code, r.present})
		}
	}
	slices.SortFunc(rooms, func(a, b listed) int { return cmp.Or(b.Tabs-a.Tabs, strings.Compare(a.Code, b.Code)) })
	shown := min(len(rooms), maxListed)
	h.list.Set(tree.Picture{State: &sign{IsSolo: h.isSolo, Rooms: rooms[:shown], More: len(rooms) - shown}})
}

// viewOf returns what a visitor sees in a room. A solo hall has no entrance, so its author gets the list there.
func (h *Hall) viewOf(r *opened, v *visitor) *tree.Widget {
	if !h.isSolo || !isAuthor(v.origin) {
		return r.frame
	}
	room, view := tree.Picture{Format: tree.Nested, Widget: r.frame}, tree.NewFrame()
	if r.code == soloCode(v.origin) {
		view.Set(room, tree.Picture{Format: tree.Nested, Widget: h.list})
	} else {
		view.Set(h.control("exit", &sign{Code: r.code, IsSolo: true}), room)
	}
	return view
}

package tree

import (
	"maps"
	"slices"
	"strings"
)

// MaxTabs bounds the tabs that a widget keeps anything for.
const MaxTabs = 1024

// A private picture is what one tab sees in place of a frame's pictures.
type private struct {
	Picture
	version uint64 // of the frame, when it was set
}

// SetPrivate gives a tab a picture of its own, or with nil takes it away. Past
// MaxTabs, the picture that was set longest ago goes.
func (w *Widget) SetPrivate(origin string, p *Picture) {
	mu.Lock()
	defer mu.Unlock()
	changed := w.setPrivate(origin, p)
	if len(w.private) > MaxTabs {
		oldest := origin
		for other, p := range w.private {
			if p.version < w.private[oldest].version {
				oldest = other
			}
		}
		w.setPrivate(oldest, nil)
	}
	if changed {
		w.changed(map[*Widget]bool{})
	}
}

func (w *Widget) setPrivate(origin string, p *Picture) (changed bool) {
	old, had := w.private[origin]
	if p == nil {
		delete(w.private, origin)
		w.disown(old.Picture)
		return had
	}
	w.private[origin] = private{*p, w.version}
	w.adopt(*p)
	w.disown(old.Picture)
	return !had || !old.Equal(*p)
}

// Replace sets all that a frame shows in one step, so that no tab gets a mix of
// two states.
func (w *Widget) Replace(shared []Picture, own map[string]Picture) {
	mu.Lock()
	defer mu.Unlock()
	changed := w.set(shared)
	for origin, p := range own {
		changed = w.setPrivate(origin, &p) || changed
	}
	for origin := range w.private {
		if _, stays := own[origin]; !stays {
			changed = w.setPrivate(origin, nil) || changed
		}
	}
	if changed {
		w.changed(map[*Widget]bool{})
	}
}

// PicturesFor is like Pictures, as one tab sees them.
func (w *Widget) PicturesFor(origin string) []Picture {
	mu.Lock()
	defer mu.Unlock()
	return w.flatten(origin, false)
}

// Views returns what a frame shows to tabs in general, and to each that sees
// something private.
// It uses the memory of buffer.
func (w *Widget) Views(buffer []Picture) (shared []Picture, own map[string][]Picture) {
	mu.Lock()
	defer mu.Unlock()
	w.descend(map[*Widget]bool{}, func(within *Widget) {
		for origin := range within.private {
			if own == nil {
				own = map[string][]Picture{}
			}
			if own[origin] == nil {
				own[origin] = w.flatten(origin, true)
			}
		}
	})
	return w.flattenInto(buffer, "", true), own
}

// descend visits w and each widget that any tab sees within it.
func (w *Widget) descend(seen map[*Widget]bool, visit func(*Widget)) {
	seen[w] = true
	visit(w)
	for child := range w.children {
		if !seen[child] {
			child.descend(seen, visit)
		}
	}
}

// Admit records that a tab shows w. Past MaxTabs, the first to come is forgotten,
// unless it is a guest, whose going is never missed.
func (w *Widget) Admit(origin string) {
	mu.Lock()
	defer mu.Unlock()
	if !slices.Contains(w.viewers, origin) {
		w.viewers = append(w.viewers, origin)
		if len(w.viewers) > MaxTabs && !strings.HasPrefix(origin, GuestOrigin) {
			first := slices.IndexFunc(w.viewers, func(other string) bool { return !strings.HasPrefix(other, GuestOrigin) })
			w.viewers = slices.Delete(w.viewers, first, first+1)
		}
		w.audienceChanged()
	}
}

// Dismiss undoes Admit.
func (w *Widget) Dismiss(origin string) {
	mu.Lock()
	defer mu.Unlock()
	if i := slices.Index(w.viewers, origin); i >= 0 {
		w.viewers = slices.Delete(w.viewers, i, i+1)
		w.audienceChanged()
	}
}

// Audience returns the tabs that show w or a frame around it, in order.
func (w *Widget) Audience() []string {
	mu.Lock()
	defer mu.Unlock()
	var origins []string
	seen := map[*Widget]bool{}
	for pending := []*Widget{w}; len(pending) > 0; pending = pending[1:] {
		if next := pending[0]; !seen[next] && next.leads == nil { // A portal's tabs each see another frame.
			seen[next] = true
			origins = append(origins, next.viewers...)
			pending = slices.AppendSeq(pending, maps.Keys(next.parents))
		}
	}
	slices.Sort(origins)
	return slices.Compact(origins)
}

// An Owner is the mailbox of whatever draws a frame for its audience.
type Owner interface {
	// Redraw must not block or use any widget.
	Redraw()
}

// SetOwner must be called before w is in use.
func (w *Widget) SetOwner(owner Owner) { w.owner = owner }

func (w *Widget) audienceChanged() {
	for _, owner := range w.owners() {
		owner.Redraw()
	}
}

// owners leaves out those behind a portal, who have audiences of their own.
func (w *Widget) owners() (owners []Owner) {
	seen := map[*Widget]bool{}
	w.descend(seen, func(within *Widget) {
		if within.owner != nil {
			owners = append(owners, within.owner)
		}
		if within.leads != nil {
			for child := range within.children {
				seen[child] = true
			}
		}
	})
	return owners
}

// Owners returns those of w and of the frames within it.
func (w *Widget) Owners() []Owner {
	mu.Lock()
	defer mu.Unlock()
	return w.owners()
}

// IsPrivate reports whether w lies in private views, and nowhere else.
func (w *Widget) IsPrivate() bool {
	mu.Lock()
	defer mu.Unlock()
	return !w.isPublic(map[*Widget]bool{})
}

func (w *Widget) isPublic(seen map[*Widget]bool) bool {
	seen[w] = true
	if len(w.parents) == 0 || len(w.viewers) > 0 {
		return true
	}
	for parent := range w.parents {
		for _, p := range parent.pictures {
			for leaf := range p.leaves() {
				if leaf.Widget == w && !seen[parent] && parent.isPublic(seen) {
					return true
				}
			}
		}
	}
	return false
}

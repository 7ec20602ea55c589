package tabs

import (
	"slices"

	"github.com/gamebook/gamebook/internal/picture"
)

// maxSplices bounds what a still room remembers while the page around it moves.
const maxSplices = 16

// A room is a widget that only the guests with a passage to it see.
type room struct {
	id      string
	choices *choices       // nil until a picture has come
	origins map[string]int // and how many passages each has here
}

// A passage outlasts its guest's connection, so that one who comes back sees no other picture first.
type passage struct {
	portal string // the State of its opening part
	to     *room
}

// pass needs the lock.
func (p *Page) pass(next picture.Passage) {
	portal, mine := picture.PortalState(next.Portal), p.passages[next.Origin]
	if i := slices.IndexFunc(mine, func(old passage) bool { return old.portal == portal }); i >= 0 {
		old := mine[i].to
		if old.id == next.To {
			return
		}
		mine = slices.Delete(mine, i, i+1)
		old.origins[next.Origin]--
		if old.origins[next.Origin] == 0 {
			delete(old.origins, next.Origin)
		}
		if len(old.origins) == 0 {
			delete(p.rooms, old.id)
			delete(p.shelves, old.id)
		}
	}
	if next.To != "" && p.tabs[next.Origin] != nil {
		if p.rooms[next.To] == nil {
			p.rooms[next.To] = &room{id: next.To, origins: map[string]int{}}
		}
		p.rooms[next.To].origins[next.Origin]++
		mine = append(mine, passage{portal, p.rooms[next.To]})
	}
	p.passages[next.Origin] = mine
	if len(mine) == 0 {
		delete(p.passages, next.Origin)
	}
}

// keepRoom takes a picture that is of no widget on the page, and adds the tabs that it concerns.
func (p *Page) keepRoom(next picture.Picture, concerned []*Tab) []*Tab {
	add := func(origin string) {
		if t := p.tabs[origin]; t != nil {
			concerned = append(concerned, t)
		}
	}
	for _, passage := range next.Passages() {
		p.pass(passage)
		add(passage.Origin)
	}
	if r := p.rooms[next.Widget]; r != nil {
		r.choices = choicesOf(next)
		p.shelve(next)
		for origin := range r.origins {
			add(origin)
		}
	}
	return concerned
}

// through returns c with the rooms that a guest is in. It needs the lock.
func (p *Page) through(c *choice, origin string) *choice {
	for _, passage := range p.passages[origin] {
		if passage.to.choices != nil {
			c = passage.to.choices.of(origin).within(c, passage.portal)
		}
	}
	return c
}

type splice struct {
	outer  uint64
	portal string
	whole  *choice
}

// within returns outer with c in its portal. Tabs that see the same get the same choice, and so share the work.
func (c *choice) within(outer *choice, portal string) *choice {
	if i := slices.IndexFunc(c.splices, func(s splice) bool { return s.outer == outer.serial && s.portal == portal }); i >= 0 {
		return c.splices[i].whole
	}
	if len(outer.Views) == 0 || len(c.Views) == 0 {
		return outer
	}
	parts := outer.Views[0].Parts
	start := 1 + slices.IndexFunc(parts, func(part picture.Part) bool { return part.Kind == picture.Open && part.State == portal })
	if start == 0 {
		return outer
	}
	view := picture.View{Parts: slices.Concat(parts[:start], c.Views[0].Parts, parts[closeOf(parts, start):])}
	view.Files = slices.Concat(outer.Views[0].Files, c.Views[0].Files)
	whole := &choice{Picture: picture.Picture{Widget: outer.Widget, Views: []picture.View{view}}, serial: serials.Add(1)}
	if len(c.splices) >= maxSplices {
		c.splices = nil
	}
	c.splices = append(c.splices, splice{outer.serial, portal, whole})
	return whole
}

// closeOf returns the index of the part that ends the layout in which start lies.
func closeOf(parts []picture.Part, start int) int {
	depth := 0
	for i := start; i < len(parts); i++ {
		switch kind := parts[i].Kind; {
		case kind == picture.Open:
			depth++
		case kind == picture.Close && depth == 0:
			return i
		case kind == picture.Close:
			depth--
		}
	}
	return len(parts)
}

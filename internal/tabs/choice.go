package tabs

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/picture"
)

// Origins name tabs to a game.
const (
	// GuestPrefix starts the origin of every tab that came by a link.
	GuestPrefix = "guest-"
	// Notebook stands for all of a notebook's own tabs, as Jupyter sends each message to every one.
	Notebook = ""
)

// A choice is the part of a picture that some tabs may have.
type choice struct {
	picture.Picture
	serial  uint64
	splices map[splice]*choice // guarded by the page's mu

	mu    sync.Mutex
	since map[uint64][]byte // differences, by the serial of the choice that a tab has
}

var serials atomic.Uint64

// choices say who gets what of a picture. This is the one place where a private view is chosen.
type choices struct {
	shared *choice
	own    map[string]*choice // by origin
}

func choicesOf(p picture.Picture) *choices {
	choose := func(views ...picture.View) *choice {
		return &choice{Picture: picture.Picture{Widget: p.Widget, Views: views, Gone: p.Gone}, serial: serials.Add(1)}
	}
	if len(p.Views) <= 1 {
		return &choices{shared: choose(p.Views...)}
	}
	c := &choices{choose(p.Views[0]), map[string]*choice{}}
	ofNotebook := []picture.View{p.Views[0]}
	for _, view := range p.Views[1:] {
		alone := choose(picture.View{Parts: view.Parts, Files: view.Files})
		for _, origin := range view.Origins {
			c.own[origin] = alone
		}
		view.Origins = slices.DeleteFunc(slices.Clone(view.Origins), func(origin string) bool { return strings.HasPrefix(origin, GuestPrefix) })
		if len(view.Origins) > 0 {
			ofNotebook = append(ofNotebook, view)
		}
	}
	c.own[Notebook] = choose(ofNotebook...)
	return c
}

func (c *choices) of(origin string) *choice {
	if own, ok := c.own[origin]; ok {
		return own
	}
	return c.shared
}

// nothing is what a tab has of a widget at first.
var nothing = &choice{}

// difference starts from whatever a tab has. So one that has skipped pictures needs none
// of them, and can rebuild nothing but its own view. Tabs that have the same share the work.
func (c *choice) difference(old *choice) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.since == nil {
		c.since = map[uint64][]byte{}
	}
	if c.since[old.serial] == nil {
		c.since[old.serial] = picture.AppendDifference(nil, old.Picture, c.Picture)
	}
	return c.since[old.serial]
}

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
	splices []splice // guarded by the page's mu

	mu    sync.Mutex
	since []difference // nearly always one
}

// A difference is for the tabs that have the choice with that serial.
type difference struct {
	serial uint64
	bytes  []byte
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
	i := slices.IndexFunc(c.since, func(d difference) bool { return d.serial == old.serial })
	if i < 0 {
		i, c.since = len(c.since), append(c.since, difference{old.serial, picture.AppendDifference(make([]byte, 0, 48), old.Picture, c.Picture)})
	}
	return c.since[i].bytes
}

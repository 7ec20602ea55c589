// Package tabs keeps browser tabs up to date with widgets: who is here, who sees
// what, and what each has been sent. It is the same for Jupyter's comms and for a
// play page's WebSocket, which each add only a [Transport].
package tabs

import (
	"bytes"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/internal/picture"
)

// maxEager is how many tabs the goroutine that publishes serves itself. More are a crowd.
const maxEager = 4

// maxEagerInRooms is that for a round of many rooms, which runs on a goroutine of its own.
const maxEagerInRooms = 128

// Game is what guests act on. Its methods must not block.
type Game interface {
	// GuestInput passes on JSON from a guest's view of a widget.
	GuestInput(origin, widget string, message []byte)
	// GuestArrived says that a guest now sees a widget. resend asks for its picture.
	GuestArrived(origin, widget string, resend bool)
	// GuestLeft lets go of all that a guest held.
	GuestLeft(origin string)
}

// A Section is a run of items that keeps its place, and its views, by its ID.
type Section struct {
	ID    string
	Items []Item
	// IsGame has the section shown first, apart from the others. While it has no items, the page says that the game is starting.
	IsGame bool
}

// An Item is a live widget, or else a part that stands still.
type Item struct {
	// Role is a class of the page's style sheet.
	Role   string       `json:"role"`
	Widget string       `json:"widget,omitempty"`
	Part   picture.Part `json:"part,omitzero"`
}

// A Page is what some tabs show. It keeps only the newest state of each thing on
// it, and each tab takes what it lacks at its own pace. It is safe for concurrent use.
type Page struct {
	game  Game
	crowd crowd

	mu            sync.Mutex
	ended         bool
	maxGuests     int
	tabs          map[string]*Tab // by origin
	version       uint64
	title, banner string
	layout        notice
	sections      []*section
	widgets       map[string]*choices  // nil until a picture has come
	passages      map[string][]passage // by origin
	rooms         map[string]*room     // by widget
	shelves       map[string]shelf     // by widget
}

// A notice is JSON for pagerun.js, and the page's version when it was made.
type notice struct {
	text    []byte
	version uint64
}

type section struct {
	Section
	notice
}

// NewPage returns an empty page. One that no guest joins needs no game.
func NewPage(game Game) *Page {
	return &Page{game: game, title: "Gamebook", tabs: map[string]*Tab{}, passages: map[string][]passage{}, rooms: map[string]*room{}, shelves: map[string]shelf{}}
}

// SetTitle names the page in a browser's tab.
func (p *Page) SetTitle(title string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.title = title
	p.layOut()
}

// SetBanner shows a line that stays in sight, or with "" removes it.
func (p *Page) SetBanner(text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.banner = text
	p.layOut()
}

// SetSections replaces what the page shows. Guests can reach the widgets in these
// sections and no others. The sections must not change afterwards.
func (p *Page) SetSections(sections []Section) {
	p.mu.Lock()
	defer p.mu.Unlock()
	old := map[string]*section{}
	for _, s := range p.sections {
		old[s.ID] = s
	}
	p.sections = nil
	var widgets []string
	for _, next := range sections {
		s := old[next.ID]
		if s == nil || !reflect.DeepEqual(s.Section, next) {
			s = &section{Section: next}
			p.set(&s.notice, map[string]any{"type": "section", "id": s.ID, "items": append([]Item{}, s.Items...)})
		}
		p.sections = append(p.sections, s)
		for _, item := range s.Items {
			if item.Widget != "" {
				widgets = append(widgets, item.Widget)
			}
		}
	}
	p.setWidgets(widgets)
	p.layOut()
}

// SetWidgets is SetSections for a front end that lays the widgets out itself.
func (p *Page) SetWidgets(widgets []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.setWidgets(widgets)
}

func (p *Page) setWidgets(widgets []string) {
	old := p.widgets
	p.widgets = map[string]*choices{}
	for _, id := range widgets {
		_, isRepeated := p.widgets[id]
		known, stays := old[id]
		p.widgets[id] = known
		for _, t := range p.tabs {
			if !stays && !isRepeated && t.origin != Notebook {
				p.game.GuestArrived(t.origin, id, true)
			}
		}
	}
	maps.DeleteFunc(p.shelves, func(id string, _ shelf) bool { return !slices.Contains(widgets, id) && p.rooms[id] == nil })
	p.wakeAll()
}

func (p *Page) layOut() {
	ids := []string{}
	var games []string
	for _, s := range p.sections {
		ids = append(ids, s.ID)
		if s.IsGame {
			games = append(games, s.ID)
		}
	}
	layout := map[string]any{"type": "layout", "title": p.title, "banner": p.banner, "sections": ids}
	if games != nil {
		layout["games"] = games
	}
	p.set(&p.layout, layout)
}

func (p *Page) set(n *notice, content map[string]any) {
	text, _ := json.Marshal(content) // Strings and lists of them always encode.
	if !bytes.Equal(text, n.text) {
		p.version++
		*n = notice{text, p.version}
		p.wakeAll()
	}
}

func (p *Page) wakeAll() {
	for _, t := range p.tabs {
		t.wakeUp()
	}
}

// Publish takes the newest pictures of any widgets, and keeps those of the page's.
func (p *Page) Publish(pictures []picture.Picture) {
	tabs, ofPage := p.keep(pictures)
	if len(tabs) > maxEagerInRooms || ofPage && len(tabs) > maxEager {
		p.crowd.add(tabs)
		return
	}
	for _, t := range tabs {
		t.catchUp()
	}
}

// keep returns the tabs that may have news, which are all if it is of the page's own widgets.
func (p *Page) keep(pictures []picture.Picture) (tabs []*Tab, ofPage bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	isNews := false
	var inRooms []*Tab
	for _, next := range pictures {
		if _, shows := p.widgets[next.Widget]; shows {
			p.widgets[next.Widget], isNews = choicesOf(next), true
			p.shelve(next)
		} else {
			inRooms = p.keepRoom(next, inRooms)
		}
	}
	if !isNews {
		return inRooms, false
	}
	return slices.Collect(maps.Values(p.tabs)), true
}

// EndWidgets tells the tabs why all widgets on the page are gone.
func (p *Page) EndWidgets(reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range slices.Collect(maps.Keys(p.widgets)) {
		p.widgets[id] = choicesOf(picture.Picture{Widget: id, Gone: reason})
	}
	clear(p.passages)
	clear(p.rooms)
	p.wakeAll()
}

// End sends the tabs away for that reason, and lets no more join.
func (p *Page) End(reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended, p.widgets = true, nil
	for _, t := range p.tabs {
		t.transport.Close(reason)
	}
}

// A Description is what a build knows of a page before any cell has run.
type Description struct {
	// Name is that of the notebook's file.
	Name, Title string
	Preview     []byte `json:",omitempty"` // a PNG
	// HTML has the prose and code that the page shows, by the id of the cell.
	HTML map[string]string
}

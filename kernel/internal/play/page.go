package play

import (
	"bytes"
	"encoding/json"
	"net/url"
	"reflect"
	"sync"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// The browser's side of the messages here is described in page.js and socket.js.

// A Section is a run of items that keeps its place, and its views, by its ID.
type Section struct {
	ID    string
	Items []Item
}

// An Item is a live widget, or else a Part.
type Item struct {
	// Role is a class of page.css.
	Role   string `json:"role"`
	Widget string `json:"widget,omitempty"`
	Part   Part   `json:"part,omitzero"`
}

// A Part stands still. Its Kind is text, html, svg or png, which is in base64.
type Part struct {
	Kind string `json:"kind"`
	Data string `json:"data"`
}

// A Page is what one link shows. It keeps only the newest state of each thing on
// it, encoded once, and each guest takes what it lacks at its own pace. It is
// safe for concurrent use.
type Page struct {
	game   Game
	site   *site
	public *url.URL // nil without a proxy
	token  string
	secret []byte // from which origins are made

	mu            sync.Mutex
	ended         bool
	guests        map[string]*guest // by origin
	version       uint64
	title, banner string
	layout        slot
	sections      []*sectionSlot
	widgets       map[string]*slot
}

// A slot is the newest message about one thing, and the page's version when it came.
type slot struct {
	views
	version uint64
}

type sectionSlot struct {
	slot
	Section
}

// views are a message for guests, and those that some origins get instead.
type views struct {
	shared  *message
	private map[string]*message
}

func (v views) of(origin string) *message {
	if own, ok := v.private[origin]; ok {
		return own
	}
	return v.shared
}

func viewsOf(picture engine.Picture) views {
	id := encode(picture.Widget)
	v := views{widgetMessage(id, picture.Shared), map[string]*message{}}
	for content, origins := range picture.Private {
		wrapped := widgetMessage(id, []byte(content))
		for _, origin := range origins {
			v.private[origin] = wrapped
		}
	}
	return v
}

func encode(v any) []byte {
	data, _ := json.Marshal(v) // Strings and lists of them always encode.
	return data
}

func newPage(game Game, site *site, public *url.URL, token string) *Page {
	p := &Page{game: game, site: site, public: public, token: token, secret: newSecret(), title: "Gamebook", guests: map[string]*guest{}}
	p.layOut()
	return p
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
	old := map[string]*sectionSlot{}
	for _, s := range p.sections {
		old[s.ID] = s
	}
	oldWidgets := p.widgets
	p.sections, p.widgets = nil, map[string]*slot{}
	for _, section := range sections {
		s := old[section.ID]
		if s == nil || !reflect.DeepEqual(s.Items, section.Items) {
			s = &sectionSlot{Section: section}
			text := encode(map[string]any{"type": "section", "id": s.ID, "items": append([]Item{}, s.Items...)})
			p.set(&s.slot, views{shared: &message{text: text}})
		}
		p.sections = append(p.sections, s)
		for _, item := range s.Items {
			if item.Widget != "" && p.widgets[item.Widget] == nil {
				p.addWidget(item.Widget, oldWidgets[item.Widget])
			}
		}
	}
	p.layOut()
}

func (p *Page) addWidget(id string, known *slot) {
	if p.widgets[id] = known; known == nil {
		p.widgets[id] = &slot{}
		for origin := range p.guests {
			p.game.GuestArrived(origin, id, true)
		}
	}
}

func (p *Page) layOut() {
	ids := []string{}
	for _, s := range p.sections {
		ids = append(ids, s.ID)
	}
	text := encode(map[string]any{"type": "layout", "title": p.title, "banner": p.banner, "sections": ids})
	if p.layout.shared == nil || !bytes.Equal(text, p.layout.shared.text) {
		p.set(&p.layout, views{shared: &message{text: text}})
	}
}

func (p *Page) set(s *slot, v views) {
	p.version++
	*s = slot{v, p.version}
	for _, g := range p.guests {
		g.wakeUp()
	}
}

func (p *Page) publish(widget string, wrapped func() views) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.widgets[widget]; s != nil {
		p.set(s, wrapped())
	}
}

func (p *Page) endWidgets() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for id, s := range p.widgets {
		p.set(s, viewsOf(engine.Picture{Widget: id, Shared: []byte(`{"type":"gone","reason":"the game's program has stopped"}`)}))
	}
}

func (p *Page) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ended, p.widgets = true, nil
	for _, g := range p.guests {
		g.dismiss(linkEnded)
	}
}

// news appends the messages that g has yet to get. This is the one place where a
// private view is chosen.
func (p *Page) news(g *guest, messages []delivery) []delivery {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.layout.version > g.version {
		messages = append(messages, delivery{message: p.layout.shared})
	}
	for _, s := range p.sections {
		if s.version > g.version {
			messages = append(messages, delivery{message: s.shared})
			clear(g.sent) // It may hold widgets that have left. socket.js does the same.
		}
	}
	for id, s := range p.widgets {
		if next, base := s.of(g.origin), g.sent[id]; s.version > g.version && (base == nil || !bytes.Equal(next.text, base.text)) {
			messages, g.sent[id] = append(messages, delivery{next, base}), next
		}
	}
	g.version = p.version
	return messages
}

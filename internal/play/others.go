package play

import (
	"strings"

	"github.com/gamebook/gamebook/internal/tabs"
)

const linkEnded = "This link has ended. Ask whoever sent it for a new one."

// SetOthers puts more pages under the link. find is called, on any goroutine, whenever a
// guest asks for /TOKEN/NAME, its socket or its preview, where NAME ends in ".html". It returns
// a nil page for a name that it does not know.
//
// A guest has the same origin on each page. Their owners publish to them and set their
// titles, and they end with the link.
func (p *Page) SetOthers(find func(name string) (*tabs.Page, Head)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.findOther = find
}

// named returns the front page for "", and nil if there is no such page.
func (p *Page) named(name string) (*tabs.Page, Head) {
	p.mu.Lock()
	head, find := p.head, p.findOther
	p.mu.Unlock()
	if name == "" {
		return p.Page, head
	}
	if find == nil || !strings.HasSuffix(name, ".html") || strings.Contains(name, "/") {
		return nil, Head{}
	}
	other, head := find(name)
	if other == nil {
		return nil, Head{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.hasEnded {
		return nil, Head{}
	}
	p.others[other] = true
	return other, head
}

// endAll sends away the guests of every page under the link.
func (p *Page) endAll() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.hasEnded = true
	p.End(linkEnded)
	for other := range p.others {
		other.End(linkEnded)
	}
}

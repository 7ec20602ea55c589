// Package share gives the cells of a notebook links to pages of their widgets.
package share

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"slices"
	"sync"
	"time"

	"rsc.io/qr"

	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const (
	// maxShares bounds what a loop around Share can open.
	maxShares = 64
	// holdTime is how long a link on hold goes on showing what its cell shared last.
	holdTime = 3 * time.Second
	onHold   = "Waiting for the notebook to share its game again."
)

// A Server is the engine.Guests of one engine.
type Server struct {
	*play.Server
	// Usual fills in what a Share leaves empty.
	Usual play.Place

	mu     sync.Mutex // taken before the play server's
	shares []*share   // oldest first
}

// NewServer returns a server with no links. files are as in engine.Options.
func NewServer(files fs.FS) *Server {
	modules, _ := fs.Sub(files, "widgets/internal/browser") // The name is valid.
	return &Server{Server: play.NewServer(modules)}
}

// A share is a link that a cell has made. It is guarded by the Server's mu.
type share struct {
	cell    string
	id      int
	place   play.Place
	widgets []string
	page    *play.Page
	hold    *time.Timer // nil unless it waits for its cell to share again
}

func (l *share) show(widgets []string) {
	section := tabs.Section{ID: "game"}
	for _, widget := range widgets {
		section.Items = append(section.Items, tabs.Item{Role: "shared", Widget: widget})
	}
	l.widgets = widgets
	l.page.SetSections([]tabs.Section{section})
}

// Share gives a cell a link to a page of widgets.
func (s *Server) Share(cell string, asked engine.Share) (engine.Link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	l, err := s.linkFor(cell, play.Place{Addr: cmp.Or(asked.Addr, s.Usual.Addr), URL: cmp.Or(asked.URL, s.Usual.URL)})
	if err != nil {
		return engine.Link{}, err
	}
	l.id = asked.ID
	l.show(asked.Widgets)
	return engine.Link{Bundle: invitation(l.page), Renew: func() (map[string]string, error) { return s.renew(l) }}, nil
}

// linkFor takes the cell's first link on hold, so that each call of Share gets its own again.
func (s *Server) linkFor(cell string, at play.Place) (*share, error) {
	isHeld := func(l *share) bool { return l.cell == cell && l.hold != nil }
	if i := slices.IndexFunc(s.shares, func(l *share) bool { return isHeld(l) && l.place == at }); i >= 0 {
		l := s.shares[i]
		l.hold.Stop()
		l.hold = nil
		l.page.SetBanner("")
		return l, nil
	}
	s.endShares(isHeld) // The address has changed, and the new one may need the same port.
	if len(s.shares) >= maxShares {
		return nil, fmt.Errorf("this notebook has %d links, which is the limit", maxShares)
	}
	page, err := s.Open(at)
	if err != nil {
		return nil, err
	}
	l := &share{cell: cell, place: at, page: page}
	s.shares = append(s.shares, l)
	return l, nil
}

func (s *Server) renew(l *share) (bundle map[string]string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.shares, l) || l.hold != nil {
		return nil, errors.New("this link has ended")
	}
	page, err := s.Open(l.place) // first, so that the port stays open
	if err != nil {
		return nil, err
	}
	s.ClosePage(l.page)
	l.page = page
	l.show(l.widgets)
	return invitation(page), nil
}

// Update changes what a link shows.
func (s *Server) Update(asked engine.Share) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.shares {
		if l.id == asked.ID && l.hold == nil {
			l.show(asked.Widgets)
		}
	}
}

// Hold keeps a cell's links and their guests for its next run, and reports whether it has any.
func (s *Server) Hold(cell string) (hasLinks bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.shares {
		hasLinks = hasLinks || l.cell == cell
		if l.cell == cell {
			s.hold(l)
		}
	}
	return hasLinks
}

func (s *Server) hold(l *share) {
	if l.hold != nil {
		return
	}
	var hold *time.Timer
	hold = time.AfterFunc(holdTime, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if l.hold == hold && slices.Contains(s.shares, l) {
			l.show(nil)
			l.page.SetBanner(onHold)
		}
	})
	l.hold = hold
}

// EndHeld ends the links that a cell still has on hold.
func (s *Server) EndHeld(cell string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endShares(func(l *share) bool { return l.cell == cell && l.hold != nil })
}

// End ends all widgets. The links that Share made wait for their cells to run again.
func (s *Server) End(string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.shares {
		s.hold(l)
	}
	s.EndWidgets("the game's program has stopped")
}

func (s *Server) endShares(ends func(*share) bool) {
	for _, l := range s.shares {
		if ends(l) {
			s.ClosePage(l.page)
		}
	}
	s.shares = slices.DeleteFunc(s.shares, ends)
}

func invitation(p *play.Page) map[string]string {
	remark := "Anyone who has this link can play."
	if p.IsLocal() {
		remark = fmt.Sprintf(`This link works on this machine only. For other devices, first run os.Setenv(%q, "0.0.0.0:0").`, protocol.AddrVariable)
	}
	link := html.EscapeString(p.Link())
	picture := ""
	if code, err := qr.Encode(p.Link(), qr.M); err == nil { // A link of thousands of bytes has none.
		code.Scale = 4
		picture = `<img alt="QR code of the link" src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(code.PNG()) + `">`
	}
	return map[string]string{
		"text/plain": p.Link() + "\n" + remark,
		"text/html": fmt.Sprintf(`<div class="gamebook-share" style="overflow-wrap: anywhere">%s<p><a href="%s" target="_blank" rel="noopener noreferrer">%[2]s</a><br><small>%s</small></p></div>`,
			picture, link, html.EscapeString(remark)),
	}
}

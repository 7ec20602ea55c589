// Package play serves pages of live widgets to guests, who come by a link and
// can do nothing but watch and give input.
package play

import (
	"crypto/rand"
	"crypto/sha256"
	"io/fs"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// DefaultAddr is a free port that only this machine can reach.
const DefaultAddr = "127.0.0.1:0"

// farewellTime is how long Close gives guests to hear that their link has ended.
const farewellTime = time.Second

// Game is what guests act on: an *engine.Engine. Its methods must not block.
type Game interface {
	GuestInput(origin, widget string, message []byte)
	GuestArrived(origin, widget string, resend bool)
	GuestLeft(origin string)
}

// A Place is where a page is served.
type Place struct {
	// Addr is the HOST:PORT to listen on, or empty for DefaultAddr.
	Addr string
	// URL, unless it is empty, is where a proxy offers that address.
	URL string
}

// A Server is the engine.Guests of one engine. It listens only while it has a page.
type Server struct {
	// Game must be set before the first page is opened.
	Game Game
	// Usual fills in what a Share leaves empty.
	Usual Place

	files       fs.FS
	connections sync.WaitGroup

	mu     sync.Mutex // taken before a page's
	sites  map[string]*site
	pages  map[[sha256.Size]byte]*Page // by the hash of the token, so that timing tells nothing of it
	shares []*share                    // oldest first
}

// NewServer returns a server with no pages. files are as in engine.Options.
func NewServer(files fs.FS) *Server {
	return &Server{files: files, sites: map[string]*site{}, pages: map[[sha256.Size]byte]*Page{}}
}

// Open returns a new, empty page, whose link already answers.
func (s *Server) Open(at Place) (*Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.open(at)
}

func (s *Server) open(at Place) (*Page, error) {
	public, err := parsePublic(at.URL)
	if err != nil {
		return nil, err
	}
	site, err := s.siteAt(at.Addr)
	if err != nil {
		return nil, err
	}
	p := newPage(s.Game, site, public, rand.Text())
	site.pages++
	s.pages[hash(p.token)] = p
	return p, nil
}

func hash(token string) [sha256.Size]byte { return sha256.Sum256([]byte(token)) }

func (s *Server) find(token string) *Page {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pages[hash(token)]
}

func (s *Server) close(p *Page) {
	delete(s.pages, hash(p.token))
	p.end()
	if p.site.pages--; p.site.pages == 0 {
		delete(s.sites, p.site.addr)
		p.site.close()
	}
}

// Close ends all pages.
func (s *Server) Close() {
	s.mu.Lock()
	for _, p := range slices.Collect(maps.Values(s.pages)) {
		s.close(p)
	}
	s.shares = nil
	s.mu.Unlock()
	told := make(chan struct{})
	go func() {
		s.connections.Wait()
		close(told)
	}()
	select {
	case <-told:
	case <-time.After(farewellTime):
	}
}

// Publish sends a picture to the guests of the pages that show its widget.
func (s *Server) Publish(picture engine.Picture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wrapped := sync.OnceValue(func() views { return viewsOf(picture) })
	for _, p := range s.pages {
		p.publish(picture.Widget, wrapped)
	}
}

// End ends the links that Share made, and the widgets of other pages.
func (s *Server) End(string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endShares(func(*share) bool { return true })
	for _, p := range s.pages {
		p.endWidgets()
	}
}

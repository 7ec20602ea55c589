// Package play serves pages of live widgets to guests, who come by a link and
// can do nothing but watch and give input.
package play

import (
	"context"
	"crypto/sha256"
	"io/fs"
	"maps"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
)

// DefaultAddr is a free port that only this machine can reach.
const DefaultAddr = "127.0.0.1:0"

// farewellTime is how long Close gives guests to hear that their link has ended.
const farewellTime = time.Second

// A Place is where a page is served.
type Place struct {
	// Addr is the HOST:PORT to listen on, or empty for DefaultAddr.
	Addr string
	// URL, unless it is empty, is where a proxy offers that address.
	URL string
}

// A Page is what one link shows.
type Page struct {
	*tabs.Page
	site      *site
	public    *url.URL // nil without a proxy
	token     string
	secret    []byte // from which origins are made
	server    *Server
	guests    sync.Map    // by origin
	hasCopies atomic.Bool // other processes may serve its link

	mu        sync.Mutex // taken after the server's
	head      Head
	findOther func(name string) (*tabs.Page, Head)
	others    map[*tabs.Page]bool // that guests have been given
	hasEnded  bool
}

// A Server listens only while it has a page. It is safe for concurrent use.
type Server struct {
	// Game must be set before the first page is opened.
	Game tabs.Game
	// HasHealthCheck says that /healthz answers anybody.
	HasHealthCheck bool

	// MaxGuests, unless it is 0, is that of a port for a game that has a server to itself.
	MaxGuests int
	// Route, unless it is nil, is asked where to serve each guest, who has gone once ctx is done.
	Route func(ctx context.Context, page *tabs.Page) Route

	connections sync.WaitGroup
	*registry
}

// A registry is what a server has in common with its siblings.
type registry struct {
	modules fs.FS

	mu    sync.Mutex // taken before a page's
	sites map[string]*site
	pages map[[sha256.Size]byte]*Page // by the hash of the token, so that timing tells nothing of it
}

// NewServer returns a server with no pages. modules is the folder of the browser code that runs widgets.
func NewServer(modules fs.FS) *Server {
	return &Server{registry: &registry{modules: modules, sites: map[string]*site{}, pages: map[[sha256.Size]byte]*Page{}}}
}

// Sibling returns a server for another game, whose pages can have the same addresses as those of s.
func (s *Server) Sibling() *Server { return &Server{registry: s.registry} }

// Open returns a new, empty page, whose link already answers.
func (s *Server) Open(at Place) (*Page, error) { return s.OpenAs(at, NewIdentity()) }

// OpenAs is like Open for a page that may have been open before.
func (s *Server) OpenAs(at Place, id Identity) (*Page, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	public, err := parsePublic(at.URL)
	if err != nil {
		return nil, err
	}
	site, err := s.siteAt(at.Addr, public != nil)
	if err != nil {
		return nil, err
	}
	p := &Page{
		Page: tabs.NewPage(s.Game), site: site, public: public, token: id.Token, secret: []byte(id.Secret),
		server: s, others: map[*tabs.Page]bool{},
	}
	p.SetMaxGuests(s.MaxGuests)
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

// ClosePage ends a page's link.
func (s *Server) ClosePage(p *Page) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.close(p)
}

func (s *Server) close(p *Page) {
	if s.pages[hash(p.token)] != p {
		return
	}
	delete(s.pages, hash(p.token))
	p.endAll()
	p.site.pages--
	if p.site.pages == 0 {
		delete(s.sites, p.site.addr)
		p.site.close()
	}
}

// Close ends all pages.
func (s *Server) Close() {
	s.mu.Lock()
	for _, p := range slices.Collect(maps.Values(s.pages)) {
		if p.server == s {
			s.close(p)
		}
	}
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

// Publish sends pictures to the guests of the pages that show their widgets.
func (s *Server) Publish(pictures []picture.Picture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pages {
		if p.server == s {
			p.Publish(pictures)
		}
	}
}

// EndWidgets tells all guests why the widgets on their pages are gone.
func (s *Server) EndWidgets(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pages {
		if p.server == s {
			p.EndWidgets(reason)
		}
	}
}

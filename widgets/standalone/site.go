package standalone

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/markdown"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/session"
)

// A site is the notebooks of this process. It is the widgets' bridge.Host, and the tabs.Game of its pages.
type site struct {
	bridge.Standalone
	files   fs.FS
	session *session.Widgets
	books   []*book
	// isShared says that other processes serve the same game.
	isShared bool
	// drain passes on what has been printed so far, so that it comes before a display.
	drain func()
	// printing is the cell that is running, if any is.
	printing atomic.Pointer[output]

	publishing sync.Mutex
	converter  markdown.Converter
}

var running atomic.Pointer[site]

func newSite(files fs.FS, notebooks []Notebook) *site {
	s := &site{files: files, drain: func() {}}
	for _, n := range notebooks {
		b := &book{Notebook: n, site: s, ran: make(chan struct{}), outputs: map[string]*output{}}
		text, err := fs.ReadFile(files, path.Join("_pages", n.Page+".json"))
		if err == nil {
			err = json.Unmarshal(text, &b.Description)
		}
		if err != nil {
			fail(fmt.Errorf("reading the description of %s: %w", n.Page, err))
		}
		s.books = append(s.books, b)
	}
	s.session = session.Attach(s)
	running.Store(s)
	return s
}

func fail(err error) {
	fmt.Fprintln(os.Stderr, err)
	os.Exit(1)
}

// find returns nil for a name that no page has.
func (s *site) find(page string) *book {
	if i := slices.IndexFunc(s.books, func(b *book) bool { return b.Page == page }); i >= 0 {
		return s.books[i]
	}
	return nil
}

func (s *site) print(role string, text []byte) {
	if o := s.printing.Load(); o != nil {
		o.change(func() { o.Print(role, string(text)) })
	}
}

func (s *site) GuestInput(origin, widget string, message []byte) {
	s.session.ReceiveFrom(origin, widget, message)
}

func (s *site) GuestArrived(origin, widget string, resend bool) {
	s.session.Arrive(origin, widget, resend)
}

func (s *site) GuestLeft(origin string) { s.session.Depart(origin) }

func (*site) HasTabs() bool { return true }

func (*site) Markdown(source string) string { return markdown.ToHTML(source) }

func (s *site) Publish(pictures []picture.Picture) {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	for _, p := range pictures {
		s.converter.Convert(p)
	}
	for _, b := range s.books {
		if page := b.page.Load(); page != nil {
			page.Publish(pictures)
		}
	}
}

func (s *site) Display(bundle map[string]string, _ bool) (update func(map[string]string)) {
	s.drain()
	item := func(bundle map[string]string) tabs.Item {
		return tabs.ItemOf(bundle[bridge.WidgetMIME], bundle, markdown.ToHTML)
	}
	o := s.currentOutput()
	id := fmt.Sprint(o.displays.Add(1))
	o.change(func() { o.Add(id, item(bundle)) })
	return func(bundle map[string]string) { o.change(func() { o.Update(id, item(bundle)) }) }
}

// Share shows what the page does not yet, since the page is the link.
func (s *site) Share(widgets []string, _ func()) (update func([]string)) {
	o := s.currentOutput()
	o.change(func() {
		for _, widget := range widgets {
			if !o.book.shows(widget) {
				o.Add("", tabs.Item{Role: "display", Widget: widget})
			}
		}
		if shareRemark != "" {
			o.Add("", tabs.Still("notice", picture.Text, shareRemark))
		}
	})
	return func([]string) {}
}

func (s *site) Panicked(where string, value any) {
	fmt.Fprintln(os.Stderr, s.currentOutput().book.describe("panic in "+where, value))
}

package book

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/markup"
)

// maxLinked is how many notebooks run besides the first. Each has a process of its own.
const maxLinked = 16

// An arcade has the notebooks that links lead to from the first one, and starts each
// when its page is first asked for. It is safe for concurrent use.
type arcade struct {
	options Options // of the first notebook
	server  *play.Server
	folder  string     // of the first notebook, with no symbolic link in it
	full    *tabs.Page // in place of those past the limit
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	namesMu sync.Mutex
	hrefs   map[string]string // by resolved path
	paths   map[string]string // by the page's name

	mu    sync.Mutex // taken before namesMu
	limit int
	books map[string]*book // by the page's name
}

func newArcade(ctx context.Context, o Options, server *play.Server) (*arcade, error) {
	folder, err := resolve(filepath.Dir(o.Path))
	if err != nil {
		return nil, err
	}
	a := &arcade{
		options: o, server: server, folder: folder, full: tabs.NewPage(noGame{}), limit: maxLinked,
		hrefs: map[string]string{}, paths: map[string]string{}, books: map[string]*book{},
	}
	a.ctx, a.stop = context.WithCancel(ctx)
	a.full.SetBanner(fmt.Sprintf("This link has started %d other notebooks, which is the limit.", maxLinked))
	if first, err := resolve(o.Path); err == nil { // It may be a pipe, to which nothing links.
		a.hrefs[first] = "./"
	}
	return a, nil
}

func resolve(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// within resolves a path, and reports whether it is a plain file under the first notebook's folder.
func (a *arcade) within(path string) (resolved string, ok bool) {
	resolved, err := resolve(path)
	if err != nil {
		return "", false
	}
	relative, err := filepath.Rel(a.folder, resolved)
	if err != nil || !filepath.IsLocal(relative) {
		return "", false
	}
	info, err := os.Stat(resolved)
	return resolved, err == nil && info.Mode().IsRegular()
}

// link gives a page to a notebook that prose links to. Guests can open no others.
func (a *arcade) link(path string) (href string) {
	resolved, ok := a.within(path)
	if !ok {
		return ""
	}
	a.namesMu.Lock()
	defer a.namesMu.Unlock()
	if known := a.hrefs[resolved]; known != "" {
		return known
	}
	name := markup.PageName(path)
	for n := 2; a.paths[name] != ""; n++ {
		name = fmt.Sprintf("%s-%d.html", strings.TrimSuffix(markup.PageName(path), ".html"), n)
	}
	a.hrefs[resolved], a.paths[name] = name, path
	return name
}

// find is for play.Page.SetOthers.
func (a *arcade) find(name string) (*tabs.Page, play.Head) {
	a.namesMu.Lock()
	path := a.paths[name]
	a.namesMu.Unlock()

	a.mu.Lock()
	defer a.mu.Unlock()
	if path == "" || a.ctx.Err() != nil {
		return nil, play.Head{}
	}
	if a.books[name] == nil {
		if len(a.books) >= a.limit {
			return a.full, play.Head{}
		}
		b, err := a.start(path)
		if err != nil {
			log.New(a.options.Log, "", 0).Print(err)
			return nil, play.Head{}
		}
		a.books[name] = b
	}
	return a.books[name].view.page.Page, a.books[name].view.currentHead()
}

func (a *arcade) start(path string) (*book, error) {
	if _, ok := a.within(path); !ok {
		return nil, fmt.Errorf("%s is no longer a file under %s", path, a.folder)
	}
	file, first := openFile(path)
	if first.err != nil {
		return nil, first.err
	}
	o := a.options
	o.Path = path
	// The book's own link is told to nobody. Guests reach its page under the first one's.
	b, err := open(o, a.server.Sibling(), first.notebook, a.link)
	if err != nil {
		return nil, err
	}
	b.view.log.Printf("Starting %s.", path)
	a.running.Go(func() { b.serve(a.ctx, file, first.notebook) })
	return b, nil
}

func (a *arcade) close() error {
	a.stop()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running.Wait()
	failures := make(chan error, len(a.books))
	for _, b := range a.books {
		go func() { failures <- b.close() }()
	}
	var err error
	for range a.books {
		err = errors.Join(err, <-failures)
	}
	return err
}

// noGame is that of a page with no widgets.
type noGame struct{}

func (noGame) GuestInput(string, string, []byte) {}
func (noGame) GuestArrived(string, string, bool) {}
func (noGame) GuestLeft(string)                  {}

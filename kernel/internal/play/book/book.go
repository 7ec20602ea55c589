// Package book serves a whole notebook as a live page, and follows its file.
//
// After a save, the file is first checked from the top down, as a draft. If it
// compiles, a plan picks the cells that must run for the page to equal that of a
// fresh start, and spares those that have a game running.
package book

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/share"
)

// Options say what to serve and where.
type Options struct {
	Path  string
	Files fs.FS // as in engine.Options
	Place play.Place
	// Watch keeps the page equal to the file.
	Watch bool
	// NoCode keeps from guests all that is code or may quote it.
	NoCode bool
	// Ready is called once the page answers, before any cell runs.
	Ready func(*play.Page)
	// Log gets errors, and which cells run again.
	Log io.Writer
}

// A book is a notebook that is being served. One goroutine runs its cells.
type book struct {
	server   *share.Server
	engine   *engine.Engine
	view     *view
	hostDied atomic.Bool
	// adopted is the last reading whose cells were let run. Later ones take their ids from it.
	adopted atomic.Pointer[nbfile.Notebook]

	history
	compiled bool           // all of adopted does
	updates  int            // so far
	counts   map[string]int // by which drafts know a cell, by its id and source
	deleted  []string       // that the engine has yet to hear of
}

// Serve runs the notebook's cells, and serves it until ctx is done, with the notebooks that it links to.
func Serve(ctx context.Context, o Options) (err error) {
	file, first := openFile(o.Path)
	if first.err != nil {
		return first.err
	}
	server := share.NewServer(o.Files).Server
	linked, err := newArcade(ctx, o, server)
	if err != nil {
		return err
	}
	b, err := open(o, server, first.notebook, linked.link)
	if err != nil {
		return errors.Join(err, linked.close())
	}
	defer func() { err = errors.Join(err, linked.close(), b.close()) }()
	b.view.page.SetOthers(linked.find)
	o.Ready(b.view.page)
	b.serve(ctx, file, first.notebook)
	return nil
}

// serve returns when ctx is done.
func (b *book) serve(ctx context.Context, file *file, notebook *nbfile.Notebook) {
	if !b.view.watching {
		b.runAll(ctx, notebook)
		<-ctx.Done()
		return
	}
	var watcher sync.WaitGroup
	defer watcher.Wait()
	saves := make(chan save)
	watcher.Go(func() { file.watch(ctx, saves) })
	b.follow(ctx, saves, notebook)
}

// open takes a server that has no game yet. link is as for markup.Prose.
func open(o Options, server *play.Server, notebook *nbfile.Notebook, link func(string) string) (*book, error) {
	dir, err := filepath.Abs(filepath.Dir(o.Path))
	if err != nil {
		return nil, err
	}
	b := &book{server: &share.Server{Server: server, Usual: o.Place}, history: newHistory(), counts: map[string]int{}}
	b.engine = engine.New(engine.Options{Files: o.Files, Dir: dir, Tabs: noTabs{&b.hostDied}, Guests: b.server})
	b.server.Game = b.engine
	page, err := b.server.Open(o.Place)
	if err != nil {
		return nil, errors.Join(err, b.close())
	}
	b.adopted.Store(notebook)
	b.view = newView(page, o, link)
	b.view.setNotebook(notebook)
	return b, nil
}

func (b *book) close() error {
	defer b.server.Close()
	return b.engine.Close()
}

// noTabs stands for the notebook's own tabs: here everybody is a guest.
type noTabs struct{ hostDied *atomic.Bool }

func (noTabs) Begin(string)              {}
func (noTabs) Publish([]picture.Picture) {}
func (t noTabs) End(string)              { t.hostDied.Store(true) }

// runAll runs the cells once, until one fails.
func (b *book) runAll(ctx context.Context, notebook *nbfile.Notebook) {
	for _, c := range notebook.Runnable() {
		if ctx.Err() != nil || b.view.hasCrashed() {
			return
		}
		_, failure := b.execute(ctx, c, c.Source, b.view.begin(c.ID))
		if failure != nil && !c.MayFail() {
			return
		}
	}
}

// follow runs the cells, and again after each save that changes code. Such a save
// interrupts the cell that is running, which may be one that never ends.
func (b *book) follow(ctx context.Context, saves <-chan save, latest *nbfile.Notebook) {
	for ctx.Err() == nil {
		round, interrupt := context.WithCancel(ctx)
		done := make(chan struct{})
		go func(notebook *nbfile.Notebook) {
			defer close(done)
			b.update(round, notebook)
		}(latest)
		latest = b.awaitNewCode(ctx, saves, latest)
		interrupt()
		<-done
	}
}

// awaitNewCode shows each save, and returns the first that may have cells to run.
func (b *book) awaitNewCode(ctx context.Context, saves <-chan save, latest *nbfile.Notebook) *nbfile.Notebook {
	for {
		select {
		case <-ctx.Done():
			return latest
		case s := <-saves:
			if !b.show(s) {
				continue
			}
			if !slices.EqualFunc(latest.Runnable(), s.notebook.Runnable(), sameCode) || b.hostDied.Load() || b.view.awaitsSave() {
				return s.notebook
			}
			latest = s.notebook
		}
	}
}

// show puts a save on the page, and reports whether it could be read.
func (b *book) show(s save) bool {
	b.view.setFileError(s.err)
	if s.err != nil {
		return false
	}
	s.notebook.KeepIDs(b.adopted.Load())
	b.view.setNotebook(s.notebook)
	return true
}

func sameCode(a, b *nbfile.Cell) bool {
	return a.ID == b.ID && a.Source == b.Source && a.MayFail() == b.MayFail()
}

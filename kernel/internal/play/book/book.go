// Package book serves a whole notebook as a live page, and follows its file.
package book

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/play"
)

// Options say what to serve and where.
type Options struct {
	Path  string
	Files fs.FS // as in engine.Options
	Place play.Place
	// Watch runs the cells that change in the file.
	Watch bool
	// Ready is called once the page answers, before any cell runs.
	Ready func(*play.Page)
	// Log gets errors, and which cells run again.
	Log io.Writer
}

// A book is a notebook that is being served. One goroutine runs its cells.
type book struct {
	engine   *engine.Engine
	view     *view
	log      *log.Logger
	watching bool
	hostDied atomic.Bool

	notebook *nbfile.Notebook
	ran      map[string]string // the source with which each cell last ran to its end
	resume   string            // the cell that a save interrupted
	deleted  []string          // that the engine has yet to hear of
	runs     []string          // the cell of each run, by its count less one
}

// Serve runs the notebook's cells, and serves it until ctx is done.
func Serve(ctx context.Context, o Options) (err error) {
	file := newFile(o.Path)
	notebook, err := nbfile.Read(o.Path)
	if err != nil {
		return err
	}
	dir, err := filepath.Abs(filepath.Dir(o.Path))
	if err != nil {
		return err
	}
	server := play.NewServer(o.Files)
	server.Usual = o.Place
	defer server.Close()
	b := &book{log: log.New(o.Log, "", 0), watching: o.Watch, notebook: notebook, ran: map[string]string{}}
	b.engine = engine.New(engine.Options{Files: o.Files, Dir: dir, Tabs: noTabs{&b.hostDied}, Guests: server})
	defer func() { err = errors.Join(err, b.engine.Close()) }()
	server.Game = b.engine
	page, err := server.Open(o.Place)
	if err != nil {
		return err
	}
	b.view = newView(page)
	b.view.setNotebook(notebook)
	o.Ready(page)

	var watcher sync.WaitGroup
	defer watcher.Wait()
	saves := make(chan save)
	if o.Watch {
		watcher.Go(func() { file.watch(ctx, saves) })
	}
	b.follow(ctx, saves)
	return nil
}

// noTabs stands for the notebook's own tabs: here everybody is a guest.
type noTabs struct{ hostDied *atomic.Bool }

func (noTabs) Begin(string)           {}
func (noTabs) Publish(string, []byte) {}
func (t noTabs) End(string)           { t.hostDied.Store(true) }

// follow runs the cells, and again after each save that changes code. Such a save
// interrupts the cell that is running, which may be one that never ends.
func (b *book) follow(ctx context.Context, saves <-chan save) {
	for latest, isFirst := b.notebook, true; ctx.Err() == nil; isFirst = false {
		b.adopt(latest)
		round, interrupt := context.WithCancel(ctx)
		done := make(chan struct{})
		go func() {
			defer close(done)
			b.runPending(round, isFirst)
		}()
		latest = b.awaitNewCode(ctx, saves, latest)
		interrupt()
		<-done
	}
}

// awaitNewCode shows each save, and returns the first that has cells to run.
func (b *book) awaitNewCode(ctx context.Context, saves <-chan save, latest *nbfile.Notebook) *nbfile.Notebook {
	sameCode := func(a, b *nbfile.Cell) bool { return a.ID == b.ID && a.Source == b.Source }
	for {
		select {
		case <-ctx.Done():
			return latest
		case s := <-saves:
			if b.view.setFileError(s.err); s.err != nil {
				b.log.Print(s.err)
				continue
			}
			s.notebook.KeepIDs(latest)
			b.view.setNotebook(s.notebook)
			if !slices.EqualFunc(latest.Runnable(), s.notebook.Runnable(), sameCode) || b.hostDied.Load() {
				return s.notebook
			}
			latest = s.notebook
		}
	}
}

func (b *book) adopt(next *nbfile.Notebook) {
	stays := map[string]bool{}
	for _, c := range next.Runnable() {
		stays[c.ID] = true
	}
	for _, c := range b.notebook.Runnable() {
		if !stays[c.ID] {
			b.deleted = append(b.deleted, c.ID)
			delete(b.ran, c.ID)
		}
	}
	if b.hostDied.Swap(false) {
		clear(b.ran)
	}
	b.notebook = next
}

// runPending runs, in order, the cells that have not run as they are now. After
// an error it runs only the one that a save interrupted.
func (b *book) runPending(ctx context.Context, isFirst bool) {
	if len(b.deleted) > 0 {
		// An empty cell cannot fail in a way that the next would not.
		_ = b.engine.Execute(ctx, engine.Cell{ID: "deletions", Deleted: b.deleted}, b.view.begin("deletions"))
		b.deleted = nil
	}
	b.view.setFailure("")
	failed := false
	for _, c := range b.notebook.Runnable() {
		if ctx.Err() != nil {
			return
		}
		if b.ran[c.ID] == c.Source {
			if !c.MayFail() {
				b.view.clearError(c.ID) // An edit that did not compile has been taken back.
			}
			continue
		}
		if failed && c.ID != b.resume {
			continue
		}
		if !isFirst {
			b.log.Printf("Running %s.", b.notebook.Place(c))
		}
		if err := b.run(ctx, c); err != nil && !failed {
			failed = true
			b.view.setFailure(b.summarize(err))
		}
	}
}

func (b *book) run(ctx context.Context, c *nbfile.Cell) *engine.Error {
	b.runs = append(b.runs, c.ID)
	out := b.view.begin(c.ID)
	failure, _ := errors.AsType[*engine.Error](b.engine.Execute(ctx, engine.Cell{Code: c.Source, ID: c.ID, Count: len(b.runs)}, out))
	failure = b.inFile(failure)
	if b.resume == c.ID {
		b.resume = ""
	}
	if ctx.Err() != nil && failure != nil {
		b.resume = c.ID
		delete(b.ran, c.ID)
		return nil
	}
	out.end(failure)
	if failure == nil || c.MayFail() {
		b.ran[c.ID] = c.Source
		return nil
	}
	if !changedNothing(failure) {
		delete(b.ran, c.ID)
	}
	b.log.Printf("%s: %s", b.notebook.Place(c), strings.Join(failure.Lines(), "\n"))
	return failure
}

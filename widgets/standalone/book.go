package standalone

import (
	"fmt"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
	"github.com/gamebook/gamebook/widgets/internal/room"
)

// A book is a notebook, and the page that shows it.
type book struct {
	Notebook
	tabs.Description
	site *site
	page atomic.Pointer[tabs.Page] // nil until it is opened
	once sync.Once
	home *room.Home    // nil in a browser, where rooms end with the worker
	ran  chan struct{} // closed after the last cell

	mu      sync.Mutex
	outputs map[string]*output // by cell
}

// An output is the Owner of a cell's scope.
type output struct {
	tabs.Output // guarded by the book's mu
	book        *book
	displays    atomic.Int64
}

// open runs the cells on a page, unless they have one.
func (b *book) open(page *tabs.Page) *tabs.Page {
	b.once.Do(func() {
		page.SetTitle(b.Title)
		b.page.Store(page)
		b.change(func() {})
		go b.run()
	})
	return b.page.Load()
}

func (b *book) run() {
	defer close(b.ran)
	if b.home != nil {
		scope.Current().With(func(s *scope.Settings) { s.Room = b.home }).Enter()
		defer b.home.CellsRan()
	}
	for _, c := range b.Cells {
		if c.Run != nil && !b.runCell(c) {
			b.page.Load().SetBanner(fmt.Sprintf("The game could not start: cell[%d] has failed.", c.Number))
			return
		}
	}
}

func (b *book) runCell(c Cell) (ok bool) {
	s, o := b.site, &output{book: b}
	b.change(func() { b.outputs[c.ID] = o })
	s.printing.Store(o)
	defer func() {
		s.drain()
		s.printing.CompareAndSwap(o, nil)
		s.session.CellEnded()
	}()
	defer func() {
		if value := recover(); value != nil {
			fmt.Fprintln(os.Stderr, b.describe("panic", value))
		}
	}()
	scope.Current().With(func(s *scope.Settings) { s.Owner, s.Name = o, fmt.Sprintf("cell[%d]", c.Number) }).Run(func() { s.session.Busy(c.Run) })
	return true
}

// currentOutput gives a goroutine that no cell has started one that is on no page.
func (s *site) currentOutput() *output {
	if o, ok := scope.Current().Owner.(*output); ok {
		return o
	}
	return &output{book: s.books[0]}
}

func (o *output) change(f func()) { o.book.change(f) }

// change runs f under the lock, and then shows its effect.
func (b *book) change(f func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	f()
	b.page.Load().SetSections(b.sections())
}

func isGame(c Cell) bool { return slices.Contains(c.Tags, "game") }

func (b *book) sections() (sections []tabs.Section) {
	showsAll := !slices.ContainsFunc(b.Cells, isGame)
	for _, c := range b.Cells {
		if html := b.HTML[c.ID]; html != "" {
			role := "code"
			if c.IsProse {
				role = "prose"
			}
			sections = append(sections, tabs.Section{ID: c.ID, Items: []tabs.Item{tabs.Still(role, picture.HTML, html)}})
		}
		if o := b.outputs[c.ID]; o != nil && len(o.Items()) > 0 && (showsAll || isGame(c) || b.HTML[c.ID] != "") {
			sections = append(sections, tabs.Section{ID: c.ID + " output", Items: o.Items(), IsGame: isGame(c)})
		}
	}
	return sections
}

// shows needs the lock.
func (b *book) shows(widget string) bool {
	return slices.ContainsFunc(b.sections(), func(s tabs.Section) bool {
		return slices.ContainsFunc(s.Items, func(item tabs.Item) bool { return item.Widget == widget })
	})
}

// describe spells a panic that is being recovered, with its calls in cells.
func (b *book) describe(title string, value any) string {
	text, isText := value.(string)
	if !isText {
		text = pretty.Value(value)
	}
	lines := []string{fmt.Sprintf("%s: %s: %s", b.Name, title, text)}
	var callers [64]uintptr
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if strings.Contains(frame.Function, "/notebooks/") {
			_, function, _ := strings.Cut(path.Base(frame.Function), ".")
			lines = append(lines, fmt.Sprintf("%s:%d in %s", path.Base(frame.File), frame.Line, function))
		}
	}
	return strings.Join(lines, "\n\t")
}

package book

import (
	"log"
	"slices"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/markup"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// A view keeps a page equal to a notebook and its outputs, and tells the terminal
// what goes wrong. It is safe for concurrent use.
type view struct {
	page     *play.Page
	log      *log.Logger
	watching bool
	noCode   bool
	link     func(notebookPath string) (href string)

	mu       sync.Mutex
	notebook *nbfile.Notebook
	head     play.Head
	cells    []shownCell
	outputs  map[string]*output // by cell
	counted  []string           // the cell of each count, less one
	progress string
	troubles
}

type shownCell struct {
	id string
	// source is empty for a cell that has left the file, and whose game may still be running.
	source tabs.Item
	isGame bool
}

func newView(page *play.Page, o Options, link func(string) string) *view {
	return &view{
		page: page, log: log.New(o.Log, "", 0), watching: o.Watch, noCode: o.NoCode, link: link,
		outputs: map[string]*output{}, troubles: troubles{stuck: map[string]int{}},
	}
}

// change runs f under the lock, and then shows its effect.
func (v *view) change(f func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	f()
	sections, banner := v.sections(), v.banner()
	if v.noCode {
		sections, banner = v.withoutCode(sections), v.bannerWithoutCode()
	}
	v.page.SetSections(sections)
	v.page.SetBanner(banner)
}

func (v *view) sections() (sections []tabs.Section) {
	for _, c := range v.cells {
		// Apart, so that each line that a cell prints does not send its code again.
		if c.source != (tabs.Item{}) {
			sections = append(sections, tabs.Section{ID: c.id, Items: []tabs.Item{c.source}})
		}
		if items := slices.Concat(v.troublesOf(c.id), v.outputs[c.id].items()); len(items) > 0 || c.isGame {
			sections = append(sections, tabs.Section{ID: c.id + " output", Items: items, IsGame: c.isGame})
		}
	}
	return sections
}

func (v *view) setNotebook(notebook *nbfile.Notebook) {
	var cells []shownCell
	for _, c := range notebook.Cells {
		switch {
		case strings.TrimSpace(c.Source) == "":
		case c.Kind == nbfile.Code:
			cells = append(cells, shownCell{c.ID, item("code", "html", markup.Code(c.Source)), c.IsGame()})
		case c.Kind == nbfile.Markdown:
			cells = append(cells, shownCell{c.ID, item("prose", "html", markup.Prose(notebook, c, v.link)), false})
		}
	}
	head := v.currentHead()
	head.Title = markup.Title(notebook)
	if head.Preview == nil { // To paint it at each save would delay the cells.
		head.Preview = markup.Preview(notebook)
	}
	v.page.SetHead(head)
	v.change(func() { v.notebook, v.head, v.cells = notebook, head, v.withOldOutputs(cells) })
}

func (v *view) currentHead() play.Head {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.head
}

// withOldOutputs keeps a place for the output of each cell that has gone, until that is removed.
func (v *view) withOldOutputs(cells []shownCell) []shownCell {
	places := map[string]bool{}
	for _, c := range cells {
		places[c.id] = true
	}
	after, last := map[string][]shownCell{}, ""
	for _, old := range v.cells {
		if places[old.id] {
			last = old.id
		} else if v.outputs[old.id] != nil {
			after[last] = append(after[last], shownCell{id: old.id, isGame: old.isGame})
		}
	}
	all := after[""]
	for _, c := range cells {
		all = append(append(all, c), after[c.id]...)
	}
	return all
}

// count returns a new number, by which the engine's errors will mean a cell.
func (v *view) count(id string) int {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.counted = append(v.counted, id)
	return len(v.counted)
}

// announce tells the terminal that a cell runs.
func (v *view) announce(id string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, c := range v.notebook.Cells {
		if c.ID == id {
			v.log.Printf("Running %s.", v.notebook.Place(c))
		}
	}
}

// begin returns the output of a new run of a cell.
func (v *view) begin(id string) *output {
	o := &output{view: v, cell: id}
	v.change(func() {
		if earlier := v.outputs[id]; earlier != nil {
			o.earlier = earlier.earlier.Then(earlier.pieces)
		}
		v.outputs[id] = o
		v.dropPanics(id)
		delete(v.stuck, id)
		delete(v.marks, id)
	})
	return o
}

// aside returns an output that shows only progress and a crash.
func (v *view) aside() *output { return &output{view: v} }

// keepOnly takes away all that other cells than these have shown.
func (v *view) keepOnly(cells []*nbfile.Cell) {
	stays := map[string]bool{}
	for _, c := range cells {
		stays[c.ID] = true
	}
	v.change(func() {
		for id := range v.outputs {
			if !stays[id] {
				delete(v.outputs, id)
				delete(v.stuck, id)
				v.dropPanics(id)
			}
		}
	})
}

// clearRefusalOf is for an edit that could not run, and has been taken back.
func (v *view) clearRefusalOf(id string) {
	v.mu.Lock()
	o := v.outputs[id]
	isRefused := o != nil && o.failure != nil && !o.hasRun
	v.mu.Unlock()
	if isRefused {
		v.change(func() { o.failure = nil })
	}
}

// startOver is for a host that has gone, and all results with it.
func (v *view) startOver() {
	v.change(func() {
		v.troubles = troubles{fileError: v.fileError, stuck: map[string]int{}}
		clear(v.outputs)
	})
}

func item(role, kind, data string) tabs.Item {
	return tabs.Item{Role: role, Part: picture.Part{Kind: kind, Data: data}}
}

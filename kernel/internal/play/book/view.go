package book

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/play"
)

// A view keeps a page equal to a notebook and its outputs. It is safe for
// concurrent use.
type view struct {
	page *play.Page

	mu      sync.Mutex
	cells   []shownCell
	outputs map[string]*output // by cell
	// The banner is the first of these that is not empty.
	fileError, progress, failure string
}

type shownCell struct {
	id     string
	source play.Item
}

func newView(page *play.Page) *view { return &view{page: page, outputs: map[string]*output{}} }

// change runs f under the lock, and then shows its effect.
func (v *view) change(f func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	f()
	var sections []play.Section
	for _, c := range v.cells {
		// Apart, so that each line that a cell prints does not send its code again.
		sections = append(sections, play.Section{ID: c.id, Items: []play.Item{c.source}})
		if items := v.outputs[c.id].items(); len(items) > 0 {
			sections = append(sections, play.Section{ID: c.id + " output", Items: items})
		}
	}
	v.page.SetSections(sections)
	v.page.SetBanner(cmp.Or(v.fileError, v.progress, v.failure))
}

func (v *view) setNotebook(notebook *nbfile.Notebook) {
	var cells []shownCell
	runs := map[string]bool{}
	for _, c := range notebook.Cells {
		runs[c.ID] = c.Runs()
		switch {
		case strings.TrimSpace(c.Source) == "":
		case c.Kind == nbfile.Code:
			cells = append(cells, shownCell{c.ID, item("code", "html", highlight(c.Source))})
		case c.Kind == nbfile.Markdown:
			cells = append(cells, shownCell{c.ID, item("prose", "html", prose(c.Source))})
		}
	}
	v.page.SetTitle(filepath.Base(notebook.Name))
	v.change(func() {
		v.cells = cells
		for id := range v.outputs {
			if !runs[id] {
				delete(v.outputs, id)
			}
		}
	})
}

// setFileError keeps the file's path from guests.
func (v *view) setFileError(err error) {
	text := ""
	if bad, ok := errors.AsType[*nbfile.Error](err); ok {
		text = (&nbfile.Error{File: filepath.Base(bad.File), Line: bad.Line, Msg: bad.Msg}).Error()
	} else if errors.Is(err, fs.ErrNotExist) {
		text = "The notebook's file is gone"
	} else if err != nil {
		text = "The notebook's file cannot be read"
	}
	if err != nil {
		text += ". The last good code is still running."
	}
	v.change(func() { v.fileError = text })
}

func (v *view) setFailure(text string) { v.change(func() { v.failure = text }) }

func (v *view) clearError(id string) {
	v.change(func() {
		if o := v.outputs[id]; o != nil {
			o.failure = nil
		}
	})
}

// begin returns the output of a new run of a cell.
func (v *view) begin(id string) *output {
	o := &output{view: v}
	v.change(func() {
		if earlier := v.outputs[id]; earlier != nil {
			o.earlier = slices.Concat(earlier.earlier, earlier.pieces)
		}
		v.outputs[id] = o
	})
	return o
}

func item(role, kind, data string) play.Item {
	return play.Item{Role: role, Part: play.Part{Kind: kind, Data: data}}
}

package jupyter

import (
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// vscodeNotebook returns the file that a cell id of VS Code's names, or "" for any other id.
func vscodeNotebook(cellID string) string {
	if uri, err := url.Parse(cellID); err == nil && uri.Scheme == "vscode-notebook-cell" {
		return uri.Path
	}
	return ""
}

// deletions finds the cells that were deleted in VS Code, which does not say, from the saved
// notebook. VS Code's ids are not in that file, so a cell is first known there by its code.
type deletions struct {
	file     fs.FileInfo // as last read
	notebook *nbfile.Notebook
	unknown  map[string]string // the code of cells that have run and are not yet found in the file, by VS Code's id
	saved    map[string]string // the ids in the file of the others
}

func newDeletions() *deletions {
	return &deletions{unknown: map[string]string{}, saved: map[string]string{}}
}

// before notes that a cell is about to run, and returns those that have gone since the last.
func (d *deletions) before(cellID, code string) (gone []string) {
	path := vscodeNotebook(cellID)
	if path == "" {
		return nil
	}
	d.read(path)
	if d.notebook == nil {
		return nil
	}
	for id, savedID := range d.saved {
		if !slices.ContainsFunc(d.notebook.Cells, func(c *nbfile.Cell) bool { return c.ID == savedID }) {
			delete(d.saved, id)
			if id != cellID {
				gone = append(gone, id)
			}
		}
	}
	if d.saved[cellID] == "" {
		d.unknown[cellID] = strings.TrimSpace(strings.ReplaceAll(code, "\r\n", "\n"))
	}
	d.match()
	return gone
}

// read keeps the last reading of a file that is missing or half written.
func (d *deletions) read(path string) {
	file, err := os.Stat(path)
	if err != nil || !file.Mode().IsRegular() || file.Size() > maxNotebookBytes ||
		d.file != nil && file.ModTime().Equal(d.file.ModTime()) && file.Size() == d.file.Size() {
		return
	}
	notebook, err := nbfile.Read(path)
	if err != nil {
		return
	}
	if d.notebook != nil && (!d.notebook.HasIDs() || !notebook.HasIDs()) {
		notebook.KeepIDs(d.notebook)
	}
	d.file, d.notebook = file, notebook
}

// match pairs cells with those of the file, where the code leaves no doubt.
func (d *deletions) match() {
	withCode := map[string][]string{}
	for _, c := range d.notebook.Cells {
		if code := strings.TrimSpace(c.Source); c.Kind == nbfile.Code {
			withCode[code] = append(withCode[code], c.ID)
		}
	}
	for id, code := range d.unknown {
		if found := withCode[code]; len(found) == 1 && !slices.Contains(slices.Collect(maps.Values(d.saved)), found[0]) {
			d.saved[id] = found[0]
			delete(d.unknown, id)
		}
	}
}

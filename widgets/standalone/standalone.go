// Package standalone runs notebooks with no kernel: as a program that serves them, or, built
// for js/wasm, in a browser's worker. It is for the package main that gamebook build and
// gamebook export --app write. A notebook has no use for it.
package standalone

import (
	"io/fs"

	"github.com/gamebook/gamebook/widgets"
)

// A Cell is prose, or code with its function.
type Cell = struct {
	Number  int // as in cell[3], or 0 for prose
	ID      string
	Tags    []string
	IsProse bool
	Source  string
	Run     func()
}

// A Notebook is one page of a site.
type Notebook struct {
	// Page is its name in the address, such as "snake.html".
	Page  string
	Cells []Cell
}

// Main runs each notebook when its page is first opened, and the first at once. It does not return.
//
// In files, the folder _pages has a description of each page, and _files has what the cells
// find in their working folder.
func Main(files fs.FS, notebooks ...Notebook) { serve(newSite(files, notebooks)) }

// Result displays the values of a cell's last expression.
func Result(values ...any) {
	if s := running.Load(); s != nil {
		s.session.Result(values...)
	} else {
		widgets.Show(values...)
	}
}

package book

import (
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// maxPanics is how many the page and the terminal hear of, until those are cleared.
const maxPanics = 20

// troubles are the ways in which the page may fall short of its file. Each is told
// by its cell, in the banner and in the terminal.
type troubles struct {
	fileError string
	crash     *fault
	refusal   *fault // why the last save has not been let run
	failure   *fault // of a cell, which its output shows
	stuck     map[string]int
	panics    []*fault
	marks     map[string]string
}

func (v *view) banner() string {
	stillRuns := ""
	if v.crash == nil && len(v.outputs) > 0 {
		stillRuns = " The last good code is still running."
	}
	switch {
	case v.fileError != "":
		return v.fileError + stillRuns
	case v.progress != "":
		return v.progress
	case v.crash != nil:
		return v.headline(v.crash) + " " + v.afterCrash()
	case v.refusal != nil:
		return v.headline(v.refusal) + stillRuns
	case v.failure != nil:
		return v.headline(v.failure)
	}
	for _, c := range v.cells {
		if v.stuck[c.id] > 0 {
			return v.stuckText(c.id)
		}
	}
	if len(v.panics) > 0 {
		return v.headline(v.panics[0])
	}
	for _, c := range v.cells {
		if v.marks[c.id] != "" {
			return "The cell at " + v.place(c.id, 0) + " is out of date, so that a game can go on."
		}
	}
	return ""
}

func (v *view) afterCrash() string {
	if v.watching {
		return "Save the file to run it again."
	}
	return "Start gamebook play again to run it anew."
}

func (v *view) stuckText(id string) string {
	text := "The game that " + v.place(id, 0) + " started is stuck in a message."
	if v.watching {
		text += " A save that changes its code starts it again."
	}
	return text
}

// troublesOf returns what stands between a cell's code and its output.
func (v *view) troublesOf(id string) (items []tabs.Item) {
	for _, f := range slices.Concat([]*fault{v.crash, v.refusal}, v.panics) {
		if f != nil && f.cell == id {
			items = append(items, item("error", "text", v.report(f.Error)))
		}
	}
	if v.stuck[id] > 0 {
		items = append(items, item("error", "text", v.stuckText(id)))
	}
	if v.marks[id] != "" && v.crash == nil {
		items = append(items, item("stale", "text", v.inFile(v.marks[id])))
	}
	return items
}

// tell prints a fault in the terminal, where folders are no secret.
func (v *view) tell(f *fault) {
	text := v.inFile(strings.Join(f.Lines(), "\n"))
	for _, c := range v.notebook.Cells {
		if c.ID == f.cell {
			text = v.notebook.Place(c) + ": " + text
		}
	}
	v.log.Print(text)
}

func (v *view) setFileError(err error) {
	v.change(func() {
		v.fileError = ""
		if err != nil {
			v.fileError = describeFileError(err)
			v.log.Print(err)
		}
	})
}

func (v *view) setRefusal(f *fault) {
	v.change(func() {
		v.refusal = f
		if f != nil {
			v.tell(f)
		}
	})
}

// fail takes the error of a cell. The banner keeps the first.
func (v *view) fail(f *fault) {
	v.change(func() {
		v.tell(f)
		if v.failure == nil {
			v.failure = f
		}
	})
}

func (v *view) clearFailures() { v.change(func() { v.failure = nil }) }

func (v *view) setMarks(marks map[string]string) {
	v.change(func() {
		for _, c := range v.notebook.Cells {
			if text := marks[c.ID]; text != "" && text != v.marks[c.ID] {
				v.log.Printf("%s: %s", v.notebook.Place(c), v.inFile(text))
			}
		}
		v.marks = marks
	})
}

// blame puts an error under the cell of its innermost call, or else under its owner.
func (v *view) blame(failure *engine.Error, owner string) *fault {
	f := &fault{Error: failure, cell: v.cellOf(strings.Join(failure.Details, "\n")), owner: owner}
	if !slices.ContainsFunc(v.cells, func(c shownCell) bool { return c.id == f.cell }) {
		f.cell = owner
	}
	return f
}

func (o *output) Panicked(failure *engine.Error) {
	v := o.view
	v.change(func() {
		isKnown := func(f *fault) bool { return f.owner == o.cell && v.report(f.Error) == v.report(failure) }
		if len(v.panics) < maxPanics && !slices.ContainsFunc(v.panics, isKnown) {
			f := v.blame(failure, o.cell)
			v.panics = append(v.panics, f)
			v.tell(f)
		}
	})
}

func (o *output) Stuck(change int) {
	v := o.view
	v.change(func() {
		v.stuck[o.cell] = max(0, v.stuck[o.cell]+change)
		if change > 0 {
			v.log.Print(v.stuckText(o.cell))
		}
	})
}

func (o *output) Died(failure *engine.Error) {
	v := o.view
	v.change(func() {
		// The rest is advice for a notebook whose cells are run by hand.
		frames := slices.DeleteFunc(slices.Clone(failure.Details), func(line string) bool { return !cellPlace.MatchString(line) })
		v.crash = v.blame(&engine.Error{Name: failure.Name, Message: failure.Message, Details: frames}, o.cell)
		clear(v.stuck)
		v.tell(v.crash)
		v.log.Print(v.afterCrash())
	})
}

// clearFaults forgets the panics of what these cells have started.
func (v *view) clearFaults(owners []string) {
	if len(owners) > 0 {
		v.change(func() { v.dropPanics(owners...) })
	}
}

func (v *view) dropPanics(owners ...string) {
	v.panics = slices.DeleteFunc(v.panics, func(f *fault) bool { return slices.Contains(owners, f.owner) })
}

func (v *view) cellsWithFaults() (owners []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, f := range v.panics {
		owners = append(owners, f.owner)
	}
	return owners
}

func (v *view) stuckCells() map[string]bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	stuck := map[string]bool{}
	for id := range maps.Keys(v.stuck) {
		stuck[id] = v.stuck[id] > 0
	}
	return stuck
}

func (v *view) hasCrashed() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.crash != nil
}

// awaitsSave reports whether even a save that changes no cell may help.
func (v *view) awaitsSave() bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.refusal != nil || slices.ContainsFunc(slices.Collect(maps.Values(v.stuck)), func(n int) bool { return n > 0 })
}

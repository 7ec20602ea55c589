package stale

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// maxNamed is how many names a Mark spells out.
const maxNamed = 4

// A Mark says why a cell is stale.
type Mark struct {
	// File names the cell as errors do.
	File string
	// Reason is a sentence that names the cause, and Advice one that says what to run.
	Reason, Advice string
	// First is the id of the cell to run first, which is this one unless it only depends on a stale one.
	First string
}

// Marks returns the stale cells by id.
func (t *Tracker) Marks() map[string]Mark {
	marks := map[string]Mark{}
	maps.DeleteFunc(t.suspects, func(r *Run, _ bool) bool { return t.isReplaced(r) })
	bySerial := func(a, b *Run) int { return cmp.Compare(a.serial, b.serial) }
	for queue := slices.SortedFunc(maps.Keys(t.suspects), bySerial); len(queue) > 0; queue = queue[1:] {
		r := queue[0]
		if reason := t.reason(r); reason != "" {
			marks[r.cell] = Mark{File: r.file, Reason: reason, Advice: "Run this cell again.", First: r.cell}
		} else if key := t.fromStaleCell(r, marks); key != "" {
			source := marks[t.names[key].setBy.cell]
			marks[r.cell] = Mark{
				File: r.file, First: source.First,
				Reason: fmt.Sprintf("This cell used %s from %s, which is stale.", mark.Clean(key), source.File),
				Advice: fmt.Sprintf("Run %s first.", marks[source.First].File),
			}
		} else {
			continue
		}
		for _, key := range slices.Concat(r.declares, r.assigned) {
			for _, reader := range t.readers[key] {
				if i, found := slices.BinarySearchFunc(queue, reader, bySerial); !found && i > 0 && !t.isReplaced(reader) {
					queue = slices.Insert(queue, i, reader)
				}
			}
		}
	}
	return marks
}

// reason names the changes by the last cell that made any, or returns "".
func (t *Tracker) reason(r *Run) string {
	var changer *Run
	var keys []string
	for key, u := range r.used {
		n := t.names[key]
		if n == nil || !t.outdates(n, r, u) {
			continue
		}
		if changer == nil || n.setBy.serial > changer.serial {
			changer, keys = n.setBy, nil
		}
		if n.setBy == changer {
			keys = append(keys, mark.Clean(key))
		}
	}
	switch {
	case changer != nil:
		file := cmp.Or(t.runs[changer.cell], changer).file
		return fmt.Sprintf("This cell used %s, which %s has changed since.", list(keys), file)
	case r.keeps != "":
		return fmt.Sprintf("What this cell started keeps working with the old %s.", r.keeps)
	}
	return ""
}

func (t *Tracker) outdates(n *name, r *Run, u *use) bool {
	switch {
	case n.setBy.serial <= r.serial || n.version == u.version:
		return false
	case u.cell == r.cell: // Running it again would only bring its own declaration back.
		return n.cell == r.cell
	case n.setBy.cell == u.cell || n.setBy.first < r.first:
		return true
	}
	// A later cell has taken the name over. What this one printed still reads true from the top down.
	return r.isRunning || u.onlyShown || slices.ContainsFunc(r.declares, func(key string) bool { return t.isVariableOf(key, r) })
}

func (t *Tracker) isVariableOf(key string, r *Run) bool {
	n := t.names[key]
	return n != nil && n.kind == notebook.Var && n.setBy == r
}

// fromStaleCell returns a variable that r used and a stale cell computed, or "".
// A widget is no worse for that.
func (t *Tracker) fromStaleCell(r *Run, marks map[string]Mark) (first string) {
	for key := range r.used {
		n := t.names[key]
		if n == nil || n.kind != notebook.Var || n.isWidget || n.setBy.serial > r.serial {
			continue
		}
		if _, isStale := marks[n.setBy.cell]; isStale && (first == "" || key < first) {
			first = key
		}
	}
	return first
}

func list(names []string) string {
	slices.Sort(names)
	if len(names) > maxNamed {
		names = append(names[:maxNamed-1], fmt.Sprint(len(names)-maxNamed+1, " more"))
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

package book

import (
	"fmt"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A cell is one of the file's, as its draft has it.
type cell struct {
	*nbfile.Cell
	*engine.Outline
	// code is its source without the commands, if those have just run into begun.
	code  string
	begun *output
	// commands are its own and those above it, on which anything may depend.
	commands string
	// needsAll says that it wants even the names that its declarations only mention as the cells above leave them.
	needsAll bool
	// refusal is why it does not compile, if it may fail.
	refusal *engine.Error
}

// A version is what a name stands for at some point. The zero one is an undeclared name.
type version struct {
	engine.Name
	// A variable also has the run that declared it, and the runs that may have changed it since.
	run     runID
	changes string
}

// A runID tells one run of a cell from the others.
type runID struct {
	cell string
	plan int
}

func (id runID) String() string { return fmt.Sprintf("<%s %d>", id.cell, id.plan) }

func (v version) isVariable() bool { return v.Kind == notebook.Var }

// declared is v before any change.
func (v version) declared() version { return version{Name: v.Name, run: v.run} }

// names are versions by key.
type names map[string]version

// pick returns the versions that a cell gets from other cells.
func (n names) pick(c *cell) names {
	picked := names{}
	for _, key := range c.Uses {
		if v, ok := n[key]; ok && !c.declaresCode(key) {
			picked[key] = v
		}
	}
	return picked
}

func (c *cell) declaresCode(key string) bool {
	name, ok := c.Declares[key]
	return ok && name.Kind != notebook.Var
}

// apply gives the names the effect of a run of c, except for those to keep.
func (n names) apply(c *cell, r *record, keep []string) {
	for _, key := range r.changed {
		n.change(key, r.id.String())
	}
	for key, name := range c.Declares {
		switch {
		case slices.Contains(keep, key):
		case name.Kind == notebook.Var:
			n[key] = r.variables[key]
		default:
			n[key] = version{Name: name}
		}
	}
}

func (n names) change(key, by string) {
	if v := n[key]; v.isVariable() {
		v.changes += by
		n[key] = v
	}
}

// advance goes past a cell as a fresh start would. r is nil if it has never run.
func (n names) advance(c *cell, r *record) {
	for _, key := range c.Removes {
		delete(n, key)
	}
	if r == nil {
		r = newRecord(c, runID{cell: c.ID}, n)
	}
	n.apply(c, r, nil)
}

// A record is what is known of the last run of a cell.
type record struct {
	id                         runID
	source, packages, commands string
	saw                        names // what it used
	variables                  names // that it declared
	// changed are the variables that it may have changed, and inPlay those that its game may.
	changed, inPlay []string
	// doubts are names that it could not get as the file has them, each with the game in the way.
	doubts map[string]string

	failure     *engine.Error
	interrupted bool
}

func newRecord(c *cell, id runID, above names) *record {
	r := &record{id: id, source: c.Source, packages: c.Packages, commands: c.commands, saw: above.pick(c), variables: names{}, changed: c.Changes}
	for key, name := range c.Declares {
		if name.Kind == notebook.Var {
			r.variables[key] = version{Name: name, run: id}
		}
	}
	return r
}

// fits reports whether running c below these names would do what it did.
func (r *record) fits(c *cell, above names) bool {
	return r != nil && r.source == c.Source && r.packages == c.Packages && r.commands == c.commands && maps.Equal(r.saw, above.pick(c))
}

// A history is what has run in the host, and what that has left there.
type history struct {
	records map[string]*record // by cell
	held    names
	// copies keep the variables of games while other cells have their names.
	copies map[copyKey]variableCopy
	plans  int // so far
}

type copyKey struct {
	key string
	run runID
}

type variableCopy struct {
	name string // in the host
	version
}

func newHistory() history {
	return history{records: map[string]*record{}, held: names{}, copies: map[copyKey]variableCopy{}}
}

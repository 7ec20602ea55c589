// Package stale knows what each cell's last run declared and used, and so which
// cells have results that are out of date.
//
// Each name has a version: the value of a constant or of a plain variable, the
// text of a function, and otherwise the run that declared it. A cell is stale
// while a name that it used has another version than it had then.
package stale

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A Tracker follows the cells of one notebook. Its zero value is not usable.
type Tracker struct {
	names   map[string]*name    // by key
	methods map[string][]string // keys, by "." and the method's name
	runs    map[string]*Run     // the last of each cell
	serial  int                 // of the last run

	// These spare a search through all runs. They may hold runs that have been replaced.
	readers  map[string][]*Run // by key
	suspects map[*Run]bool     // that used something which has been set since
	running  []*Run
}

// A name is a constant, function, method or variable as it is now.
type name struct {
	kind    notebook.Kind
	version string
	cell    string // that declared it
	setBy   *Run   // that gave it this version
	// uses are those of a function. A layout has the widgets in it as shown.
	uses     uses
	isWidget bool
}

// A Run is one run of a cell.
type Run struct {
	cell, file string
	serial     int
	first      int // the serial of the cell's first run, which stands for its place in the notebook

	update             *notebook.Update // until the run has ended
	replaced           map[string]*name // likewise; nil for a name that was not there
	declares, mentions []string
	assigned           []string
	used               map[string]*use // by key
	isRunning          bool            // it has an actor or a listener
	hasActor           bool
	keeps              string // what its closures have an old version of
}

type use struct {
	version   string
	cell      string // that had declared the name
	onlyShown bool   // so that its output can follow the name
}

// New returns the tracker of an empty notebook.
func New() *Tracker {
	return &Tracker{names: map[string]*name{}, methods: map[string][]string{}, runs: map[string]*Run{}, readers: map[string][]*Run{}, suspects: map[*Run]bool{}}
}

// Delete forgets cells that are gone.
func (t *Tracker) Delete(cells []string) {
	for _, cell := range cells {
		delete(t.runs, cell)
	}
}

// ForgetRuns is for a host that has gone, and all results with it.
func (t *Tracker) ForgetRuns() { clear(t.runs) }

// Begin takes note of a cell that is about to run, and completes the request to the host.
func (t *Tracker) Begin(update *notebook.Update, isTest bool, request *protocol.Run) *Run {
	t.serial++
	r := &Run{cell: request.Cell, file: request.File, serial: t.serial, first: t.serial, update: update, used: map[string]*use{}, replaced: map[string]*name{}}
	if last := t.runs[r.cell]; last != nil {
		r.first = last.first
	}
	t.runs[r.cell] = r
	t.declareCode(r)

	own := usesOfStatements(update.Entry)
	r.mentions, r.assigned = update.Mentions(), own.assigned
	for _, d := range update.Declared {
		r.declares = append(r.declares, d.Key())
		if d.Kind == notebook.Func && (d.Once || d.Name == "main" || isTest || strings.HasPrefix(d.Name, "init_")) {
			own.read = append(own.read, d.Key())
		}
	}
	variables := variablesOf(update)
	r.declares = append(r.declares, variables...)
	all := t.reach(own)
	r.noteUses(t, all, slices.Concat(variables, r.assigned))

	request.Sets = r.named(slices.Concat(variables, r.assigned))
	request.Reads = r.named(slices.Collect(maps.Keys(r.used)))
	isOwn := func(path string) bool { return slices.Contains(variables, rootOf(path)) }
	request.Follows = r.named(slices.DeleteFunc(t.withContents(all.shown), isOwn))
	return r
}

func variablesOf(update *notebook.Update) (keys []string) {
	for _, v := range update.Entry.Declared {
		keys = append(keys, v.Key())
	}
	return keys
}

func rootOf(path string) string {
	root, _, _ := strings.Cut(path, ".")
	return root
}

func (t *Tracker) isReplaced(r *Run) bool { return t.runs[r.cell] != r }

// suspect notes that a name has been set.
func (t *Tracker) suspect(key string) {
	t.readers[key] = slices.DeleteFunc(t.readers[key], t.isReplaced)
	for _, r := range t.readers[key] {
		t.suspects[r] = true
	}
}

// declareCode brings the constants, functions and methods up to date.
func (t *Tracker) declareCode(r *Run) {
	for _, d := range r.update.Decls {
		now := &name{kind: d.Kind, cell: d.CellID, setBy: r}
		r.replaced[d.Key()] = t.names[d.Key()]
		switch {
		case d.Link || d.Name == "_" || d.Kind == notebook.Var:
			continue
		case d.Kind == notebook.Type: // Its values move with it.
			delete(t.names, d.Key())
			continue
		case d.Kind == notebook.Const:
			constant := r.update.Info.Defs[d.Ident].(*types.Const)
			now.version = fmt.Sprint(constant.Type(), " ", constant.Val().ExactString())
		default:
			now.version = gotext.Compact(d.Source.Slice(d.Node))
			now.uses = usesOfFunction(d.Node.(*ast.FuncDecl), r.update.Info)
		}
		before := t.names[d.Key()]
		if before == nil && d.Kind == notebook.Method {
			t.methods["."+d.Name] = append(t.methods["."+d.Name], d.Key())
		}
		if before != nil && before.version == now.version {
			now.setBy = before.setBy
		}
		t.names[d.Key()] = now
		t.suspect(d.Key())
	}
}

// reach adds the uses of the functions that code calls, at any remove.
func (t *Tracker) reach(code uses) (all uses) {
	all.shown = code.shown
	seen := map[string]bool{}
	for queue := code.read; len(queue) > 0; queue = queue[1:] {
		key := queue[0]
		if seen[key] {
			continue
		}
		seen[key] = true
		queue = append(queue, t.methods[key]...)
		if n := t.names[key]; n != nil {
			all.read = append(all.read, key)
			if n.kind != notebook.Var {
				queue, all.shown = append(queue, n.uses.read...), append(all.shown, n.uses.shown...)
			}
		}
	}
	return all
}

// withContents adds the widgets that lie in those variables which are layouts.
func (t *Tracker) withContents(shown []string) []string {
	var paths []string
	for queue := slices.Clone(shown); len(queue) > 0; queue = queue[1:] {
		if slices.Contains(paths, queue[0]) {
			continue
		}
		paths = append(paths, queue[0])
		if n := t.names[queue[0]]; n != nil {
			queue = append(queue, n.uses.shown...)
		}
	}
	return paths
}

// noteUses leaves out the variables that the cell sets itself.
func (r *Run) noteUses(t *Tracker, all uses, sets []string) {
	slices.Sort(sets)
	note := func(key string, onlyShown bool) {
		_, isSet := slices.BinarySearch(sets, key)
		if n := t.names[key]; n != nil && r.used[key] == nil && !isSet {
			r.used[key] = &use{version: n.version, cell: n.cell, onlyShown: onlyShown}
			t.readers[key] = append(t.readers[key], r)
		}
	}
	for _, key := range all.read {
		note(key, false)
	}
	for _, path := range all.shown {
		note(rootOf(path), true)
	}
}

// named gives the host the variables among these keys or paths.
func (r *Run) named(paths []string) (variables []protocol.Named) {
	for _, path := range paths {
		if d := r.update.Next.Lookup(rootOf(path)); d != nil && d.Kind == notebook.Var {
			variables = append(variables, protocol.Named{Name: path, Lineage: d.Lineage})
		}
	}
	return variables
}

// End takes note of how a run went.
func (t *Tracker) End(r *Run, done *protocol.Done) {
	for key, u := range r.used {
		if digest, isPlain := done.Digests[key]; isPlain {
			u.version = digest
		}
	}
	t.declareVariables(r, done)
	for _, key := range r.assigned {
		if n := t.names[key]; n != nil {
			n.version, n.setBy = r.versionOf(key, done), r
			t.suspect(key)
		}
	}
	for _, followed := range done.Followed {
		other, n := t.runs[followed.Cell], t.names[followed.Name]
		if other == nil || n == nil {
			continue
		}
		if u := other.used[followed.Name]; u != nil && u.onlyShown {
			u.version = n.version
		}
	}
	for _, other := range t.running {
		other.isRunning, other.hasActor = false, false
	}
	t.running = nil
	for cell, kinds := range done.Running {
		if other := t.runs[cell]; other != nil {
			other.isRunning, other.hasActor = true, slices.Contains(kinds, protocol.Actor)
			t.running = append(t.running, other)
		}
	}
	r.update, r.replaced = nil, nil
}

// Undo forgets a run that the host has refused.
func (t *Tracker) Undo(r *Run) {
	delete(t.runs, r.cell)
	for key, before := range r.replaced {
		t.names[key] = before
		if before == nil {
			delete(t.names, key)
		}
	}
}

func (t *Tracker) declareVariables(r *Run, done *protocol.Done) {
	for _, i := range done.Declared {
		v := r.update.Entry.Declared[i]
		n := &name{kind: notebook.Var, version: r.versionOf(v.Key(), done), cell: r.cell, setBy: r}
		obj := r.update.Info.Defs[v.Ident]
		n.isWidget = obj != nil && isWidget(obj.Type())
		if n.isWidget && types.TypeString(obj.Type(), nil) == widgetsPath+".Layout" {
			n.uses.shown = usesOfStatements(r.update.Entry).shown
		}
		t.names[v.Key()] = n
		t.suspect(v.Key())
	}
}

func (r *Run) versionOf(key string, done *protocol.Done) string {
	if digest, isPlain := done.Digests[key]; isPlain {
		return digest
	}
	return fmt.Sprint("run ", r.serial)
}

// KeepsOld says that closures or goroutines of the run with that file name go on with old versions of names.
func (t *Tracker) KeepsOld(file, names string) {
	for _, r := range t.runs {
		if r.file == file {
			r.keeps, t.suspects[r] = names, true
		}
	}
}

// A Footprint is what a cell's last run has to do with other cells.
type Footprint struct {
	// File names the run as errors do.
	File string
	// Declares are the keys of its declarations, such as "speed" and "Ball.Step".
	Declares []string
	// Uses are the keys that its statements may have read or changed, at any
	// remove and now or later. It may have too many, but never too few.
	Uses []string
	// Reads are the keys on which it depended while it ran, and whose changes it cannot follow.
	Reads []string
	// KeepsOld names what its closures have an old version of, if anything.
	KeepsOld string
	// IsRunning says that it had an actor or a listener when the last cell ended.
	IsRunning, HasActor bool
}

// Footprint is empty for a cell that has not run in this host.
func (t *Tracker) Footprint(cell string, now *notebook.Notebook) Footprint {
	r := t.runs[cell]
	if r == nil {
		return Footprint{}
	}
	return Footprint{
		File: r.file, Declares: r.declares, Uses: now.Reach(r.mentions), Reads: slices.Sorted(maps.Keys(r.used)),
		KeepsOld: r.keeps, IsRunning: r.isRunning, HasActor: r.hasActor,
	}
}

// Package codegen writes the Go source of the plugin for a cell.
//
// All plugins share one process, where a symbol is bound to its first
// definition, so a name must mean one thing for the life of the host. Each name
// therefore carries a hash of what it means:
//
//   - A type's covers its definition, its methods' signatures, and the same of
//     every type that those mention.
//   - A variable's covers only its memory, so that adding a method moves nothing.
//   - A function or method is a stub that calls through a slot, whose hash
//     covers the memory of its arguments. A new body is stored in the old slot.
//
// A plugin holds only what its cell can reach, and whatever the host has an
// older version of. Declarations that nothing runs cost no link.
package codegen

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/cowmap"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// Program is the code of a notebook, and what a host has loaded of it. It
// never changes: each step returns a new one.
type Program struct {
	units   *cowmap.Map[*unit]
	methods *cowmap.Map[[]string] // the sorted keys of each type's

	loaded    *cowmap.Map[string] // by loadKey, to loadState
	meanings  *cowmap.Map[string] // of each symbol that was loaded
	localBase *cowmap.Map[int]    // by version; see genericsInOrder
	localEnd  int
	usage     *cowmap.Map[usage]    // by the cell's file name
	interiors *cowmap.Map[[]string] // the keys of the types into which each kind of pointer has been made
}

// New returns the program of an empty notebook.
func New() *Program {
	return (&Program{units: &cowmap.Map[*unit]{}, methods: &cowmap.Map[[]string]{}}).Unloaded()
}

// Unloaded returns the program as it stands for a new host.
func (p *Program) Unloaded() *Program {
	return &Program{
		units: p.units, methods: p.methods, loaded: &cowmap.Map[string]{}, meanings: &cowmap.Map[string]{},
		localBase: &cowmap.Map[int]{}, usage: &cowmap.Map[usage]{}, interiors: &cowmap.Map[[]string]{},
	}
}

func (p *Program) clone() *Program {
	return &Program{p.units.Clone(), p.methods.Clone(), p.loaded.Clone(), p.meanings.Clone(), p.localBase.Clone(), p.localEnd, p.usage.Clone(), p.interiors.Clone()}
}

// Refused returns the program after the host has loaded the plan's plugin, and installed none of it.
func (plan *Plan) Refused() *Program {
	p := *plan.before
	p.meanings, p.localBase, p.localEnd = plan.Program.meanings, plan.Program.localBase, plan.Program.localEnd
	return &p
}

// Request is a checked cell, and how to run it.
type Request struct {
	*notebook.Update
	File     string
	Packages notebook.Packages
	// IsStandard reports whether a package is of the standard library.
	IsStandard func(path string) bool
	// Silenced leaves the last expression undisplayed.
	Silenced bool
	// ParsesFlags calls flag.Parse before main.
	ParsesFlags bool
	// Test, unless it is nil, runs the cell's tests after its statements.
	Test *TestOptions
	// OpensGonb connects gonbui before the cell does, so that the goroutine which calls the
	// subscribers of all later cells does not print to this one, or end with it.
	OpensGonb bool
	// Timings are in the order of their lines.
	Timings []Timing
	// Plain leaves out shortcuts and Access.
	Plain bool
}

// TestOptions say how to run tests.
type TestOptions struct {
	// Flags are those of the testing package, as -test.name=value.
	Flags []string
	// Benchmarks says that Flags select some.
	Benchmarks bool
	// All runs the tests of other cells too.
	All bool
}

// Plan is what to do for a cell.
type Plan struct {
	// Program and Notebook are the state once the plugin is loaded.
	Program  *Program
	Notebook *notebook.Notebook
	// Plugin is nil if nothing has to run or be replaced, or if Access is set.
	Plugin *build.Cell
	Access *protocol.Access
	// Redefines says that the plugin replaces code which the host has.
	Redefines bool
	// Hold says that actors must wait for the cell's initialisers.
	Hold bool
	// Affected is that of a protocol.Run.
	Affected map[string]bool

	before     *Program
	reassigned []string
}

// Plan lowers a cell.
func (p *Program) Plan(req Request) (*Plan, error) {
	g := &generation{Request: req, before: p, next: p.clone(), notebook: req.Next, links: map[string]string{}, fresh: map[string]bool{}}
	entry, err := g.lower()
	if err != nil {
		return nil, err
	}
	g.name()
	g.next.identify(entry)
	plan := &Plan{Program: g.next, Notebook: g.notebook, before: p}
	stale := g.stale()
	for _, v := range req.Entry.Declared {
		if v.Reassigns() {
			plan.reassigned = append(plan.reassigned, v.Key())
		}
	}
	plan.Redefines = len(stale) > 0
	plan.Hold = plan.Redefines && len(req.Entry.Declared) > 0 || len(plan.reassigned) > 1
	g.next.usage.Set(req.File, g.usageOf(entry))
	if plan.Redefines {
		plan.Affected = g.affected(stale)
	} else {
		plan.Access = g.access(entry)
	}
	if plan.Access == nil && entry.body != "" || plan.Redefines {
		plan.Plugin, err = g.next.emit(entry, stale)
		if err != nil {
			return nil, err
		}
	}
	for _, key := range g.transient {
		g.next.remove(key)
	}
	return plan, nil
}

// A generation is one cell on its way into a program.
type generation struct {
	Request
	before, next *Program
	notebook     *notebook.Notebook
	links        map[string]string // the declarations that lowering asked for, by key
	fresh        map[string]bool   // keys that were lowered
	unlinked     []*unit           // whose types have no links yet
	transient    []string          // keys that do not outlast the cell
}

// lower brings the units up to date, and returns the cell's own work as one more.
func (g *generation) lower() (*unit, error) {
	for _, key := range g.Gone {
		g.next.remove(key)
	}
	for _, v := range g.Entry.Declared { // As in total := total(items).
		if older := g.before.units.Get(v.Key()); older != nil && older.kind != notebook.Var {
			g.add(older.renamed(formerKey(v.Key())), true)
		}
	}
	g.lowerAll(g.Checked)
	entry, err := g.lowerEntry()
	if err != nil {
		return nil, err
	}
	for {
		for _, u := range g.unlinked {
			g.linkTypes(u)
		}
		g.unlinked = nil
		var wanted []string
		for _, key := range slices.Sorted(maps.Keys(g.links)) {
			if g.next.units.Get(key) == nil {
				wanted = append(wanted, g.links[key])
			}
		}
		clear(g.links)
		if len(wanted) == 0 {
			return entry, nil
		}
		var linked *notebook.Checked
		g.notebook, linked, err = g.notebook.Link(wanted, g.Packages)
		if err != nil {
			return nil, fmt.Errorf("generated code does not compile, which is a fault in Gamebook: %s", mark.Clean(err.Error()))
		}
		g.lowerAll(linked)
	}
}

func formerKey(key string) string { return mark.Prefix("former", key) }

func (g *generation) lowerAll(checked *notebook.Checked) {
	embedded := embeddedFields(checked.Info)
	for _, d := range checked.Decls {
		if d.Name != "_" {
			g.add(g.newPrinter(d.Source, checked.Info, embedded).lower(d), d.Once)
		}
	}
}

func (g *generation) add(u *unit, transient bool) {
	g.next.put(u)
	g.fresh[u.key] = true
	if transient {
		g.transient = append(g.transient, u.key)
	}
}

// put adds a unit, or replaces one.
func (p *Program) put(u *unit) {
	p.units.Set(u.key, u)
	if i, found := slices.BinarySearch(p.methods.Get(u.receiver), u.key); u.kind == notebook.Method && !found {
		p.methods.Set(u.receiver, slices.Insert(slices.Clone(p.methods.Get(u.receiver)), i, u.key))
	}
}

func (p *Program) remove(key string) {
	if u := p.units.Get(key); u != nil && u.kind == notebook.Method {
		p.methods.Set(u.receiver, slices.DeleteFunc(slices.Clone(p.methods.Get(u.receiver)), func(other string) bool { return other == key }))
	}
	p.units.Delete(key)
}

// reach returns the keys that follow from roots by next, roots included, sorted.
// A key with no unit is listed but not followed.
func (p *Program) reach(roots []string, next func(*unit) []string) []string {
	seen := map[string]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if key := queue[0]; !seen[key] {
			seen[key] = true
			if p.units.Get(key) != nil {
				queue = append(queue, next(p.units.Get(key))...)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// name gives the fresh units their versions and symbols. No other can have
// changed, as the notebook checks again whatever uses a changed declaration.
func (g *generation) name() {
	essences := map[string]string{}
	for key := range g.fresh {
		u := g.next.units.Get(key)
		parts := []string{key}
		for _, other := range g.next.reach([]string{key}, func(u *unit) []string { return slices.Concat(u.headRefs, g.next.methodSet(u.key)) }) {
			if essences[other] == "" && g.next.units.Get(other) != nil {
				essences[other] = mark.Hash(other, g.next.units.Get(other).essence())
			}
			parts = append(parts, cmp.Or(essences[other], other))
		}
		switch u.version = mark.Hash(parts...); {
		case u.kind == notebook.Type:
			u.symbol = mark.Suffix(u.name, u.version)
		case u.kind == notebook.Const || u.isGeneric && u.kind != notebook.Method:
			u.symbol = mark.Prefix(u.version, u.name)
		}
	}
	for key := range g.fresh {
		g.next.identify(g.next.units.Get(key))
	}
	// A function whose shortcut is about to close is loaded again, with one that is open.
	for key := range g.fresh {
		u := g.next.units.Get(key)
		for _, copied := range g.next.copiesFor(u) {
			u.fingerprint = mark.Hash(u.fingerprint, copied.fingerprint)
		}
	}
}

// identify gives a body its tag and its fingerprint. Only the tag goes into
// generated code, so a cell that is run again needs no compiler. The host still
// gets the body anew, since stack traces have to name the latest run.
func (p *Program) identify(u *unit) {
	parts := []string{u.version, gotext.Relabel(u.body, func(string) string { return "" })}
	for _, key := range u.bodyRefs {
		if used := p.units.Get(key); used != nil {
			parts = append(parts, used.version)
		}
	}
	u.tag = mark.Hash(parts...)
	u.fingerprint = mark.Hash(u.tag, u.body)
}

// stale lists the units of which the host has another version. Only a fresh one
// can have changed, and a transient one replaces nothing.
func (g *generation) stale() []string {
	var keys []string
	for key := range g.fresh {
		u := g.next.units.Get(key)
		if state, ok := g.next.loaded.Lookup(u.loadKey()); ok && state != u.loadState() && !slices.Contains(g.transient, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

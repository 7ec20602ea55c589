package stale

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// askedFor are methods that printing and showing look for, so a value shows whether it has them.
var askedFor = []string{"String", "Error", "GoString", "Format", "MarshalJSON", "MarshalText", "Render", "View"}

// A Draft follows cells that are checked from the top down and not run.
type Draft struct {
	names   map[string]Name
	changes map[string][]string // the variables that each function may change
	// links are the further keys that using a variable uses: variables that may
	// share its memory, and what a function in it may call.
	links map[string][]string
}

// An Outline is the Footprint that a cell would have below those before it in a Draft.
type Outline struct {
	Declares map[string]Name // by key
	// Uses are as in a Footprint, with keys that must not be declared for the cell to
	// mean the same. A variable of its own is there only if it uses the earlier one.
	Uses []string
	// Needs are the keys that its declarations need to compile.
	Needs []string
	// Changes are the variables that it may change, now or later. Sets are those of
	// them that its own statements assign to.
	Changes, Sets []string
	// Packages are the import paths that its names stand for.
	Packages string
	// OnlyListens says that a statement calls Listen, and that nothing but widgets changes.
	OnlyListens bool
}

// A Name is one declaration.
type Name struct {
	Kind notebook.Kind
	// Code differs whenever its text does, or for a variable that of anything in its initialiser.
	Code string
	// Type is that of a variable.
	Type              string
	IsWidget, IsActor bool

	refers, holdsCode bool
}

// NewDraft returns the draft of an empty notebook.
func NewDraft() *Draft {
	return &Draft{names: map[string]Name{}, changes: map[string][]string{}, links: map[string][]string{}}
}

// Add takes the next cell, as it has been applied to the notebook above.
func (d *Draft) Add(above *notebook.Notebook, update *notebook.Update, isTest bool) *Outline {
	entry := update.Entry
	o := &Outline{Declares: d.declare(update)}
	o.Packages = strings.Join(sorted(mark.Imports(entry.Source.Text)), " ")
	o.Uses = d.uses(above, update, isTest)
	o.Needs = update.Next.Reach(slices.Collect(maps.Keys(o.Declares)))

	statements := finder{info: entry.Info, variables: entry.Variables}
	own := statements.findChanges(entry.Func, entry.LastExpression())
	for _, key := range o.Uses {
		own.all = append(own.all, d.changes[key]...)
	}
	for _, decl := range update.Declared {
		if decl.Once || decl.Key() == "main" {
			own.all = append(own.all, d.changes[decl.Key()]...)
		}
	}
	o.Changes, o.Sets = sorted(own.all), sorted(own.sets)
	o.OnlyListens = callsListen(entry) && !slices.ContainsFunc(o.Changes, func(key string) bool { return !d.names[key].IsWidget })
	d.link(o)

	for _, key := range slices.Concat(update.Hiders(), d.methodsAskedFor(o.Uses)) {
		if update.Next.Lookup(key) == nil {
			o.Uses = append(o.Uses, key)
		}
	}
	return o
}

func sorted(keys []string) []string { return slices.Compact(slices.Sorted(slices.Values(keys))) }

func (d *Draft) declare(update *notebook.Update) map[string]Name {
	declared := map[string]Name{}
	for _, decl := range update.Decls {
		delete(d.changes, decl.Key())
		if fn, ok := decl.Node.(*ast.FuncDecl); ok {
			body := finder{info: update.Info}
			d.changes[decl.Key()] = body.findChanges(fn.Body, nil).all
		}
	}
	for _, decl := range update.Declared {
		if !decl.Once {
			declared[decl.Key()] = Name{Kind: decl.Kind, Code: mark.Hash(decl.Text())}
		}
	}
	maps.Copy(d.names, declared)
	for _, stmt := range update.Entry.Func.Body.List {
		for _, id := range notebook.DeclaredBy(stmt) {
			obj := update.Package.Scope().Lookup(id.Name)
			if obj != nil {
				declared[id.Name] = d.variable(obj.Type(), stmt, update)
				d.names[id.Name] = declared[id.Name]
			}
		}
	}
	return declared
}

func (d *Draft) variable(t types.Type, stmt ast.Stmt, update *notebook.Update) Name {
	parts := []string{gotext.Compact(update.Entry.Source.Slice(stmt))}
	own := notebook.DeclaredBy(stmt)
	for _, key := range update.Next.Reach(update.MentionsIn(stmt)) {
		if !slices.ContainsFunc(own, func(id *ast.Ident) bool { return id.Name == key }) {
			parts = append(parts, d.names[key].Code)
		}
	}
	return Name{
		Kind: notebook.Var, Code: mark.Hash(parts...), Type: notebook.Identify(t),
		IsWidget: isWidget(t), IsActor: types.TypeString(t, nil) == "*"+widgetsPath+"/actor.Actor",
		refers: refers(t), holdsCode: holdsCode(t, map[types.Type]bool{}),
	}
}

func (d *Draft) uses(above *notebook.Notebook, update *notebook.Update, isTest bool) []string {
	mentions := update.Mentions()
	if isTest {
		mentions = append(mentions, testsOf(update)...)
	}
	own, earlier := variablesOf(update), earlierNames(update.Entry)
	var roots []string
	for _, key := range mentions {
		switch {
		case !slices.Contains(own, key):
			roots = append(roots, key)
		case slices.Contains(earlier, key):
			roots = append(roots, above.Reach([]string{key})...)
		}
	}
	// The type of a variable of its own brings its methods.
	typesOfOwn := slices.DeleteFunc(update.Next.Reach(own), func(key string) bool { return d.names[key].Kind != notebook.Type })
	for uses := update.Next.Reach(slices.Concat(roots, typesOfOwn)); ; {
		more := slices.Clone(uses)
		for _, key := range uses {
			more = append(more, d.links[key]...)
		}
		more = update.Next.Reach(more)
		if len(more) == len(uses) {
			return uses
		}
		uses = more
	}
}

// earlierNames lists what a cell's statements use from outside themselves.
func earlierNames(entry *notebook.Entry) (keys []string) {
	if entry.ByDependency {
		return nil
	}
	for n := range ast.Preorder(entry.Func) {
		id, _ := n.(*ast.Ident)
		obj := entry.Info.Uses[id]
		if obj != nil && gotext.IsOwn(obj) && gotext.IsTopLevel(obj) {
			keys = append(keys, obj.Name())
		}
	}
	return keys
}

// testsOf lists the cell's tests and benchmarks, or all if it has none.
func testsOf(update *notebook.Update) []string {
	isOther := func(key string) bool { return !strings.HasPrefix(key, "Test") && !strings.HasPrefix(key, "Benchmark") }
	var own []string
	for _, decl := range update.Declared {
		if !isOther(decl.Key()) {
			own = append(own, decl.Key())
		}
	}
	if len(own) > 0 {
		return own
	}
	return slices.DeleteFunc(update.Next.Keys(), isOther)
}

// link notes that whatever a cell has stored may lead to whatever else it has changed.
func (d *Draft) link(o *Outline) {
	changed := slices.DeleteFunc(slices.Clone(o.Changes), func(key string) bool { return d.names[key].IsWidget })
	for _, key := range slices.Concat(changed, slices.Collect(maps.Keys(o.Declares))) {
		name := d.names[key]
		if !name.refers || name.IsWidget {
			continue
		}
		if name.holdsCode {
			d.links[key] = sorted(slices.Concat(d.links[key], o.Uses))
		}
		d.links[key] = sorted(slices.Concat(d.links[key], changed))
		for _, other := range changed {
			d.links[other] = sorted(append(d.links[other], key))
		}
	}
}

func (d *Draft) methodsAskedFor(uses []string) (keys []string) {
	for _, key := range uses {
		if d.names[key].Kind == notebook.Type {
			for _, method := range askedFor {
				keys = append(keys, key+"."+method)
			}
		}
	}
	return keys
}

func callsListen(entry *notebook.Entry) bool {
	return slices.ContainsFunc(entry.Func.Body.List, func(stmt ast.Stmt) bool {
		alone, ok := stmt.(*ast.ExprStmt)
		if !ok {
			return false
		}
		call, ok := alone.X.(*ast.CallExpr)
		if !ok {
			return false
		}
		fn, ok := calleeOf(call, entry.Info).(*types.Func)
		return ok && fn.FullName() == widgetsPath+".Listen"
	})
}

// calleeOf returns what a call names, or nil.
func calleeOf(call *ast.CallExpr, info *types.Info) types.Object {
	id, _ := call.Fun.(*ast.Ident)
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		id = selector.Sel
	}
	return info.Uses[id]
}

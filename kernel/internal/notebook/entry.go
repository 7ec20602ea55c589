package notebook

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// Entry is what a cell runs: its statements and its variables' initialisers.
// It was checked with the variables that the cell found, so its objects are
// not those of the Update's own Checked.
type Entry struct {
	*Checked
	Source *gotext.Source
	Func   *ast.FuncDecl
	// ByDependency says that the cell has declarations alone, which run in
	// the order of Info.InitOrder.
	ByDependency bool
	// Variables tells which notebook variable an object of Info is. One that
	// the same cell replaces with another type is absent, and stays local.
	Variables map[types.Object]*Decl
	// Declared are the variables that the cell leaves in the notebook.
	Declared []Variable

	names  []written // in order; a name may come several times
	byName map[string][]written
	isName map[token.Pos]bool
}

// Variable is a notebook variable that a cell declares.
type Variable struct {
	*Decl
	// Before is what had the name until then, or nil.
	Before *Decl
}

// Reassigns reports whether v is a variable that was there already.
func (v Variable) Reassigns() bool { return v.Before != nil && v.Before.Lineage == v.Lineage }

// declaresOnly reports whether the initialisers of a cell follow Go's order.
// "var x = x + 1" is no cycle in a notebook, so it makes a cell run as written.
func declaresOnly(entry *ast.FuncDecl) bool {
	seen := map[string]bool{}
	for _, stmt := range entry.Body.List {
		if _, ok := stmt.(*ast.DeclStmt); !ok {
			return false
		}
		names := declaredBy(stmt)
		for _, w := range names {
			if seen[w.ident.Name] || slices.ContainsFunc(names, func(other written) bool { return w.reads(other) && other.reads(w) }) {
				return false
			}
			seen[w.ident.Name] = true
		}
	}
	return true
}

// reads reports whether w's initialiser uses what other's name meant before their declaration.
func (w written) reads(other written) bool {
	return w.node == other.node && len(w.values) > 0 && readsEarlier(w.values[min(w.index, len(w.values)-1)], other.ident.Name)
}

func readsEarlier(value ast.Expr, name string) bool {
	names := bind(value)
	for id, by := range names.declaredBy {
		if id.Name == name && by == nil && !names.keys[id] {
			return true
		}
	}
	return false
}

func (d *draft) checkEntry() (*Entry, cell.Errors) {
	fn := entryOf(d.resolved.File)
	e := &Entry{Source: d.resolved, Func: fn, ByDependency: declaresOnly(fn), Variables: map[types.Object]*Decl{}, byName: map[string][]written{}, isName: map[token.Pos]bool{}}
	for _, stmt := range fn.Body.List {
		for _, w := range declaredBy(stmt) {
			e.names, e.byName[w.ident.Name], e.isName[w.ident.Pos()] = append(e.names, w), append(e.byName[w.ident.Name], w), true
		}
	}
	req := checkRequest{
		full: slices.Concat(d.affected, d.declared), isNew: d.isNew, packages: d.packages,
		noBodies: !e.ByDependency || len(fn.Body.List) == 0, allowed: e.allows,
		mentioned: newLexicalScope(d.resolved.File).mentions(fn, nil),
	}
	view := d.next.clone()
	var carried []*ast.AssignStmt
	if e.ByDependency {
		for _, stmt := range fn.Body.List {
			req.extra = append(req.extra, stmt.(*ast.DeclStmt).Decl)
		}
		// An older variable of the same name stays in view under another, to compare types.
		req.full = slices.DeleteFunc(req.full, func(older *Decl) bool { return e.byName[older.Key()] != nil })
		for _, w := range e.names {
			view.remove(w.ident.Name)
			if former := d.former(w.ident.Name); former != nil {
				view.put(former)
				req.full = append(req.full, former)
			}
		}
	} else {
		nested := *fn
		nested.Body, carried = nestRedeclarations(fn.Body)
		req.extra = []ast.Decl{&nested}
	}
	var errs cell.Errors
	e.Checked, errs = view.check(req)
	uncarry(e.Info, carried)
	if e.ByDependency && len(e.names) == 0 && len(fn.Body.List) == 0 {
		errs = nil // The next step finds them, with those in the bodies.
	}
	return e, errs
}

// nestRedeclarations opens a block wherever Go would refuse to declare a name
// again. Each starts with x := x for the other names so far, so that a later :=
// still assigns to them. carried are those statements.
func nestRedeclarations(block *ast.BlockStmt) (nested *ast.BlockStmt, carried []*ast.AssignStmt) {
	nested = &ast.BlockStmt{Lbrace: block.Lbrace, Rbrace: block.Rbrace}
	current := nested
	var seen []string
	isSeen := map[string]bool{}
	for _, stmt := range block.List {
		var names []string
		for _, id := range DeclaredBy(stmt) {
			names = append(names, id.Name)
		}
		others := seen
		if slices.ContainsFunc(names, func(name string) bool { return isSeen[name] }) {
			others = slices.DeleteFunc(slices.Clone(seen), func(name string) bool { return slices.Contains(names, name) })
		}
		for _, name := range names {
			isSeen[name] = true
		}
		_, isVar := Unlabel(stmt).(*ast.DeclStmt)
		if repeats := len(seen) - len(others); repeats > 0 && (isVar || repeats == len(names)) {
			inner := &ast.BlockStmt{Lbrace: stmt.Pos(), Rbrace: block.Rbrace}
			for _, name := range others {
				carry := &ast.AssignStmt{Lhs: []ast.Expr{ast.NewIdent(name)}, Tok: token.DEFINE, Rhs: []ast.Expr{ast.NewIdent(name)}}
				inner.List, carried = append(inner.List, carry), append(carried, carry)
			}
			current.List, current = append(current.List, inner), inner
		}
		current.List, seen = append(current.List, stmt), append(others, names...)
	}
	return nested, carried
}

// uncarry makes each use of a carried name a use of the variable that it copies.
func uncarry(info *types.Info, carried []*ast.AssignStmt) {
	originals := map[types.Object]types.Object{}
	for _, carry := range carried {
		original := info.Uses[carry.Rhs[0].(*ast.Ident)]
		originals[info.Defs[carry.Lhs[0].(*ast.Ident)]] = cmp.Or(originals[original], original)
	}
	for id, obj := range info.Uses {
		if original := originals[obj]; original != nil {
			info.Uses[id] = original
		}
	}
}

// allows lets a notebook variable go unused, and a last expression stand alone.
func (e *Entry) allows(err types.Error) bool {
	if strings.HasPrefix(err.Msg, "declared and not used") {
		return e.isName[err.Pos]
	}
	last := e.LastExpression()
	return last != nil && IsUnusedResult(last, err)
}

// LastExpression returns the expression that ends the cell's statements, or nil.
func (e *Entry) LastExpression() ast.Expr {
	if list := e.Func.Body.List; len(list) > 0 {
		if last, ok := list[len(list)-1].(*ast.ExprStmt); ok {
			return last.X
		}
	}
	return nil
}

// final returns the object that a name has at the end of the cell, if the cell declares it.
func (e *Entry) final(name string) (types.Object, written) {
	for _, w := range slices.Backward(e.byName[name]) {
		if obj := e.Info.Defs[w.ident]; obj != nil {
			return obj, w
		}
	}
	return nil, written{}
}

// lookup finds what a name of the cell refers to, even in code that has errors.
func (e *Entry) lookup(id *ast.Ident) types.Object {
	if !e.ByDependency && e.Func.Pos() <= id.Pos() && id.Pos() < e.Func.End() {
		for _, w := range slices.Backward(e.names) {
			if obj := e.Info.Defs[w.ident]; obj != nil && w.ident.Name == id.Name && w.node.End() <= id.Pos() {
				return obj
			}
		}
	} else if obj, _ := e.final(id.Name); obj != nil {
		return obj
	}
	return e.Package.Scope().Lookup(id.Name)
}

// relies reports whether the entry has statements, and was checked with d in view.
func (e *Entry) relies(d *Decl) bool { return len(e.Func.Body.List) > 0 && e.Info.Defs[d.Ident] != nil }

// refuseMissing stops a cell before it reads a variable that has no value.
func (d *draft) refuseMissing(e *Entry) error {
	for n := range ast.Preorder(e.Func) {
		id, ok := n.(*ast.Ident)
		if !ok || e.Info.Uses[id] == nil || !gotext.IsOwn(e.Info.Uses[id]) || !gotext.IsTopLevel(e.Info.Uses[id]) {
			continue
		}
		if older := d.before.decls.Get(id.Name); older != nil && older.Missing != "" && e.Info.Uses[id].Pos() == older.Ident.Pos() {
			return cell.Errorf(e.Source.Position(id.Pos()), "%s", older.Missing)
		}
	}
	return nil
}

package stale

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

const widgetsPath = build.Module + "/widgets"

// uses are the notebook's names on which some code depends while it runs. They
// leave out what it only arranges to use later, since that follows every change.
type uses struct {
	// read are keys. ".Name" stands for each method of that name.
	read []string
	// shown are variables, or fields as in "table.keys", whose widgets it displays or arranges.
	shown []string
	// assigned are variables that it gives a value which owes nothing to their last.
	assigned []string
}

// A finder collects the uses of checked code.
type finder struct {
	uses
	info *types.Info
	// variables are those that a cell's statements declare; nil in a function.
	variables map[types.Object]*notebook.Decl
}

func usesOfFunction(fn *ast.FuncDecl, info *types.Info) uses {
	f := finder{info: info}
	f.walk(fn.Body)
	return f.uses
}

func usesOfStatements(entry *notebook.Entry) uses {
	f := finder{info: entry.Info, variables: entry.Variables}
	for _, stmt := range entry.Func.Body.List {
		if last, ok := stmt.(*ast.ExprStmt); ok && last.X == entry.LastExpression() {
			f.show(last.X)
			continue
		}
		f.noteAssignment(stmt)
		f.walk(stmt)
	}
	return f.uses
}

// key returns the notebook's name for what id refers to, or "".
func (f *finder) key(id *ast.Ident) string {
	obj := f.info.Uses[id]
	if obj == nil {
		return ""
	}
	if d := f.variables[obj]; d != nil {
		return d.Key()
	}
	if fn, ok := obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		if types.IsInterface(fn.Signature().Recv().Type()) {
			return "." + fn.Name()
		}
		if receiver := notebook.ReceiverType(fn); receiver != nil && gotext.IsOwn(fn) {
			return receiver.Obj().Name() + "." + fn.Name()
		}
	}
	if gotext.IsOwn(obj) && gotext.IsTopLevel(obj) {
		return obj.Name()
	}
	return ""
}

func (f *finder) noteAssignment(stmt ast.Stmt) {
	assignment, ok := stmt.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.ASSIGN {
		return
	}
	right := finder{info: f.info, variables: f.variables}
	for _, value := range assignment.Rhs {
		right.walk(value)
	}
	for _, target := range assignment.Lhs {
		if id, ok := target.(*ast.Ident); ok && f.key(id) != "" && !slices.Contains(right.read, f.key(id)) {
			f.assigned = append(f.assigned, f.key(id))
		}
	}
}

func (f *finder) walk(root ast.Node) {
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if key := f.key(n); key != "" {
				f.read = append(f.read, key)
			}
		case *ast.GoStmt:
			for _, argument := range n.Call.Args {
				f.walk(argument)
			}
			return false
		case *ast.CallExpr:
			return f.call(n)
		}
		return true
	})
}

// call deals with the functions of package widgets, and reports whether it has left the call to walk.
func (f *finder) call(call *ast.CallExpr) (left bool) {
	selector, _ := call.Fun.(*ast.SelectorExpr)
	if selector == nil {
		return true
	}
	fn, _ := f.info.Uses[selector.Sel].(*types.Func)
	if fn == nil {
		return true
	}
	switch strings.TrimPrefix(fn.FullName(), widgetsPath) {
	case ".Show", ".Share", ".Row", ".Column", ".Grid":
		for _, argument := range call.Args {
			f.show(argument)
		}
	case ".NewKnob": // It follows its variable.
		for _, argument := range call.Args {
			if address, ok := argument.(*ast.UnaryExpr); !ok || address.Op != token.AND || f.path(address.X) == "" {
				f.walk(argument)
			}
		}
	case ".Listen":
		if !f.isCode(call.Args[0]) {
			f.walk(call.Args[0])
		}
		for _, source := range call.Args[1:] {
			f.walk(source)
		}
	default:
		return true
	}
	return false
}

// isCode reports whether value is a function that is written out or named, and so not computed.
func (f *finder) isCode(value ast.Expr) bool {
	switch value := value.(type) {
	case *ast.FuncLit:
		return true
	case *ast.Ident:
		_, isFunction := f.info.Uses[value].(*types.Func)
		return isFunction
	}
	return false
}

// show notes a value that is displayed or arranged.
func (f *finder) show(value ast.Expr) {
	place := ast.Unparen(value)
	element, isElement := place.(*ast.IndexExpr)
	if isElement {
		place = element.X
	}
	path := f.path(place)
	if path == "" || !mayBeWidget(f.info.TypeOf(value)) {
		f.walk(value)
		return
	}
	f.shown = append(f.shown, path)
	if isElement {
		f.walk(element.Index)
	}
}

// path spells a variable of the notebook or a field in one, or else returns "".
func (f *finder) path(place ast.Expr) string {
	switch place := ast.Unparen(place).(type) {
	case *ast.Ident:
		if _, isVariable := f.info.Uses[place].(*types.Var); isVariable {
			return f.key(place)
		}
	case *ast.SelectorExpr:
		_, isField := f.info.Uses[place.Sel].(*types.Var)
		if holder := f.path(place.X); isField && holder != "" {
			return holder + "." + place.Sel.Name
		}
	}
	return ""
}

// mayBeWidget also accepts a layout, and a slice of either.
func mayBeWidget(t types.Type) bool {
	if slice, ok := t.Underlying().(*types.Slice); ok {
		t = slice.Elem()
	}
	return types.IsInterface(t) || isWidget(t)
}

// isWidget goes by the methods that widgets and layouts get from package tree.
func isWidget(t types.Type) bool {
	for method := range types.NewMethodSet(t).Methods() {
		if pkg := method.Obj().Pkg(); pkg != nil && pkg.Path() == widgetsPath+"/internal/tree" {
			return true
		}
	}
	return false
}

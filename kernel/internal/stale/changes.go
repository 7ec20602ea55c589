package stale

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// changes are the notebook's variables to which some code may give another value.
type changes struct {
	// all has those that it writes, and those whose memory it lets other code reach.
	all []string
	// sets has those that it assigns to, whole or in part, outside any function literal.
	sets []string
}

// findChanges takes shown, which may be nil, for an expression that is only displayed.
func (f *finder) findChanges(root ast.Node, shown ast.Expr) (found changes) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok {
			return true
		}
		_, isVariable := f.info.Uses[id].(*types.Var)
		if !isVariable || f.key(id) == "" {
			return true
		}
		place, parent := f.widen(id, stack)
		isAssigned := isAssignedBy(parent, place)
		if isAssigned || place != shown && f.escapes(place, parent) {
			found.all = append(found.all, f.key(id))
		}
		if isAssigned && !slices.ContainsFunc(stack, isFuncLit) {
			found.sets = append(found.sets, f.key(id))
		}
		return true
	})
	return found
}

func isFuncLit(n ast.Node) bool {
	_, ok := n.(*ast.FuncLit)
	return ok
}

// widen goes from a variable to the field or element of it that the code means.
func (f *finder) widen(place ast.Expr, stack []ast.Node) (widest ast.Expr, parent ast.Node) {
	for _, parent = range slices.Backward(stack) {
		isPart := false
		switch parent := parent.(type) {
		case *ast.ParenExpr, *ast.StarExpr:
			isPart = true
		case *ast.IndexExpr:
			isPart = parent.X == place
		case *ast.SelectorExpr:
			_, isPart = f.info.Uses[parent.Sel].(*types.Var)
		}
		if !isPart {
			break
		}
		place = parent.(ast.Expr)
	}
	return place, parent
}

func isAssignedBy(parent ast.Node, place ast.Expr) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, place)
	case *ast.IncDecStmt:
		return true
	case *ast.RangeStmt:
		return parent.X != place
	}
	return false
}

// escapes reports whether parent may write to what place holds, or let others do so.
func (f *finder) escapes(place ast.Expr, parent ast.Node) bool {
	t := f.info.TypeOf(place)
	if t == nil {
		return true
	}
	switch parent := parent.(type) {
	case *ast.UnaryExpr:
		return parent.Op == token.AND || parent.Op == token.ARROW
	case *ast.BinaryExpr:
		return false
	case *ast.SliceExpr:
		_, isBasic := t.Underlying().(*types.Basic)
		return !isBasic
	case *ast.SelectorExpr:
		method, isMethod := f.info.Uses[parent.Sel].(*types.Func)
		if isMethod && refers(method.Signature().Recv().Type()) {
			return true
		}
	case *ast.RangeStmt:
		switch container := t.Underlying().(type) {
		case *types.Slice:
			return refers(container.Elem())
		case *types.Map:
			return refers(container.Key()) || refers(container.Elem())
		}
	case *ast.CallExpr:
		if parent.Fun != place && f.onlyReads(parent, t) {
			return false
		}
	}
	return refers(t)
}

// onlyReads knows the calls that leave an argument of type t as it is.
func (f *finder) onlyReads(call *ast.CallExpr, t types.Type) bool {
	switch callee := calleeOf(call, f.info).(type) {
	case *types.Builtin:
		return callee.Name() == "len" || callee.Name() == "cap"
	case *types.Func:
		name := callee.FullName()
		return strings.HasPrefix(name, "fmt.Print") || strings.HasPrefix(name, "fmt.Sprint") || name == widgetsPath+".Show" ||
			strings.HasPrefix(name, widgetsPath) && isWidget(t)
	}
	return false
}

// refers reports whether a copy of a value of type t may share memory with it.
func refers(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Basic:
		return t.Kind() == types.UnsafePointer
	case *types.Array:
		return refers(t.Elem())
	case *types.Struct:
		for field := range t.Fields() {
			if refers(field.Type()) {
				return true
			}
		}
		return false
	}
	return true
}

// holdsCode reports whether a value of type t may lead to a function or an interface.
func holdsCode(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return false
	}
	seen[t] = true
	switch t := t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return true
	case *types.Map:
		return holdsCode(t.Key(), seen) || holdsCode(t.Elem(), seen)
	case interface{ Elem() types.Type }:
		return holdsCode(t.Elem(), seen)
	case *types.Struct:
		for field := range t.Fields() {
			if holdsCode(field.Type(), seen) {
				return true
			}
		}
	}
	return false
}

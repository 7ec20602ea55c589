package notebook

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// maxListed is how many declarations one notice describes.
const maxListed = 5

// describeChanges tells which older declarations were set aside or came back.
func describeChanges(before, after *Notebook, affected []*Decl) []string {
	var aside, back, notices []string
	for _, d := range affected { // A main that has just been named was not there before.
		switch was, is := cmp.Or(before.decls.Get(d.Key()), d).setAside, after.decls.Get(d.Key()).setAside; {
		case d.Link:
		case was == "" && is != "":
			reason, _, _ := strings.Cut(is, "\n")
			aside = append(aside, fmt.Sprintf("  %s (%s)", d.Title(), reason))
		case was != "" && is == "":
			back = append(back, d.Title())
		}
	}
	if len(aside) > 0 {
		notices = append(notices, "Set aside until it compiles again; code that is running keeps its last good version:\n"+
			strings.Join(shorten(aside, "  and %d more"), "\n"))
	}
	if len(back) > 0 {
		notices = append(notices, "Compiles again: "+strings.Join(shorten(back, "and %d more"), ", ")+".")
	}
	return notices
}

func shorten(items []string, more string) []string {
	if len(items) <= maxListed {
		return items
	}
	return append(items[:maxListed], fmt.Sprintf(more, len(items)-maxListed))
}

// lostChanges warns of a Handle or Step that assigns to a copy of its receiver.
func lostChanges(decls []*Decl, info *types.Info) []string {
	var notices []string
	for _, d := range decls {
		if d.Kind != Method || d.Name != "Handle" && d.Name != "Step" {
			continue
		}
		signature := info.Defs[d.Ident].(*types.Func).Signature()
		receiver := signature.Recv()
		if _, isStruct := receiver.Type().Underlying().(*types.Struct); !isStruct || signature.Results().Len() > 0 {
			continue
		}
		if at := firstChange(d.Node, receiver, info); at.IsValid() {
			notices = append(notices, fmt.Sprintf("%s: %s changes a copy of %s, so the change is lost. Declare it on a pointer: func (%s *%s) %s",
				d.Source.Position(at), d.Title(), receiver.Name(), receiver.Name(), d.Receiver, d.Name))
		}
	}
	return notices
}

// firstChange finds an assignment to part of v, or a call of a pointer method on one.
func firstChange(root ast.Node, v *types.Var, info *types.Info) token.Pos {
	for n := range ast.Preorder(root) {
		var targets []ast.Expr
		switch n := n.(type) {
		case *ast.AssignStmt:
			targets = n.Lhs
		case *ast.IncDecStmt:
			targets = []ast.Expr{n.X}
		case *ast.ExprStmt:
			if call, ok := n.X.(*ast.CallExpr); ok {
				targets = mutatedBy(call, info)
			}
		}
		for _, target := range targets {
			if isPartOf(target, v, info) {
				return target.Pos()
			}
		}
	}
	return token.NoPos
}

func mutatedBy(call *ast.CallExpr, info *types.Info) []ast.Expr {
	selector, ok := call.Fun.(*ast.SelectorExpr)
	if !ok {
		return nil
	}
	if method, ok := info.Uses[selector.Sel].(*types.Func); ok && method.Signature().Recv() != nil {
		if isPointer(method.Signature().Recv().Type()) && !isPointer(info.TypeOf(selector.X)) && !throughPointer(selector, info) {
			return []ast.Expr{selector.X}
		}
	}
	return nil
}

func isPointer(t types.Type) bool {
	_, ok := t.Underlying().(*types.Pointer)
	return ok
}

// throughPointer reports whether a selector follows a pointer, embedded or not.
func throughPointer(selector *ast.SelectorExpr, info *types.Info) bool {
	member := info.Uses[selector.Sel]
	_, _, indirect := types.LookupFieldOrMethod(info.TypeOf(selector.X), true, member.Pkg(), member.Name())
	return indirect
}

// isPartOf reports whether target lies inside the memory of v.
func isPartOf(target ast.Expr, v *types.Var, info *types.Info) bool {
	switch target := ast.Unparen(target).(type) {
	case *ast.Ident:
		return info.Uses[target] == v
	case *ast.SelectorExpr:
		return isPartOf(target.X, v, info) && !throughPointer(target, info)
	case *ast.IndexExpr:
		_, isArray := info.TypeOf(target.X).Underlying().(*types.Array)
		return isArray && isPartOf(target.X, v, info)
	}
	return false
}

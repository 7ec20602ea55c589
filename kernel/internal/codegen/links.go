package codegen

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A slot makes a function's next call new, but not one that is under way, nor
// a closure. There, the compiler would fix constants and generic functions for
// good. So such code gets them from a link: a generated function, with a slot
// like any other, that the notebook checks again when they change.

// maxLinkBytes stops local constants that each use the last twice from growing without end.
const maxLinkBytes = 4096

// linked returns what stands for a constant or an instance of a generic function.
func (p *printer) linked(expr ast.Expr) (text string, ok bool) {
	if !p.isLive {
		return "", false
	}
	recorded := p.info.Types[expr]
	if recorded.Value != nil {
		t := types.Default(recorded.Type)
		if isUntyped(recorded.Type) && recorded.Value.Kind() >= constant.Int { // Only a shift count stays so.
			t = types.Typ[types.Uint]
		}
		result, isSpelled := notebook.Spell(t)
		if value, follows, ok := p.standalone(expr); ok && follows && isSpelled {
			return p.link(expr, result, gotext.Compact(value)), true
		}
		return p.fixed(expr), true
	}
	id := functionName(expr)
	fn, isFunc := p.info.Uses[id].(*types.Func)
	instance, isInstance := p.info.Instances[id]
	if isFunc && fn.Signature().Recv() != nil {
		return p.linkedMethod(expr)
	}
	if !isFunc || !isInstance || !gotext.IsOwn(fn) || p.isReplaced(fn) {
		return "", false
	}
	signature, ok := notebook.Spell(instance.Type)
	value := id.Name + "["
	for argument := range instance.TypeArgs.Types() {
		spelled, isSpelled := notebook.Spell(argument)
		value, ok = value+spelled+",", ok && isSpelled
	}
	if !ok {
		return "", false
	}
	return p.link(expr, signature, value+"]"), true
}

// functionName finds f in f, pkg.f and f[T], or returns nil.
func functionName(expr ast.Expr) *ast.Ident {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return expr.Sel
	case *ast.IndexExpr:
		return functionName(expr.X)
	case *ast.IndexListExpr:
		return functionName(expr.X)
	}
	return nil
}

func (p *printer) link(expr ast.Expr, result, value string) string {
	key := mark.Prefix("link"+mark.Hash(result, value), "value")
	p.links[key] = "func " + key + "() " + result + " { return " + value + " }"
	return p.instead(expr, p.callable(key)+"()")
}

// fixed prints code whose constants must stay constants.
func (p *printer) fixed(n ast.Node) string {
	defer func(wasLive bool) { p.isLive = wasLive }(p.isLive)
	p.isLive = false
	if id, ok := n.(*ast.Ident); ok {
		return p.ident(id)
	}
	return p.children(n)
}

// noteConstants remembers the local constants that have an expression of their own.
func (p *printer) noteConstants(group *ast.GenDecl) {
	for _, spec := range group.Specs {
		if spec, ok := spec.(*ast.ValueSpec); ok {
			for i, value := range spec.Values {
				p.localConstants[p.info.Defs[spec.Names[i]]] = value
			}
		}
	}
}

// standalone writes a constant expression so that it means the same outside its
// function, if it can. follows says that it uses the notebook's constants.
func (p *printer) standalone(expr ast.Expr) (text string, follows, ok bool) {
	editor := p.source.Edit()
	for n := range ast.Preorder(expr) {
		id, isName := n.(*ast.Ident)
		if !isName {
			continue
		}
		obj := p.info.Uses[id]
		_, isConst := obj.(*types.Const)
		_, isPackage := obj.(*types.PkgName)
		_, isVar := obj.(*types.Var)
		switch value := p.localConstants[obj]; {
		case obj == nil || isVar || obj == types.Universe.Lookup("iota"):
			return "", false, false
		case value != nil:
			inner, innerFollows, innerOK := p.standalone(value)
			conversion, isSpelled := notebook.Spell(obj.Type())
			if isUntyped(obj.Type()) {
				conversion, isSpelled = "", true
			}
			if !innerOK || !isSpelled || len(inner) > maxLinkBytes {
				return "", false, false
			}
			editor.Replace(id, conversion+"("+inner+")")
			follows = follows || innerFollows
		case isPackage || !gotext.IsOwn(obj):
		case !gotext.IsTopLevel(obj) || p.isReplaced(obj):
			return "", false, false
		default:
			follows = follows || isConst
		}
	}
	return editor.Node(expr), follows, true
}

// isReplaced reports whether a variable of this cell takes obj's name.
func (p *printer) isReplaced(obj types.Object) bool {
	return slices.ContainsFunc(p.Entry.Declared, func(v notebook.Variable) bool { return v.Name == obj.Name() })
}

// mayWait reports whether a function could be under way for long. Anything
// that calls or communicates could, except by arithmetic.
func (p *printer) mayWait(body ast.Node) bool {
	for n := range ast.Preorder(body) {
		switch n := n.(type) {
		case *ast.SelectStmt, *ast.SendStmt:
			return true
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		case *ast.RangeStmt:
			switch coreType(p.info.TypeOf(n.X)).(type) {
			case *types.Chan, *types.Signature:
				return true
			}
		case *ast.CallExpr:
			fn, _ := p.info.Uses[functionName(n.Fun)].(*types.Func)
			isArithmetic := fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "math"
			if callee := p.info.Types[n.Fun]; !callee.IsType() && !callee.IsBuiltin() && !isArithmetic {
				return true
			}
		}
	}
	return false
}

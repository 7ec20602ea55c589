package notebook

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// A Result is what a last expression displays, unless a semicolon silences it.
type Result struct {
	// Values are the types of its values. There are none for a call that has no
	// result, or prints. One that IsError is left out if it is nil.
	Values []types.Type
	// Literal is the text of a constant that is too large for its default type.
	Literal string
}

// ResultOf judges a last expression.
func ResultOf(info *types.Info, expr ast.Expr) Result {
	recorded := info.Types[expr]
	if recorded.IsVoid() || isPrint(info, expr) {
		return Result{}
	}
	r := Result{Values: ValuesOf(recorded.Type)}
	switch {
	case fitsDefault(recorded):
	case recorded.Value.Kind() == constant.Int:
		r.Literal = recorded.Value.ExactString()
	default:
		r.Literal = recorded.Value.String()
	}
	return r
}

func isPrint(info *types.Info, expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok {
		return false
	}
	fn, ok := typeutil.Callee(info, call).(*types.Func)
	return ok && (strings.HasPrefix(fn.FullName(), "fmt.Print") || strings.HasPrefix(fn.FullName(), "fmt.Fprint"))
}

// fitsDefault reports whether a value can be put in an interface.
func fitsDefault(recorded types.TypeAndValue) bool {
	basic, ok := recorded.Type.(*types.Basic)
	if !ok || basic.Info()&types.IsUntyped == 0 || recorded.Value == nil || recorded.Value.Kind() < constant.Int {
		return true
	}
	_, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "any("+gotext.Constant(recorded.Value, basic)+")")
	return err == nil
}

// IsError reports whether t is the type error itself.
func IsError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// ValuesOf returns the types of the values of an expression of type t.
func ValuesOf(t types.Type) []types.Type {
	switch t := t.(type) {
	case nil:
		return nil
	case *types.Tuple:
		var values []types.Type
		for v := range t.Variables() {
			values = append(values, v.Type())
		}
		return values
	}
	return []types.Type{t}
}

// IsUnusedResult reports whether err only says that a last expression stands alone.
func IsUnusedResult(last ast.Expr, err types.Error) bool {
	return strings.HasSuffix(err.Msg, " is not used") && last.Pos() <= err.Pos && err.Pos <= ast.Unparen(last).Pos()
}

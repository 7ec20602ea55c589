package notebook

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// OpenWaits lists the lines, as in "cell[3]:2", that wait for a channel which needs no goroutine
// to wake it: that of a timer, a context, a signal or a widget.
func (u *Update) OpenWaits() []string {
	places := openWaits(u.Entry.Source, u.Entry.Info, u.Entry.Func)
	for _, d := range u.Checked.Decls {
		if d.Kind == Func || d.Kind == Method {
			places = append(places, openWaits(d.Source, u.Checked.Info, d.Node)...)
		}
	}
	return places
}

func openWaits(source *gotext.Source, info *types.Info, root ast.Node) (places []string) {
	ast.PreorderStack(root, nil, func(n ast.Node, stack []ast.Node) bool {
		var channel ast.Expr
		switch n := n.(type) {
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				channel = n.X
			}
		case *ast.RangeStmt:
			channel = n.X
		}
		if channel == nil || !isFedFromOutside(info, channel) {
			return true
		}
		from, to := source.Position(n.Pos()), source.Position(channel.End())
		for line := from.Line; line <= to.Line; line++ {
			places = append(places, fmt.Sprintf("%s:%d", from.Filename, line))
		}
		// In a case, the stack ends with the select, its block, the case and its statement.
		if len(stack) >= 4 {
			if choice, ok := stack[len(stack)-4].(*ast.SelectStmt); ok {
				places = append(places, fmt.Sprintf("%s:%d", from.Filename, source.Position(choice.Pos()).Line))
			}
		}
		return true
	})
	return places
}

func isFedFromOutside(info *types.Info, expr ast.Expr) bool {
	t := info.TypeOf(expr)
	if t == nil {
		return false
	}
	channel, ok := t.Underlying().(*types.Chan)
	if !ok {
		_, isGeneric := t.(*types.TypeParam)
		return isGeneric
	}
	if call, ok := ast.Unparen(expr).(*ast.CallExpr); ok {
		if fn := typeutil.Callee(info, call); fn != nil && fn.Pkg() != nil && !gotext.IsOwn(fn) {
			return true
		}
	}
	switch element := types.Unalias(channel.Elem()).(type) {
	case *types.Named:
		return element.Obj().Pkg() != nil && !gotext.IsOwn(element.Obj())
	case *types.Struct: // As a context's Done gives.
		return element.NumFields() == 0 && channel.Dir() == types.RecvOnly
	case *types.TypeParam:
		return true
	}
	return false
}

package codegen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// access returns what the host can do with no plugin, if that is all of the
// cell: show a variable, or assign a constant to one.
func (g *generation) access(entry *unit) *protocol.Access {
	statements := g.Entry.Func.Body.List
	if g.Plain || g.Test != nil || len(g.Timings) > 0 || g.OpensGonb || len(g.fresh)+len(g.Declared) > 0 || len(statements) != 1 {
		return nil
	}
	access, info := &protocol.Access{}, g.Entry.Info
	var variable ast.Expr
	switch statement := statements[0].(type) {
	case *ast.ExprStmt:
		variable = statement.X
		if g.Silenced {
			return nil
		}
		access.IsError = notebook.IsError(info.TypeOf(variable))
	case *ast.AssignStmt:
		variable = statement.Lhs[0]
		if statement.Tok != token.ASSIGN || len(statement.Lhs) != 1 {
			return nil
		}
		access.Value = basicValue(info.Types[statement.Rhs[0]].Value, info.TypeOf(variable))
		if access.Value == nil {
			return nil
		}
	}
	id, _ := variable.(*ast.Ident)
	if obj, ok := info.Uses[id].(*types.Var); !ok || !gotext.IsOwn(obj) {
		return nil
	}
	for _, key := range g.next.needs(entry, nil) {
		if u := g.next.units.Get(key); u == nil || u.isHeldByHost() && g.next.loaded.Get(u.loadKey()) != u.loadState() {
			return nil
		}
	}
	at := g.Entry.Source.Position(id.Pos())
	access.Lineage, access.Place = g.next.units.Get(id.Name).lineage, fmt.Sprintf("%s:%d", at.Filename, at.Line)
	return access
}

// basicValue returns a constant in the widest type of t's kind, or nil.
func basicValue(value constant.Value, t types.Type) any {
	if value == nil || t == nil {
		return nil
	}
	switch basic, ok := t.Underlying().(*types.Basic); {
	case !ok:
	case basic.Info()&types.IsBoolean != 0:
		return constant.BoolVal(value)
	case basic.Info()&types.IsString != 0:
		return constant.StringVal(value)
	case basic.Info()&types.IsUnsigned != 0:
		n, _ := constant.Uint64Val(constant.ToInt(value)) // The type checker has seen that it fits.
		return n
	case basic.Info()&types.IsInteger != 0:
		n, _ := constant.Int64Val(constant.ToInt(value))
		return n
	case basic.Info()&types.IsFloat != 0:
		x, _ := constant.Float64Val(value) // The type checker has rounded it.
		return x
	}
	return nil
}

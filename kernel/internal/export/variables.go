package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A variable is one place in memory, however often cells declare it.
type variable struct {
	typ      types.Type
	first    *ast.Ident // where it is first declared
	shape    []*symbol  // what its type is made of
	isGlobal bool       // or else it is local to main
	isRead   bool
}

// A binding is a := statement, or one line of a var declaration.
type binding struct {
	node      ast.Node
	statement ast.Stmt
	names     []*ast.Ident
	typ       ast.Expr
	values    []ast.Expr
	// isHoisted says that it stands at package level, since it has no effect and depends on none.
	isHoisted bool
}

func bindingsOf(stmt ast.Stmt) []*binding {
	var bindings []*binding
	switch inner := notebook.Unlabel(stmt).(type) {
	case *ast.AssignStmt:
		if inner.Tok == token.DEFINE {
			b := &binding{node: inner, statement: stmt, values: inner.Rhs}
			for _, left := range inner.Lhs {
				b.names = append(b.names, left.(*ast.Ident))
			}
			bindings = append(bindings, b)
		}
	case *ast.DeclStmt:
		for _, spec := range inner.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && inner.Decl.(*ast.GenDecl).Tok == token.VAR {
				bindings = append(bindings, &binding{node: spec, statement: stmt, names: spec.Names, typ: spec.Type, values: spec.Values})
			}
		}
	}
	return bindings
}

// bindingsIn returns the bindings of a statement of s, as they were decided.
func (s *step) bindingsIn(stmt ast.Stmt) []*binding {
	bindings := bindingsOf(stmt)
	for i, b := range bindings {
		if s.bindings[b.node] == nil {
			s.bindings[b.node] = b
		}
		bindings[i] = s.bindings[b.node]
	}
	return bindings
}

func (s *step) allBindings() []*binding {
	var all []*binding
	for _, stmt := range s.statements() {
		all = append(all, s.bindingsIn(stmt)...)
	}
	return all
}

// variableAt returns the variable that a name of a binding stands for, or nil for a blank.
func (s *step) variableAt(id *ast.Ident) *symbol { return s.variables[s.Entry.Info.ObjectOf(id)] }

// assigns reports whether a binding of s gives v a value as the cell runs.
func (s *step) assigns(v *symbol) bool {
	return slices.ContainsFunc(s.allBindings(), func(b *binding) bool {
		return !b.isHoisted && slices.ContainsFunc(b.names, func(id *ast.Ident) bool { return s.variableAt(id) == v })
	})
}

// movedIn returns a part of a variable's type that means something else in t, if there is one.
func (s *symbol) movedIn(t *state) (old, now *symbol) {
	for _, part := range s.shape {
		if now := t.symbol(part.key); now != part {
			return part, now
		}
	}
	return nil, nil
}

func (p *program) declareVariables(s *step) {
	s.variables, s.bindings = map[types.Object]*symbol{}, map[ast.Node]*binding{}
	// The state's own variables are about to change, so it must not be asked for symbols yet.
	trial := &state{p, s.state.codes, s.state.methods, s.before.variables, map[string]*symbol{}}
	lasting := map[*notebook.Decl]*symbol{}
	for _, v := range s.Entry.Declared {
		if older := s.before.variables[v.Name]; older != nil && v.Reassigns() {
			if moved, _ := older.movedIn(trial); moved == nil {
				lasting[v.Decl] = older
			}
		}
	}
	var created []*symbol
	for _, b := range s.allBindings() {
		for _, id := range b.names {
			obj := s.Entry.Info.Defs[id]
			if obj == nil || id.Name == "_" {
				continue
			}
			d := s.Entry.Variables[obj]
			v := lasting[d]
			if v == nil {
				v = p.newSymbol(s.entry.code, s.state, notebook.Var, id.Name, id.Name)
				v.variable = &variable{typ: obj.Type(), first: id}
				if d != nil { // Or else the same cell replaces it.
					lasting[d], s.state.variables[id.Name], created = v, v, append(created, v)
				}
			}
			s.variables[obj] = v
		}
	}
	for _, v := range created {
		for _, id := range s.state.codes[v.key].refs {
			if part := s.state.symbol(id.Name); part != nil && part.kind != notebook.Var && part.kind != notebook.Func {
				v.shape = append(v.shape, part)
			}
		}
	}
}

// placeVariables leaves in main the variables that only its statements use.
func (p *program) placeVariables() {
	isLast := true
	for _, s := range slices.Backward(p.steps) {
		s.isWrapped = !isLast && endsOnItsOwn(s.Entry.Func.Body)
		isLast = isLast && !s.runs()
	}
	for _, user := range p.symbols {
		if !user.isNeeded || user.variable != nil {
			continue
		}
		used := user.uses()
		if user.isEntry() {
			used = slices.AppendSeq(used, maps.Values(user.step.variables))
		}
		for _, v := range used {
			if v.variable != nil && (!user.isEntry() || v.step.isWrapped && v.step != user.step) {
				v.isGlobal = true
			}
		}
		for _, v := range user.resolveAll(user.read) {
			v.isRead = true
		}
	}
	for _, s := range p.steps {
		for _, b := range s.allBindings() {
			s.hoist(b)
		}
	}
}

// endsOnItsOwn reports whether statements have a defer, a return or a label,
// which belong to the function around them.
func endsOnItsOwn(body *ast.BlockStmt) (found bool) {
	ast.Inspect(body, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.DeferStmt, *ast.ReturnStmt, *ast.LabeledStmt:
			found = true
		}
		return true
	})
	return found
}

func (s *step) hoist(b *binding) {
	isWanted := s.Entry.ByDependency
	for _, id := range b.names {
		if v := s.variableAt(id); v != nil {
			if v.first != id {
				return
			}
			isWanted = isWanted || v.isGlobal
		}
	}
	for n := range ast.Preorder(s.Entry.Func.Body) {
		switch n := n.(type) {
		case *ast.LabeledStmt, *ast.ReturnStmt:
			if !s.Entry.ByDependency && n.Pos() <= b.node.Pos() {
				return // It may run twice, or never.
			}
		case *ast.Ident:
			if fn, ok := s.Entry.Info.Uses[n].(*types.Func); ok && fn.Pkg() == s.Entry.Package && !s.Entry.ByDependency && n.Pos() < b.node.Pos() {
				return // That function may see the variable while it is still zero.
			}
		}
	}
	isActive := func(expr ast.Expr) bool { return expr != nil && !isInert(s.Entry.Info, expr) }
	if b.isHoisted = isWanted && !isActive(b.typ) && !slices.ContainsFunc(b.values, isActive); b.isHoisted {
		for _, id := range b.names {
			if v := s.variableAt(id); v != nil {
				v.isGlobal = true
			}
		}
	}
}

// isInert reports whether expr has the same value and no effect, whenever it is evaluated.
func isInert(info *types.Info, expr ast.Expr) bool {
	for n := range ast.Preorder(expr) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.TypeAssertExpr:
			return false
		case *ast.Ident:
			switch obj := info.Uses[n].(type) {
			case *types.Var:
				if !obj.IsField() {
					return false
				}
			case *types.Func:
				if obj.Pkg() == nil || obj.Pkg().Path() == "main" {
					return false
				}
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return false
			}
		case *ast.CallExpr:
			path, name := callee(info, n)
			builtin, _ := typeutil.Callee(info, n).(*types.Builtin)
			if !info.Types[n.Fun].IsType() && (builtin == nil || builtin.Name() == "recover") && path != "math" &&
				path+"."+name != "errors.New" && path+"."+name != "regexp.MustCompile" {
				return false
			}
		}
	}
	return true
}

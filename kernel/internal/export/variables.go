package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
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

func (s *step) bindings() []notebook.Binding { return notebook.Bindings(s.statements()...) }

// variableAt returns the variable that a name of a binding stands for, or nil for a blank.
func (s *step) variableAt(id *ast.Ident) *symbol { return s.variables[s.Entry.Info.ObjectOf(id)] }

// assigns reports whether a binding of s gives v a value as the cell runs.
func (s *step) assigns(v *symbol) bool {
	return slices.ContainsFunc(s.bindings(), func(b notebook.Binding) bool {
		return !s.hoisted[b.Node] && slices.ContainsFunc(b.Names, func(id *ast.Ident) bool { return s.variableAt(id) == v })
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
	s.variables, s.hoisted = map[types.Object]*symbol{}, map[ast.Node]bool{}
	// The state's own variables are about to change, so it must not be asked for symbols yet.
	trial := &state{p, s.state.codes, s.state.methods, s.before.variables, map[string]*symbol{}}
	lasting := map[*notebook.Decl]*symbol{}
	for _, v := range s.Entry.Declared {
		if older := s.before.variables[v.Name]; older != nil && v.Reassigns() && !p.isLastWord {
			if moved, _ := older.movedIn(trial); moved == nil {
				lasting[v.Decl] = older
			}
		}
	}
	var created []*symbol
	for _, b := range s.bindings() {
		for _, id := range b.Names {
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
	if p.isLastWord {
		return // Their types are not known yet; see mergeVariables.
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
		s.isWrapped = p.isLastWord || !isLast && endsOnItsOwn(s.Entry.Func.Body)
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
		for _, b := range s.bindings() {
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

// hoist moves a binding to package level if it has no effect and depends on none.
func (s *step) hoist(b notebook.Binding) {
	isWanted, hasNoType := s.Entry.ByDependency, false
	for _, id := range b.Names {
		if v := s.variableAt(id); v != nil {
			if v.first != id {
				return
			}
			isWanted = isWanted || v.isGlobal
			_, hasName := notebook.Spell(v.typ)
			hasNoType = hasNoType || !hasName && s.program.isLastWord
		}
	}
	for n := range ast.Preorder(s.Entry.Func.Body) {
		switch n := n.(type) {
		case *ast.LabeledStmt, *ast.ReturnStmt:
			if !s.Entry.ByDependency && n.Pos() <= b.Node.Pos() {
				return // It may run twice, or never.
			}
		case *ast.Ident:
			if fn, ok := s.Entry.Info.Uses[n].(*types.Func); ok && fn.Pkg() == s.Entry.Package && !s.Entry.ByDependency && n.Pos() < b.Node.Pos() {
				return // That function may see the variable while it is still zero.
			}
		}
	}
	isActive := func(expr ast.Expr) bool { return expr != nil && !s.isInert(expr, hasNoType) }
	if isWanted && !isActive(b.Type) && !slices.ContainsFunc(b.Values, isActive) {
		s.hoisted[b.Node] = true
		for _, id := range b.Names {
			if v := s.variableAt(id); v != nil {
				v.isGlobal = true
			}
		}
	}
}

// isInert reports whether expr has the same value and no effect, whenever it is evaluated.
// With mayImport, it takes the variables of packages, such as binary.BigEndian, for fixed.
func (s *step) isInert(expr ast.Expr, mayImport bool) bool {
	info := s.Entry.Info
	for n := range ast.Preorder(expr) {
		switch n := n.(type) {
		case *ast.FuncLit, *ast.TypeAssertExpr:
			return false
		case *ast.Ident:
			if own := s.entry.resolve(info.Uses[n]); own != nil && own.kind != notebook.Const && own.kind != notebook.Type {
				return false
			}
			switch obj := info.Uses[n].(type) {
			case *types.Var:
				if !obj.IsField() && (!mayImport || gotext.IsOwn(obj)) {
					return false
				}
			case *types.Func:
				if obj.Pkg() == nil || gotext.IsOwn(obj) {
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

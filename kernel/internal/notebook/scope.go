package notebook

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/cell"
)

// binding is what a name refers to, as far as the text of one cell tells.
type binding int

const (
	boundLocally binding = iota // or not a reference at all
	boundByCell
	free
)

// lexicalScope tells which names of a cell may be a notebook's.
type lexicalScope struct {
	*bindings
	variables map[ast.Node]bool // the nodes that declare the cell's
}

func newLexicalScope(file *ast.File) lexicalScope {
	s := lexicalScope{bind(file), map[ast.Node]bool{}}
	if entry := entryOf(file); entry != nil {
		for _, stmt := range entry.Body.List {
			for _, v := range declaredBy(stmt) {
				s.variables[v.node] = true
			}
		}
	}
	return s
}

// binding takes a key that nothing in the cell declares for a field.
func (s lexicalScope) binding(id *ast.Ident) binding {
	switch by, isName := s.declaredBy[id]; {
	case isName && by == nil && !s.keys[id]:
		return free
	case s.variables[by] || s.isTopLevel(id):
		return boundByCell
	}
	return boundLocally
}

// mentions lists the names under root, but not under skip, that may be a
// notebook's or a package's.
func (s lexicalScope) mentions(root, skip ast.Node) []string {
	var names []string
	ast.Inspect(root, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.Ident:
			if s.binding(n) != boundLocally {
				names = append(names, n.Name)
			}
		case *ast.KeyValueExpr:
			if key, ok := n.Key.(*ast.Ident); ok {
				names = append(names, key.Name)
			}
		}
		return n != skip
	})
	slices.Sort(names)
	return slices.Compact(names)
}

func entryOf(file *ast.File) *ast.FuncDecl {
	if len(file.Decls) > 0 {
		if fn, ok := file.Decls[len(file.Decls)-1].(*ast.FuncDecl); ok && fn.Name.Name == cell.Entry {
			return fn
		}
	}
	return nil
}

// written is a name on the left of := or in a var declaration.
type written struct {
	ident    *ast.Ident
	node     ast.Node // the *ast.AssignStmt or *ast.ValueSpec
	typeExpr ast.Expr
	values   []ast.Expr
	index    int // among the names of node
	count    int
}

// Unlabel returns the statement under any labels.
func Unlabel(stmt ast.Stmt) ast.Stmt {
	if labeled, ok := stmt.(*ast.LabeledStmt); ok {
		return Unlabel(labeled.Stmt)
	}
	return stmt
}

func declaredBy(stmt ast.Stmt) []written {
	var names []written
	switch stmt := Unlabel(stmt).(type) {
	case *ast.AssignStmt:
		for i, left := range stmt.Lhs {
			if id, ok := left.(*ast.Ident); ok && stmt.Tok == token.DEFINE {
				names = append(names, written{id, stmt, nil, stmt.Rhs, i, len(stmt.Lhs)})
			}
		}
	case *ast.DeclStmt:
		if group := stmt.Decl.(*ast.GenDecl); group.Tok == token.VAR {
			for _, spec := range group.Specs {
				spec := spec.(*ast.ValueSpec)
				for i, id := range spec.Names {
					names = append(names, written{id, spec, spec.Type, spec.Values, i, len(spec.Names)})
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(w written) bool { return w.ident.Name == "_" })
}

// DeclaredBy returns the names on the left of a := or var statement.
func DeclaredBy(stmt ast.Stmt) []*ast.Ident {
	var idents []*ast.Ident
	for _, w := range declaredBy(stmt) {
		idents = append(idents, w.ident)
	}
	return idents
}

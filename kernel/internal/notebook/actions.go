package notebook

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// An Action is one thing that a cell does when it runs: a call or a statement.
type Action struct {
	// Call is an init function or main. It is nil for a statement.
	Call      *Decl
	Statement ast.Stmt
	// Bindings are the variables that the statement declares.
	Bindings []Binding
	// IsPart says that only Bindings run now, and the rest of the statement at another time.
	IsPart bool
	// IsResult says that the statement is the cell's last expression.
	IsResult bool
}

// A Binding gives variables their values: a := statement, or a line of a var declaration.
type Binding struct {
	// Node is the *ast.AssignStmt or *ast.ValueSpec.
	Node   ast.Node
	Names  []*ast.Ident
	Type   ast.Expr // or nil
	Values []ast.Expr
}

// IsShort reports whether b is a := statement, which may assign to some of its names.
func (b Binding) IsShort() bool {
	_, isShort := b.Node.(*ast.AssignStmt)
	return isShort
}

// Split returns a binding for each name, or b if the names share a value or have none.
func (b Binding) Split() []Binding {
	if len(b.Values) != len(b.Names) {
		return []Binding{b}
	}
	var parts []Binding
	for i := range b.Names {
		parts = append(parts, Binding{b.Node, b.Names[i : i+1], b.Type, b.Values[i : i+1]})
	}
	return parts
}

// Bindings returns those of the statements, in the order written.
func Bindings(statements ...ast.Stmt) []Binding {
	var bindings []Binding
	for _, stmt := range statements {
		switch stmt := Unlabel(stmt).(type) {
		case *ast.AssignStmt:
			if stmt.Tok == token.DEFINE {
				b := Binding{Node: stmt, Values: stmt.Rhs}
				for _, left := range stmt.Lhs {
					b.Names = append(b.Names, left.(*ast.Ident))
				}
				bindings = append(bindings, b)
			}
		case *ast.DeclStmt:
			if group := stmt.Decl.(*ast.GenDecl); group.Tok == token.VAR {
				for _, spec := range group.Specs {
					spec := spec.(*ast.ValueSpec)
					bindings = append(bindings, Binding{spec, spec.Names, spec.Type, spec.Values})
				}
			}
		}
	}
	return bindings
}

// Actions returns what the cell does, in order. An init function runs before the
// next statement that is no var declaration, and main runs last unless a statement calls it.
func (u *Update) Actions() []Action {
	var actions, inits, main []Action
	for _, d := range u.Declared {
		if d.isMain() && (d.Once || !u.callsMain()) {
			main = append(main, Action{Call: d})
		} else if u.isInit(d) {
			inits = append(inits, Action{Call: d})
		}
	}
	for _, a := range u.Entry.statements() {
		_, isVar := Unlabel(a.Statement).(*ast.DeclStmt)
		line := u.Entry.Source.Position(a.Statement.Pos()).Line
		for !isVar && len(inits) > 0 && inits[0].Call.Position().Line <= line {
			actions, inits = append(actions, inits[0]), inits[1:]
		}
		actions = append(actions, a)
	}
	return slices.Concat(actions, inits, main)
}

// isInit also accepts gonb's init_name, except in a program, which means what it does to Go.
func (u *Update) isInit(d *Decl) bool {
	return d.Kind == Func && (d.Name == "init" ||
		strings.HasPrefix(d.Name, "init_") && !u.IsProgram && IsNiladic(u.Checked.Info.Defs[d.Ident].Type()))
}

// IsNiladic reports whether t is func().
func IsNiladic(t types.Type) bool {
	return types.Identical(t, types.NewSignatureType(nil, nil, nil, nil, nil, false))
}

// statements leaves them whole, unless Go's order of initialisation takes them apart.
func (e *Entry) statements() []Action {
	if e.ByDependency {
		parts := e.initializers()
		for i := 1; i < len(parts); i++ {
			if parts[i].Bindings[0].Node.Pos() < parts[i-1].Bindings[0].Node.End() {
				return parts
			}
		}
	}
	var actions []Action
	for _, stmt := range e.Func.Body.List {
		actions = append(actions, Action{Statement: stmt, Bindings: Bindings(stmt)})
	}
	if e.LastExpression() != nil {
		actions[len(actions)-1].IsResult = true
	}
	return actions
}

// initializers puts the variables with no value first, and the others in Go's order.
func (e *Entry) initializers() []Action {
	var ordered []Action
	byValue := map[ast.Expr]Action{}
	for _, stmt := range e.Func.Body.List {
		for _, whole := range Bindings(stmt) {
			for _, b := range whole.Split() {
				a := Action{Statement: stmt, Bindings: []Binding{b}, IsPart: true}
				if len(b.Values) == 0 {
					ordered = append(ordered, a)
				} else {
					byValue[b.Values[0]] = a
				}
			}
		}
	}
	for _, initializer := range e.Info.InitOrder {
		// Any other only gives an older variable its type.
		if a, ok := byValue[initializer.Rhs]; ok {
			ordered = append(ordered, a)
		}
	}
	return ordered
}

// Parts are the nodes of Source that d is made of. For a constant they are its
// name, its type if it has one, and its value.
func (d *Decl) Parts() []ast.Node {
	if d.Kind == Type || d.Kind == Var {
		return []ast.Node{d.Node.(*ast.GenDecl).Specs[0]}
	}
	return d.parts()
}

// Iota is the value of iota in a constant.
func (d *Decl) Iota() int { return len(d.Node.(*ast.GenDecl).Specs) - 1 }

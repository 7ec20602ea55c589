package notebook

import (
	"fmt"
	"go/ast"
	"go/token"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// Kind is what a Decl declares.
type Kind int

// The kinds of declaration.
const (
	Const Kind = iota
	Type
	Func
	Method
	Var
)

// Decl declares one name. It never changes once a Notebook holds it.
type Decl struct {
	Kind     Kind
	Name     string
	Receiver string // the type of a Method
	CellID   string
	Source   *gotext.Source
	Node     ast.Decl // declares this name alone
	Ident    *ast.Ident

	// Once marks init, main and the like, which do not outlast their cell.
	Once bool
	// Link marks a declaration that generated code added; see Notebook.Link.
	Link bool
	// Lineage identifies a Var. Declaring it again with the same type keeps it.
	Lineage string
	// Missing is why a Var has no value, if it has none.
	Missing string

	order    int
	group    ast.Node // the declaration in which a Const was written
	setAside string   // the error that keeps it out, if any
	header   []string // names that it uses outside a function's body
	body     []string
}

// Key is the name under which a notebook holds d.
func (d *Decl) Key() string {
	switch {
	case d.Name == "_" || d.Name == "init" && d.Kind == Func:
		return fmt.Sprint(d.Name, "#", d.order)
	case d.Kind == Method:
		return d.Receiver + "." + d.Name
	}
	return d.Name
}

// Title names d as the user does.
func (d *Decl) Title() string { return mark.Clean(d.Key()) }

// Position is where the user wrote the name.
func (d *Decl) Position() token.Position { return d.Source.Position(d.Ident.Pos()) }

// parts are the nodes of Source that d is made of.
func (d *Decl) parts() []ast.Node {
	if d.Kind != Const {
		return []ast.Node{d.Node}
	}
	specs := d.Node.(*ast.GenDecl).Specs
	spec := specs[len(specs)-1].(*ast.ValueSpec)
	parts := []ast.Node{d.Ident}
	if spec.Type != nil {
		parts = append(parts, spec.Type)
	}
	for _, value := range spec.Values {
		parts = append(parts, value)
	}
	return parts
}

func (d *Decl) covers(pos token.Pos) bool {
	return slices.ContainsFunc(d.parts(), func(n ast.Node) bool { return n.Pos() <= pos && pos <= n.End() })
}

// with returns a changed copy.
func (d *Decl) with(change func(*Decl)) *Decl {
	changed := *d
	change(&changed)
	return &changed
}

// declsOf splits the top-level declarations of source, apart from imports, by name.
func declsOf(source *gotext.Source) []*Decl {
	var decls []*Decl
	add := func(kind Kind, ident *ast.Ident, node ast.Decl) *Decl {
		d := &Decl{Kind: kind, Name: ident.Name, Source: source, Node: node, Ident: ident, Once: ident.Name == "_"}
		decls = append(decls, d)
		return d
	}
	for _, node := range source.File.Decls {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv != nil && len(node.Recv.List) > 0 {
				add(Method, node.Name, node).Receiver = baseName(node.Recv.List[0].Type)
			} else if d := add(Func, node.Name, node); d.Name == "init" || d.Name == "main" {
				d.Once = true
			}
		case *ast.GenDecl:
			eachName(node, add)
		}
	}
	scope := newLexicalScope(source.File)
	for _, d := range decls {
		d.findMentions(scope)
	}
	return decls
}

func eachName(group *ast.GenDecl, add func(Kind, *ast.Ident, ast.Decl) *Decl) {
	alone := func(specs ...ast.Spec) ast.Decl {
		return &ast.GenDecl{TokPos: specs[len(specs)-1].Pos(), Tok: group.Tok, Specs: specs}
	}
	inherited := &ast.ValueSpec{}
	for index, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			add(Type, spec.Name, alone(spec))
		case *ast.ValueSpec:
			if group.Tok == token.VAR { // Generated, with one name that is not blank.
				add(Var, spec.Names[slices.IndexFunc(spec.Names, func(id *ast.Ident) bool { return id.Name != "_" })], alone(spec))
				continue
			}
			if spec.Type != nil || len(spec.Values) > 0 {
				inherited = spec
			}
			for i, name := range spec.Names {
				own := &ast.ValueSpec{Names: []*ast.Ident{name}, Type: inherited.Type}
				own.Values = inherited.Values[min(i, len(inherited.Values)):]
				if i < len(spec.Names)-1 {
					own.Values = own.Values[:min(1, len(own.Values))]
				}
				// Blank constants in front give iota its value.
				add(Const, name, alone(append(slices.Repeat([]ast.Spec{blankConstant}, index), own)...)).group = group
			}
		}
	}
}

var blankConstant = &ast.ValueSpec{Names: []*ast.Ident{ast.NewIdent("_")}, Values: []ast.Expr{&ast.BasicLit{Kind: token.INT, Value: "0"}}}

// baseName finds T in T, *T, (T) and T[P].
func baseName(t ast.Expr) string {
	switch t := ast.Unparen(t).(type) {
	case *ast.Ident:
		return t.Name
	case *ast.StarExpr:
		return baseName(t.X)
	case *ast.IndexExpr:
		return baseName(t.X)
	case *ast.IndexListExpr:
		return baseName(t.X)
	}
	return ""
}

// findMentions may list too many names, such as keys of struct literals, but never too few.
func (d *Decl) findMentions(scope lexicalScope) {
	var body ast.Node
	if fn, ok := d.Node.(*ast.FuncDecl); ok && fn.Body != nil {
		body = fn.Body
		d.body = scope.mentions(body, nil)
	}
	for _, part := range d.parts() {
		d.header = append(d.header, scope.mentions(part, body)...)
	}
}

package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A printer copies the user's text for one unit, changing what has to change.
// It keeps each line's number.
type printer struct {
	*generation
	unit     *unit
	source   *gotext.Source
	info     *types.Info
	embedded map[*types.Var]*types.TypeName

	replaced       map[ast.Node]string
	renamed        map[types.Object]string
	verbatim       map[ast.Node]bool // channel operations of a select
	called         map[ast.Expr]bool
	localConstants map[types.Object]ast.Expr
	temps          int
	bodyAt         token.Pos // of a function
	typeParameters []*types.TypeParam

	isLive    bool // the code may be running when a constant is redefined
	isLink    bool
	isWitness bool // the code only gives a variable its type
	depth     int  // of closures

	callsCopies bool // the code is brief; see shortcuts.go
	callees     []string
}

func (g *generation) newPrinter(source *gotext.Source, info *types.Info, embedded map[*types.Var]*types.TypeName) *printer {
	return &printer{
		generation: g, unit: &unit{}, source: source, info: info, embedded: embedded,
		replaced: map[ast.Node]string{}, renamed: map[types.Object]string{}, verbatim: map[ast.Node]bool{},
		called: map[ast.Expr]bool{}, localConstants: map[types.Object]ast.Expr{},
	}
}

// embeddedFields finds the type that gives each embedded field its name.
func embeddedFields(info *types.Info) map[*types.Var]*types.TypeName {
	fields := map[*types.Var]*types.TypeName{}
	for id, obj := range info.Defs {
		field, isField := obj.(*types.Var)
		if name, isType := info.Uses[id].(*types.TypeName); isField && isType && gotext.IsOwn(name) {
			fields[field] = name
		}
	}
	return fields
}

func (p *printer) temp(name string) string {
	p.temps++
	return mark.Prefix(fmt.Sprint("temp", p.temps), name)
}

// spell writes a type with placeholders. ok is false if it has no name here.
func (p *printer) spell(t types.Type) (text string, ok bool) {
	return gotext.TypePrinter{Own: func(obj *types.TypeName) (string, bool) { return p.typeName(obj), true }}.Print(t)
}

func (p *printer) typeName(obj *types.TypeName) string {
	if _, isParameter := obj.Type().(*types.TypeParam); isParameter && !obj.IsAlias() || obj.Name() == "_" {
		return obj.Name()
	}
	if gotext.IsTopLevel(obj) {
		return ref(obj.Name())
	}
	return mark.Suffix(obj.Name(), ownTag)
}

func (p *printer) node(n ast.Node) string {
	if text, ok := p.replaced[n]; ok {
		return text
	}
	if expr, ok := n.(ast.Expr); ok {
		if text, ok := p.linked(expr); ok {
			return text
		}
		p.noteInterior(expr)
	}
	switch n := n.(type) {
	case *ast.IncDecStmt:
		p.pollBeforeWrite(n.X)
	case *ast.Ident:
		return p.ident(n)
	case *ast.SelectorExpr:
		return p.selector(n)
	case *ast.CallExpr:
		return p.call(n)
	case *ast.AssignStmt:
		return p.assignment(n)
	case *ast.CompositeLit:
		return p.compositeLiteral(n)
	case *ast.FuncLit:
		return p.closure(n)
	case *ast.ArrayType:
		return p.fixed(n)
	case *ast.GenDecl:
		if n.Tok != token.VAR {
			p.noteConstants(n)
			return p.fixed(n)
		}
	case *ast.TypeSpec:
		if obj := p.info.Defs[n.Name]; !n.Assign.IsValid() && (obj == nil || !gotext.IsTopLevel(obj)) {
			p.unit.localTypes++
		}
	default:
		if text, ok := p.stoppable(n); ok {
			return text
		}
	}
	return p.children(n)
}

// children copies n, and prints each node directly under it.
func (p *printer) children(n ast.Node) string {
	var out strings.Builder
	at := n.Pos()
	ast.Inspect(n, func(child ast.Node) bool {
		if _, isComment := child.(*ast.CommentGroup); child != n && child != nil && !isComment {
			out.WriteString(p.source.Between(at, child.Pos()))
			out.WriteString(p.node(child))
			at = child.End()
		}
		return child == n
	})
	out.WriteString(p.source.Between(at, n.End()))
	return out.String()
}

// instead returns text to stand for n, after which lines count as before.
func (p *printer) instead(n ast.Node, text string) string {
	if strings.Contains(p.source.Slice(n), "\n") {
		return text + p.source.LineComment(n.End())
	}
	return text
}

func (p *printer) ident(id *ast.Ident) string {
	obj := p.info.Uses[id]
	if obj == nil {
		obj = p.info.Defs[id]
	}
	if obj == nil || !gotext.IsOwn(obj) {
		return id.Name
	}
	p.noteInstance(id, obj)
	if v, ok := obj.(*types.Var); ok && p.depth > 0 {
		p.capture(v.Type())
	}
	if name, ok := p.renamed[obj]; ok {
		return name
	}
	switch obj := obj.(type) {
	case *types.TypeName:
		return p.typeName(obj)
	case *types.Func:
		if _, isInstance := p.info.Instances[id]; isInstance && notebook.ReceiverType(obj) != nil {
			// The placeholder stands for no text, but makes this code follow the method's version.
			return id.Name + ref(notebook.ReceiverType(obj).Obj().Name()+"."+id.Name)
		}
	case *types.Var:
		if name := p.embedded[obj.Origin()]; name != nil {
			return p.typeName(name)
		}
	}
	switch d := p.notebook.Lookup(id.Name); {
	case !gotext.IsTopLevel(obj):
		return id.Name
	case d != nil && d.Missing != "" && !p.isWitness:
		return fmt.Sprintf("(*%sMissing(&%s, %q))", cellrt, ref(id.Name), d.Missing)
	}
	return ref(id.Name)
}

// capture notes that code which may go on running holds a value of type t.
func (p *printer) capture(t types.Type) {
	p.unit.captured = append(p.unit.captured, p.keysIn(t)...)
	if key := pointerKey(t); key != "" {
		p.unit.captured = append(p.unit.captured, key)
	}
}

func (p *printer) closure(literal *ast.FuncLit) string {
	defer func(wasLive bool) { p.isLive, p.depth = wasLive, p.depth-1 }(p.isLive)
	p.isLive, p.depth = !p.isWitness, p.depth+1
	text := p.node(literal.Type) + p.source.Between(literal.Type.End(), literal.Body.Pos()) + p.functionBody(literal.Body)
	p.unit.captured = append(p.unit.captured, refsOf(text)...)
	return text
}

func (p *printer) compositeLiteral(literal *ast.CompositeLit) string {
	p.noteType(p.info.TypeOf(literal))
	if _, isMap := coreType(p.info.TypeOf(literal)).(*types.Map); !isMap {
		for _, element := range literal.Elts {
			// An index must stay a constant.
			if pair, ok := element.(*ast.KeyValueExpr); ok && p.info.Types[pair.Key].Value != nil {
				p.replaced[pair.Key] = p.fixed(pair.Key)
			}
		}
	}
	return p.children(literal)
}

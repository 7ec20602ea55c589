package codegen

import (
	"fmt"
	"go/ast"
	"go/token"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// An entryWriter writes the statements of a cell's entry function.
type entryWriter struct {
	*printer
	out      strings.Builder
	indexes  map[*notebook.Decl]int // of the cell's variables
	canSplit bool
	steps    int
	released bool

	timing     *Timing          // of the statement being written, or nil
	reportTime string           // the function that ends it
	repeated   []*notebook.Decl // the variables that it has declared, if it repeats
}

// lowerEntry returns a unit whose body is the cell's statements, or empty.
func (g *generation) lowerEntry() (*unit, error) {
	entry := g.Entry
	w := &entryWriter{printer: g.newPrinter(entry.Source, entry.Info, embeddedFields(entry.Info))}
	for obj, d := range entry.Variables {
		w.renamed[obj] = ref(d.Key())
	}
	for _, v := range entry.Declared {
		if older := entry.Package.Scope().Lookup(v.Name); older != nil && g.next.units.Get(formerKey(v.Name)) != nil && w.renamed[older] == "" {
			w.renamed[older] = ref(formerKey(v.Name))
		}
	}
	w.indexes, w.canSplit = map[*notebook.Decl]int{}, canSplit(entry) && len(g.Timings) == 0
	for i, v := range entry.Declared {
		w.indexes[v.Decl] = i
	}
	if g.OpensGonb {
		w.line(token.NoPos, host+"Unowned(func() { _ = "+mark.Import(build.Gonb+"/gonbui", "gonbui")+".Open() })")
	}
	actions := g.Actions()
	for _, a := range actions {
		w.switchTiming(w.timingOf(a, actions))
		w.split()
		if a.Call != nil {
			w.call(a.Call)
		} else {
			w.statement(a)
		}
	}
	w.switchTiming(nil)
	if w.steps >= partLength {
		w.line(token.NoPos, "})")
	}
	if g.Test != nil {
		if err := w.tests(); err != nil {
			return nil, err
		}
	}
	w.unit.body = w.out.String()
	return w.finish(), nil
}

// partLength is how many statements a long cell has in one function. The compiler's time
// grows faster than a function's length.
const partLength = 50

// canSplit reports whether the statements mean the same in several functions.
func canSplit(entry *notebook.Entry) bool {
	can := true
	for _, stmt := range entry.Func.Body.List {
		for _, id := range notebook.DeclaredBy(stmt) {
			can = can && entry.Variables[entry.Info.ObjectOf(id)] != nil
		}
	}
	ast.Inspect(entry.Func.Body, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.DeferStmt, *ast.ReturnStmt:
			can = false
		case *ast.BranchStmt:
			can = can && n.Tok != token.GOTO
		}
		_, isClosure := n.(*ast.FuncLit)
		return can && !isClosure
	})
	return can
}

// split comes before each statement, and now and then starts another function.
func (w *entryWriter) split() {
	if !w.canSplit {
		return
	}
	w.steps++
	if w.steps > partLength && w.steps%partLength == 0 {
		w.line(token.NoPos, "})")
	}
	if w.steps%partLength == 0 {
		w.line(token.NoPos, cellrt+"Call(func() {")
	}
}

// line writes a statement that is at pos in the cell, or else is in none.
func (w *entryWriter) line(pos token.Pos, text string) {
	if pos.IsValid() {
		w.out.WriteString("\n" + w.source.LineComment(pos) + text)
	} else {
		w.out.WriteString(generatedLines + text)
	}
}

// release lets actors see the cell's declarations.
func (w *entryWriter) release() {
	if !w.released {
		w.released = true
		w.line(token.NoPos, host+"Release()")
	}
}

func (w *entryWriter) call(d *notebook.Decl) {
	if d.Name == "main" {
		w.release()
		if w.ParsesFlags {
			w.line(token.NoPos, host+"ParseFlags()")
		}
	}
	w.line(token.NoPos, ref(d.Key())+"()")
}

func (w *entryWriter) statement(a notebook.Action) {
	inner := notebook.Unlabel(a.Statement)
	if _, isVar := inner.(*ast.DeclStmt); !isVar && len(a.Bindings) == 0 {
		w.release()
	}
	if !w.Entry.ByDependency && !w.isRepeating() {
		w.line(token.NoPos, host+"Step()")
	}
	if labels := w.source.Between(a.Statement.Pos(), inner.Pos()); labels != "" {
		w.line(a.Statement.Pos(), labels)
	}
	for _, b := range a.Bindings {
		w.binding(b)
	}
	if a.IsResult {
		w.line(inner.Pos(), w.result(w.Entry.LastExpression()))
	} else if len(a.Bindings) == 0 {
		w.line(inner.Pos(), w.node(inner)+";")
	}
}

func (w *entryWriter) binding(b notebook.Binding) {
	if len(b.Values) > 0 {
		w.declare(b.Names[0].Pos(), b.Names, func() string { return w.declaration(b) })
		return
	}
	for _, id := range b.Names {
		// In place: a variable can be too large to copy.
		if d := w.Entry.Variables[w.info.Defs[id]]; d != nil {
			w.assign([]*notebook.Decl{d}, cellrt+"Clear(&"+ref(d.Key())+")")
		} else if id.Name != "_" {
			w.declare(id.Pos(), []*ast.Ident{id}, func() string { return "var " + w.node(id) + " " + w.node(b.Type) })
		}
	}
}

func (w *entryWriter) declaration(b notebook.Binding) string {
	spec, isVar := b.Node.(*ast.ValueSpec)
	if !isVar {
		return w.node(b.Node)
	} else if len(b.Names) == len(spec.Names) {
		return "var " + w.node(spec)
	}
	text := "var " + w.node(b.Names[0])
	if b.Type != nil {
		text += " " + w.node(b.Type)
	}
	return text + " = " + w.source.LineComment(b.Values[0].Pos()) + w.node(b.Values[0])
}

// declare runs a declaration with temporaries for its names, and then gives
// their values to the notebook's variables in one step.
func (w *entryWriter) declare(pos token.Pos, names []*ast.Ident, print func() string) {
	var variables []*notebook.Decl
	var assignments, locals []string
	for _, id := range names {
		obj := w.info.ObjectOf(id)
		d, isNew := w.Entry.Variables[obj], w.info.Defs[id] != nil
		switch {
		case id.Name == "_":
		case d != nil:
			w.replaced[id] = w.temp(id.Name)
			if !isNew {
				w.line(pos, w.replaced[id]+" := "+ref(d.Key()))
			}
			variables, assignments = append(variables, d), append(assignments, ref(d.Key())+" = "+w.replaced[id])
		case isNew: // Later in the cell it gets another type.
			w.renamed[obj] = w.temp(id.Name)
			locals = append(locals, w.renamed[obj])
		}
	}
	w.line(pos, print())
	for _, local := range locals {
		w.line(token.NoPos, "_ = "+local)
	}
	if len(variables) > 0 {
		w.assign(variables, strings.Join(assignments, "; "))
	}
}

func (w *entryWriter) assign(variables []*notebook.Decl, statements string) {
	if w.isRepeating() { // The host hears of them once, after the last loop.
		w.repeated = append(w.repeated, variables...)
		w.line(token.NoPos, statements)
		return
	}
	indexes := ""
	for _, d := range variables {
		if i, ok := w.indexes[d]; ok {
			indexes += fmt.Sprint(", ", i)
		}
	}
	w.line(token.NoPos, fmt.Sprintf("%sDeclare(func() { %s }%s)", host, statements, indexes))
}

// result writes the last expression so that it is displayed.
func (w *entryWriter) result(expr ast.Expr) string {
	result, text := notebook.ResultOf(w.info, expr), w.node(expr)
	if len(result.Values) == 0 {
		return text
	}
	if result.Literal != "" {
		text = cellrt + "Literal(" + strconv.Quote(result.Literal) + ")"
	}
	if w.Silenced || w.isRepeating() {
		return "func(...any) {}(" + text + ")"
	}
	var errors uint64
	for i, t := range result.Values {
		if notebook.IsError(t) {
			errors |= 1 << i
		}
	}
	return fmt.Sprintf("%sResult(%d)(%s)", host, errors, text)
}

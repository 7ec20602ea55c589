package codegen

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// An entryWriter writes the statements of a cell's entry function.
type entryWriter struct {
	*printer
	out      strings.Builder
	indexes  map[*notebook.Decl]int // of the cell's variables
	canSplit bool
	steps    int
	inits    []*notebook.Decl // that have yet to run
	released bool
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
	w.indexes, w.canSplit = map[*notebook.Decl]int{}, canSplit(entry)
	for i, v := range entry.Declared {
		w.indexes[v.Decl] = i
	}
	w.inits = slices.DeleteFunc(slices.Clone(g.Declared), func(d *notebook.Decl) bool { return !g.isInit(d) })
	if entry.ByDependency {
		w.byDependency()
	} else {
		for _, stmt := range entry.Func.Body.List {
			w.split()
			w.statement(stmt)
		}
	}
	if w.steps >= partLength {
		w.line(token.NoPos, "})")
	}
	w.runInits(token.Position{Line: cell.MaxBytes})
	if slices.ContainsFunc(g.Declared, func(d *notebook.Decl) bool { return d.Key() == "main" }) {
		w.release()
		if g.ParsesFlags {
			w.line(token.NoPos, host+"ParseFlags()")
		}
		w.line(token.NoPos, ref("main")+"()")
	}
	if g.Test != nil {
		if err := w.tests(); err != nil {
			return nil, err
		}
	}
	w.unit.body = w.out.String()
	return w.finish(), nil
}

// isInit also accepts gonb's init_name, except in a program, which means what it does to Go.
func (g *generation) isInit(d *notebook.Decl) bool {
	return d.Kind == notebook.Func && (d.Name == "init" ||
		strings.HasPrefix(d.Name, "init_") && !g.IsProgram && g.next.units.Get(d.Key()).signature == "func() ()")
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

func (w *entryWriter) runInits(before token.Position) {
	for len(w.inits) > 0 && w.inits[0].Position().Line <= before.Line {
		w.line(token.NoPos, ref(w.inits[0].Key())+"()")
		w.inits = w.inits[1:]
	}
}

func (w *entryWriter) statement(stmt ast.Stmt) {
	inner := notebook.Unlabel(stmt)
	group, isVar := inner.(*ast.DeclStmt)
	assignment, _ := inner.(*ast.AssignStmt)
	isShort := assignment != nil && assignment.Tok == token.DEFINE
	if !isVar {
		w.runInits(w.source.Position(stmt.Pos()))
	}
	if !isVar && !isShort {
		w.release()
	}
	w.line(token.NoPos, host+"Step()")
	if labels := w.source.Between(stmt.Pos(), inner.Pos()); labels != "" {
		w.line(stmt.Pos(), labels)
	}
	switch last := w.Entry.LastExpression(); {
	case isVar && group.Decl.(*ast.GenDecl).Tok == token.VAR:
		for _, spec := range group.Decl.(*ast.GenDecl).Specs {
			w.varSpec(spec.(*ast.ValueSpec))
		}
	case isShort:
		var names []*ast.Ident
		for _, left := range assignment.Lhs {
			names = append(names, left.(*ast.Ident))
		}
		w.declare(inner.Pos(), names, func() string { return w.node(inner) })
	case last != nil && last.Pos() == stmt.Pos():
		w.line(last.Pos(), w.result(last))
	default:
		w.line(inner.Pos(), w.node(inner)+";")
	}
}

func (w *entryWriter) varSpec(spec *ast.ValueSpec) {
	if len(spec.Values) > 0 {
		w.declare(spec.Pos(), spec.Names, func() string { return "var " + w.node(spec) })
		return
	}
	for _, id := range spec.Names {
		// In place: a variable can be too large to copy.
		if d := w.Entry.Variables[w.info.Defs[id]]; d != nil {
			w.assign([]*notebook.Decl{d}, cellrt+"Clear(&"+ref(d.Key())+")")
		} else if id.Name != "_" {
			w.declare(id.Pos(), []*ast.Ident{id}, func() string { return "var " + w.node(id) + " " + w.node(spec.Type) })
		}
	}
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
	indexes := ""
	for _, d := range variables {
		if i, ok := w.indexes[d]; ok {
			indexes += fmt.Sprint(", ", i)
		}
	}
	w.line(token.NoPos, fmt.Sprintf("%sDeclare(func() { %s }%s)", host, statements, indexes))
}

// byDependency initialises variables in Go's order.
func (w *entryWriter) byDependency() {
	specs := map[ast.Expr]*ast.ValueSpec{}
	for _, stmt := range w.Entry.Func.Body.List {
		for _, spec := range stmt.(*ast.DeclStmt).Decl.(*ast.GenDecl).Specs {
			spec := spec.(*ast.ValueSpec)
			for _, value := range spec.Values {
				specs[value] = spec
			}
			if len(spec.Values) == 0 {
				w.varSpec(spec)
			}
		}
	}
	for _, initializer := range w.info.InitOrder {
		spec := specs[initializer.Rhs]
		if spec == nil {
			continue // It only gives an older variable its type.
		}
		w.split()
		names := spec.Names
		if len(spec.Values) == len(names) {
			names = names[slices.Index(spec.Values, initializer.Rhs):][:1]
		}
		w.declare(initializer.Rhs.Pos(), names, func() string {
			var spelled []string
			for _, id := range names {
				spelled = append(spelled, w.node(id))
			}
			text := "var " + strings.Join(spelled, ", ")
			if spec.Type != nil {
				text += " " + w.node(spec.Type)
			}
			return text + " = " + w.source.LineComment(initializer.Rhs.Pos()) + w.node(initializer.Rhs)
		})
	}
}

// result writes the last expression so that it is displayed.
func (w *entryWriter) result(expr ast.Expr) string {
	recorded, text := w.info.Types[expr], w.node(expr)
	values := []types.Type{recorded.Type}
	if several, ok := recorded.Type.(*types.Tuple); ok {
		values = nil
		for v := range several.Variables() {
			values = append(values, v.Type())
		}
	}
	if recorded.IsVoid() || len(values) == 0 || w.isQuiet(expr) {
		return text
	}
	if isUntyped(recorded.Type) && !fitsDefault(recorded) {
		text = cellrt + "Literal(" + strconv.Quote(exactly(recorded.Value)) + ")"
	}
	if w.Silenced {
		return "func(...any) {}(" + text + ")"
	}
	var errors uint64
	for i, t := range values {
		if isError(t) {
			errors |= 1 << i
		}
	}
	return fmt.Sprintf("%sResult(%d)(%s)", host, errors, text)
}

func isError(t types.Type) bool { return types.Identical(t, types.Universe.Lookup("error").Type()) }

// isQuiet reports whether a call's results are of no interest.
func (w *entryWriter) isQuiet(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok {
		return false
	}
	name := w.libraryName(call.Fun)
	return strings.HasPrefix(name, "fmt.Print") || strings.HasPrefix(name, "fmt.Fprint")
}

// fitsDefault reports whether an untyped value can be given its default type.
func fitsDefault(recorded types.TypeAndValue) bool {
	if recorded.Value == nil || recorded.Value.Kind() < constant.Int {
		return true
	}
	_, err := types.Eval(token.NewFileSet(), nil, token.NoPos, "any("+gotext.Constant(recorded.Value, recorded.Type)+")")
	return err == nil
}

func exactly(value constant.Value) string {
	if value.Kind() == constant.Int {
		return value.ExactString()
	}
	return value.String()
}

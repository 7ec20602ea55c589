package export

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// editor returns the source of s, with marks for the notebook's names under roots.
func (s *symbol) editor(roots ...ast.Node) *gotext.Editor {
	editor := s.step.Entry.Source.Edit()
	for _, root := range roots {
		for n := range ast.Preorder(root) {
			id, ok := n.(*ast.Ident)
			if !ok {
				continue
			}
			obj := s.info.Uses[id]
			if obj == nil {
				obj = s.info.Defs[id]
			}
			named := s.resolve(obj)
			if s.decl != nil && id == s.decl.Ident && s.kind != notebook.Method {
				named = s
			}
			if named != nil {
				editor.Replace(id, named.mark())
			}
		}
	}
	return editor
}

var ownType = regexp.MustCompile(ownPackage + `\.([\pL\pN_]+)`)

var ownPackage = mark.Prefix("package", "")

// spell writes the type of a variable.
func (s *symbol) spell() (string, error) {
	if _, ok := notebook.Spell(s.typ); !ok {
		return "", s.step.refuse("the variable %s must be declared apart from its value, and its type, %s, has no name here. Give it a type, as in var %[1]s T = ...",
			s, mark.Clean(types.TypeString(s.typ, (*types.Package).Name)))
	}
	text := types.TypeString(s.typ, func(pkg *types.Package) string {
		if pkg.Path() == "main" {
			return ownPackage
		}
		return mark.Import(pkg.Path(), pkg.Name())
	})
	return ownType.ReplaceAllStringFunc(text, func(match string) string {
		name := ownType.FindStringSubmatch(match)[1]
		if t := s.state.symbol(name); t != nil {
			return t.mark()
		}
		return name
	}), nil
}

func (s *symbol) zero() (string, error) {
	switch t := s.typ.Underlying().(type) {
	case *types.Struct, *types.Array:
		text, err := s.spell()
		return text + "{}", err
	case *types.Basic:
		switch {
		case t.Info()&types.IsBoolean != 0:
			return "false", nil
		case t.Info()&types.IsString != 0:
			return `""`, nil
		case t.Info()&types.IsNumeric != 0:
			return "0", nil
		}
	}
	return "nil", nil
}

// A bodyWriter writes what one cell does in main.
type bodyWriter struct {
	*step
	editor *gotext.Editor
	err    error // the first
}

func (s *step) newBodyWriter() *bodyWriter {
	return &bodyWriter{step: s, editor: s.entry.editor(s.Entry.Func.Body)}
}

func (w *bodyWriter) check(text string, err error) string {
	if w.err == nil {
		w.err = err
	}
	return text
}

// body follows the order in which a kernel runs a cell.
func (w *bodyWriter) body() (string, error) {
	var out strings.Builder
	next := 0
	runInits := func(before int) {
		for ; next < len(w.inits) && w.initLines[next] <= before; next++ {
			out.WriteString(w.inits[next].mark() + "()\n")
		}
	}
	if w.needsReordering() {
		out.WriteString(w.byDependency())
	} else {
		for _, stmt := range w.statements() {
			if _, isVar := notebook.Unlabel(stmt).(*ast.DeclStmt); !isVar {
				runInits(w.line(stmt.Pos()))
			}
			if text := w.statement(stmt); text != "" {
				if w.notes[stmt].hasGap && out.Len() > 0 {
					out.WriteString("\n")
				}
				out.WriteString(w.notes[stmt].around(w.editor.LineComment(stmt.Pos()) + text))
				out.WriteString(w.keepUnused(w.bindingsIn(stmt)...))
			}
		}
	}
	if runInits(len(w.text)); w.main != nil {
		out.WriteString(w.main.mark() + "()\n")
	}
	if w.isWrapped {
		return "func() {\n" + out.String() + "}()\n", w.err
	}
	return out.String(), w.err
}

func (w *bodyWriter) statement(stmt ast.Stmt) string {
	if last := w.Entry.LastExpression(); last != nil && last.Pos() == stmt.Pos() {
		return w.result(last)
	}
	bindings := w.bindingsIn(stmt)
	if !slices.ContainsFunc(bindings, func(b *binding) bool { return !w.standsAsWritten(b) }) {
		return w.editor.Node(stmt)
	}
	var lines []string
	for _, b := range bindings {
		if text := w.binding(b); text != "" {
			lines = append(lines, text)
		}
	}
	return w.editor.Between(stmt.Pos(), notebook.Unlabel(stmt).Pos()) + strings.Join(lines, "\n")
}

// declaresLocal reports whether id is the first declaration of a variable of main.
func (w *bodyWriter) declaresLocal(id *ast.Ident) bool {
	v := w.variableAt(id)
	return v != nil && v.first == id && !v.isGlobal
}

// standsAsWritten reports whether b means in main what it means in its cell.
func (w *bodyWriter) standsAsWritten(b *binding) bool {
	_, isShort := b.node.(*ast.AssignStmt)
	for _, id := range b.names {
		v := w.variableAt(id)
		if v != nil && !w.declaresLocal(id) && (!isShort || v.isGlobal || w.isWrapped && v.step != w.step) {
			return false
		}
	}
	return !b.isHoisted && (!isShort || slices.ContainsFunc(b.names, w.declaresLocal))
}

func (w *bodyWriter) binding(b *binding) string {
	switch _, isShort := b.node.(*ast.AssignStmt); {
	case b.isHoisted:
		return ""
	case w.standsAsWritten(b) && isShort:
		return w.editor.Node(b.node)
	case w.standsAsWritten(b):
		return w.declaration(b)
	}
	var lines []string
	for _, id := range b.names {
		switch v := w.variableAt(id); {
		case w.declaresLocal(id):
			lines = append(lines, "var "+v.mark()+" "+w.check(v.spell()))
		case v != nil && len(b.values) == 0:
			lines = append(lines, v.mark()+" = "+w.check(v.zero()))
		}
	}
	if len(b.values) > 0 {
		lines = append(lines, list(w.editor, b.names)+" = "+list(w.editor, b.values))
	}
	return strings.Join(lines, "\n")
}

func (w *bodyWriter) declaration(b *binding) string {
	text := "var " + list(w.editor, b.names)
	if b.typ != nil {
		text += " " + w.editor.Node(b.typ)
	}
	if len(b.values) > 0 {
		text += " = " + list(w.editor, b.values)
	}
	return text
}

func list[N ast.Node](editor *gotext.Editor, nodes []N) string {
	return editor.Render(nodes[0].Pos(), nodes[len(nodes)-1].End())
}

// keepUnused lets variables go unused, as a notebook does.
func (w *bodyWriter) keepUnused(bindings ...*binding) string {
	text := ""
	for _, b := range bindings {
		for _, id := range b.names {
			if w.declaresLocal(id) && !w.variableAt(id).isRead {
				text += "_ = " + w.variableAt(id).mark() + "\n"
			}
		}
	}
	return text
}

// initializers returns the cell's bindings in Go's order of initialisation.
func (w *bodyWriter) initializers() []*binding {
	var ordered []*binding
	holder := map[ast.Expr]*binding{}
	for _, b := range w.allBindings() {
		if len(b.values) == 0 {
			ordered = append(ordered, b)
		}
		for _, value := range b.values {
			holder[value] = b
		}
	}
	for _, initializer := range w.Entry.Info.InitOrder {
		if b := holder[initializer.Rhs]; b != nil {
			one := *b
			if i := slices.Index(b.values, initializer.Rhs); len(b.values) == len(b.names) {
				one.names, one.values = b.names[i:i+1], b.values[i:i+1]
			}
			ordered = append(ordered, &one)
		}
	}
	return slices.DeleteFunc(ordered, func(b *binding) bool { return b.isHoisted })
}

func (w *bodyWriter) needsReordering() bool {
	if !w.Entry.ByDependency {
		return false
	}
	end := token.NoPos
	for _, b := range w.initializers() {
		if b.node.Pos() < end {
			return true
		}
		end = b.node.End()
	}
	return false
}

func (w *bodyWriter) byDependency() string {
	text, noted := "", map[ast.Stmt]bool{}
	for _, b := range w.initializers() {
		n := w.notes[b.statement]
		if noted[b.statement] {
			n = note{}
		}
		noted[b.statement] = true
		text += n.around(w.editor.LineComment(b.node.Pos())+w.binding(b)) + w.keepUnused(b)
	}
	return text
}

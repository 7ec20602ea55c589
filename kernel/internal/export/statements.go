package export

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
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

// body writes the cell's actions, with their comments.
func (w *bodyWriter) body() (string, error) {
	var out strings.Builder
	noted := map[ast.Stmt]bool{}
	for _, a := range w.Actions() {
		if a.Call != nil {
			out.WriteString(w.call(a.Call))
			continue
		}
		text, n := w.statement(a), w.notes[a.Statement]
		if text == "" {
			continue
		}
		if noted[a.Statement] {
			n = note{}
		}
		noted[a.Statement] = true
		if n.hasGap && out.Len() > 0 {
			out.WriteString("\n")
		}
		out.WriteString(n.around(w.editor.LineComment(a.Statement.Pos())+text) + w.keepUnused(a.Bindings))
	}
	return out.String(), w.err
}

func (w *bodyWriter) call(d *notebook.Decl) string {
	name := d.Name
	if fn := w.called(d); fn != nil {
		name = fn.mark()
	}
	return w.editor.LineComment(d.Ident.Pos()) + name + "()\n"
}

func (w *bodyWriter) statement(a notebook.Action) string {
	if a.IsResult {
		return w.result()
	}
	if !a.IsPart && !slices.ContainsFunc(a.Bindings, func(b notebook.Binding) bool { return !w.standsAsWritten(b) }) {
		return w.editor.Node(a.Statement)
	}
	var lines []string
	for _, b := range a.Bindings {
		if text := w.binding(b); text != "" {
			lines = append(lines, text)
		}
	}
	return w.labels(a.Statement) + strings.Join(lines, "\n")
}

func (w *bodyWriter) labels(stmt ast.Stmt) string {
	return w.editor.Between(stmt.Pos(), notebook.Unlabel(stmt).Pos())
}

// declaresLocal reports whether id is the first declaration of a variable of main.
func (w *bodyWriter) declaresLocal(id *ast.Ident) bool {
	v := w.variableAt(id)
	return v != nil && v.first == id && !v.isGlobal
}

// standsAsWritten reports whether b means in main what it means in its cell.
func (w *bodyWriter) standsAsWritten(b notebook.Binding) bool {
	isShort := b.IsShort()
	for _, id := range b.Names {
		v := w.variableAt(id)
		if v != nil && !w.declaresLocal(id) && (!isShort || v.isGlobal || w.isWrapped && v.step != w.step) {
			return false
		}
	}
	return !w.hoisted[b.Node] && (!isShort || slices.ContainsFunc(b.Names, w.declaresLocal))
}

func (w *bodyWriter) binding(b notebook.Binding) string {
	switch {
	case w.hoisted[b.Node]:
		return ""
	case w.standsAsWritten(b) && b.IsShort():
		return w.editor.Node(b.Node)
	case w.standsAsWritten(b):
		return w.declaration(b)
	}
	var lines []string
	for _, id := range b.Names {
		switch v := w.variableAt(id); {
		case w.declaresLocal(id):
			lines = append(lines, "var "+v.mark()+" "+w.check(v.spell()))
		case v != nil && len(b.Values) == 0:
			lines = append(lines, v.mark()+" = "+w.check(v.zero()))
		}
	}
	if len(b.Values) > 0 {
		lines = append(lines, w.assignment(b))
	}
	return strings.Join(lines, "\n")
}

func (w *bodyWriter) assignment(b notebook.Binding) string {
	return list(w.editor, b.Names) + " = " + w.editor.LineComment(b.Values[0].Pos()) + list(w.editor, b.Values)
}

func (w *bodyWriter) declaration(b notebook.Binding) string {
	return "var " + list(w.editor, b.Names) + w.typeAndValues(b)
}

func (w *bodyWriter) typeAndValues(b notebook.Binding) string {
	text := ""
	if b.Type != nil {
		text += " " + w.editor.Node(b.Type)
	}
	if len(b.Values) > 0 {
		text += " = " + w.editor.LineComment(b.Values[0].Pos()) + list(w.editor, b.Values)
	}
	return text
}

func list[N ast.Node](editor *gotext.Editor, nodes []N) string {
	return editor.Render(nodes[0].Pos(), nodes[len(nodes)-1].End())
}

// keepUnused lets variables go unused, as a notebook does.
func (w *bodyWriter) keepUnused(bindings []notebook.Binding) string {
	text := ""
	for _, b := range bindings {
		for _, id := range b.Names {
			if w.declaresLocal(id) && !w.variableAt(id).isRead {
				text += "_ = " + w.variableAt(id).mark() + "\n"
			}
		}
	}
	return text
}

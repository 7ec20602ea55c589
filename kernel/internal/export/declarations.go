package export

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A chunk is the text of a package-level declaration, and where a cell had it.
type chunk struct {
	step *step
	line int
	text string
}

func join(chunks []chunk) string {
	slices.SortStableFunc(chunks, func(a, b chunk) int { return cmp.Or(a.step.number-b.step.number, a.line-b.line) })
	var out strings.Builder
	for _, c := range chunks {
		out.WriteString(c.text + "\n")
	}
	return out.String()
}

// declarations writes the needed constants, types and functions that isWanted
// picks. A type is followed by its methods, whichever cells they came from.
func (p *program) declarations(isWanted func(*symbol) bool) []chunk {
	var chunks []chunk
	done := map[*symbol]bool{}
	for _, s := range p.symbols {
		if !s.isNeeded || s.decl == nil || s.kind == notebook.Method || done[s] || !isWanted(s) {
			continue
		}
		var text string
		if s.kind == notebook.Const {
			text = s.constants(func(other *symbol) bool {
				isFree := other != nil && other.isNeeded && !done[other] && isWanted(other)
				done[other] = done[other] || isFree
				return isFree
			})
		} else {
			text = s.declaration()
		}
		var methods []chunk
		for _, method := range p.symbols {
			if s.kind == notebook.Type && s.methods[method.name] == method {
				methods = append(methods, chunk{method.step, method.decl.Position().Line, method.declaration()})
			}
		}
		chunks = append(chunks, chunk{s.step, s.decl.Position().Line, text + "\n" + join(methods)})
	}
	return chunks
}

// written returns the declaration of the cell that holds s, which may be a group.
func (s *symbol) written() ast.Decl {
	decls := s.decl.Source.File.Decls
	return decls[slices.IndexFunc(decls, func(d ast.Decl) bool { return d.Pos() <= s.decl.Ident.Pos() && s.decl.Ident.Pos() < d.End() })]
}

func (s *symbol) declaration() string {
	whole := s.written()
	editor := s.editor(s.decl.Parts()...)
	at := editor.LineComment(whole.Pos())
	switch whole := whole.(type) {
	case *ast.FuncDecl:
		if s.step.isImplicitMain(whole) {
			text := ""
			for _, stmt := range whole.Body.List {
				if s.step.notes[stmt].hasGap && text != "" {
					text += "\n"
				}
				text += s.step.notes[stmt].around(editor.LineComment(stmt.Pos()) + editor.Node(stmt))
			}
			return "func " + s.mark() + "() {\n" + text + "}\n"
		}
	case *ast.GenDecl:
		if spec := s.decl.Parts()[0].(*ast.TypeSpec); whole.Lparen.IsValid() {
			n := specNote(spec.Doc, spec.Comment)
			if spec == whole.Specs[0] {
				n.before = s.step.notes[whole].before + n.before
			}
			return n.around(at + "type " + editor.Node(spec))
		}
	}
	return s.step.notes[whole].around(at + editor.Node(whole))
}

func specNote(doc, after *ast.CommentGroup) (n note) {
	if doc != nil {
		for _, c := range doc.List {
			n.before += c.Text + "\n"
		}
	}
	if after != nil {
		for _, c := range after.List {
			n.after += " " + c.Text
		}
	}
	return n
}

// constants writes s, with those of its group that take accepts. A group that
// is not whole is written a constant at a time.
func (s *symbol) constants(take func(*symbol) bool) string {
	group, isWhole := s.written().(*ast.GenDecl), true
	var members []*symbol
	for _, spec := range group.Specs {
		for _, id := range spec.(*ast.ValueSpec).Names {
			if other := s.state.symbol(id.Name); other != nil && other.decl != nil && other.decl.Ident == id && take(other) {
				members = append(members, other)
			} else if id.Name != "_" {
				isWhole = false
			}
		}
	}
	n, at := s.step.notes[group], s.decl.Source.LineComment(group.Pos())
	if isWhole {
		editor := s.decl.Source.Edit()
		for node := range ast.Preorder(group) {
			// The members may have been checked apart, so names are looked up by their text.
			if id, ok := node.(*ast.Ident); ok && slices.ContainsFunc(members, func(m *symbol) bool { return m.names(id) }) {
				editor.Replace(id, s.state.symbol(id.Name).mark())
			} else if ok && s.resolve(s.info.Uses[id]) != nil {
				editor.Replace(id, s.resolve(s.info.Uses[id]).mark())
			}
		}
		return n.around(at + editor.Node(group))
	}
	var lines []string
	for _, m := range members {
		parts := m.decl.Parts()
		editor := m.editor(parts...)
		for node := range ast.Preorder(parts[len(parts)-1]) {
			if id, ok := node.(*ast.Ident); ok && id.Name == "iota" && m.info.Uses[id] != nil && m.info.Uses[id].Pkg() == nil {
				editor.Replace(id, fmt.Sprint(m.decl.Iota()))
			}
		}
		line := ""
		for _, part := range parts[:len(parts)-1] {
			line += editor.Node(part) + " "
		}
		lines = append(lines, line+"= "+editor.Node(parts[len(parts)-1]))
	}
	return n.around(at + grouped(token.CONST, lines))
}

// names reports whether id is the name of s or refers to one of the notebook's in it.
func (s *symbol) names(id *ast.Ident) bool { return id == s.decl.Ident || slices.Contains(s.refs, id) }

func grouped(keyword token.Token, lines []string) string {
	if len(lines) == 1 {
		return keyword.String() + " " + lines[0]
	}
	return keyword.String() + " (\n" + strings.Join(lines, "\n") + "\n)"
}

// globals writes the package-level variables that the cell is the first to declare.
func (w *bodyWriter) globals() []chunk {
	var chunks []chunk
	for _, stmt := range w.statements() {
		var lines []string
		bindings, hoisted := notebook.Bindings(stmt), 0
		for _, b := range bindings {
			if w.hoisted[b.Node] {
				lines, hoisted = append(lines, strings.TrimPrefix(w.declaration(b), "var ")), hoisted+1
				continue
			}
			for _, id := range b.Names {
				if v := w.variableAt(id); v != nil && v.first == id && v.isGlobal {
					lines = append(lines, v.mark()+" "+w.check(v.spell()))
				}
			}
		}
		if len(lines) == 0 {
			continue
		}
		text, n := grouped(token.VAR, lines), note{}
		if hoisted == len(bindings) {
			n = w.notes[stmt]
			if _, isVar := stmt.(*ast.DeclStmt); isVar {
				text = w.editor.Node(stmt)
			}
		}
		chunks = append(chunks, chunk{w.step, w.line(stmt.Pos()), n.around(w.editor.LineComment(stmt.Pos()) + text)})
	}
	return chunks
}

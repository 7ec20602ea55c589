package export

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"runtime"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// recheck checks the statements against the last definitions, which may give
// variables and results other types than they had in their cells.
func (p *program) recheck(fset *token.FileSet) error {
	draft, err := gotext.Parse(fset, p.draft())
	if err != nil {
		return fmt.Errorf("as one package the notebook does not parse, which is a fault in Gamebook:\n%w", err)
	}
	var faults []types.Error
	config := types.Config{Importer: p.packages, Sizes: types.SizesFor("gc", runtime.GOARCH), Error: func(err error) {
		// The draft's initialisers never run, so their order does not matter.
		if e, ok := errors.AsType[types.Error](err); ok && !strings.HasPrefix(e.Msg, "\t") && !strings.HasPrefix(e.Msg, "initialization cycle") {
			faults = append(faults, e)
		}
	}}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Uses: map[*ast.Ident]types.Object{}}
	pkg, _ := config.Check("main", fset, []*ast.File{draft.File}, info) // Errors went to config.Error.

	bodies := draft.File.Decls[len(draft.File.Decls)-len(p.steps):]
	for i, s := range p.steps {
		if s.Entry.LastExpression() == nil {
			continue
		}
		statements := bodies[i].(*ast.FuncDecl).Body.List
		expr := statements[len(statements)-1].(*ast.ExprStmt).X
		faults = slices.DeleteFunc(faults, func(e types.Error) bool { return notebook.IsUnusedResult(expr, e) })
		s.readResult(info, expr)
	}
	var errs cell.Errors
	for _, e := range faults {
		errs = append(errs, cell.Error{Pos: fset.Position(e.Pos), Msg: mark.Clean(e.Msg)})
	}
	for _, v := range p.symbols {
		if v.variable == nil {
			continue
		}
		v.typ, v.state = pkg.Scope().Lookup(v.mark()).Type(), p.last()
		if len(errs) == 0 && v.typ == types.Typ[types.Invalid] {
			errs = append(errs, cell.Error{Pos: v.step.Entry.Source.Position(v.first.Pos()), Msg: v.name + " is made from an earlier " + v.name + ", which is gone"})
		}
	}
	return p.blame(errs)
}

// draft writes a package in which each declaration of a variable makes one of its
// own, so that the type checker infers its type. It ends with a function for each cell.
func (p *program) draft() string {
	var variables, functions strings.Builder
	for _, s := range p.steps {
		w := s.newBodyWriter()
		functions.WriteString("func _() {\n")
		for _, stmt := range s.statements() {
			bindings := notebook.Bindings(stmt)
			functions.WriteString(w.editor.LineComment(stmt.Pos()))
			if len(bindings) == 0 {
				functions.WriteString(w.editor.Node(stmt) + "\n")
				continue
			}
			functions.WriteString(w.labels(stmt) + "\n")
			for _, b := range bindings {
				variables.WriteString(w.draftVariables(b))
				if b.IsShort() { // It may assign to older variables too.
					functions.WriteString(w.editor.LineComment(b.Node.Pos()) + w.assignment(b))
				}
			}
			functions.WriteString(";\n")
		}
		functions.WriteString("}\n")
	}
	text := join(p.declarations(func(*symbol) bool { return true })) + variables.String() + functions.String()
	// Declarations need their own names, since an embedded type names a field.
	text = rewrite(text, func(_ token.Token, word string) string {
		if id, ok := symbolID(word); ok && p.symbols[id].decl != nil && !p.symbols[id].decl.Once {
			return p.symbols[id].key
		}
		return word
	})
	head, imported := "package main\n", set{}
	rewrite(text, func(kind token.Token, word string) string {
		if path, ok := mark.ImportPath(word); ok && kind == token.IDENT && !imported[word] {
			head, imported[word] = head+fmt.Sprintf("import %s %q\n", word, path), true
		}
		return word
	})
	return head + text
}

// draftVariables declares those variables of a binding that are new.
func (w *bodyWriter) draftVariables(whole notebook.Binding) string {
	text := ""
	for _, b := range whole.Split() {
		names, isNew := slices.Repeat([]string{"_"}, len(b.Names)), false
		for i, id := range b.Names {
			if v := w.variableAt(id); v != nil && v.first == id {
				names[i], isNew = v.mark(), true
			}
		}
		if isNew || !b.IsShort() {
			text += "var " + w.editor.LineComment(b.Names[0].Pos()) + strings.Join(names, ", ") + w.typeAndValues(b) + "\n"
		}
	}
	return text
}

// blame names each cell that has errors, with the first on each line.
func (p *program) blame(errs cell.Errors) error {
	slices.SortStableFunc(errs, func(a, b cell.Error) int { return a.Pos.Line - b.Pos.Line })
	var refusals []error
	for _, s := range p.steps {
		own := slices.DeleteFunc(slices.Clone(errs), func(e cell.Error) bool { return e.Pos.Filename != s.String() })
		own = slices.CompactFunc(own, func(a, b cell.Error) bool { return a.Pos.Line == b.Pos.Line })
		if len(own) > 0 {
			refusals = append(refusals, s.refuse("it no longer compiles, since a build has only the last definition of each name. Mend it, %s:\n%v", s.leaveItOut(), own))
		}
	}
	if len(refusals) == 0 && len(errs) > 0 { // A cell has line directives of its own.
		return fmt.Errorf("cannot build the notebook with the last definition of each name:\n%w", errs)
	}
	return errors.Join(refusals...)
}

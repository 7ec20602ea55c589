package engine

import (
	"bytes"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// An excerpt is a cell's code with parts blanked out, so that the rest keeps its lines and columns.

// forgets reports whether a magic takes names out of the notebook. A Draft carries those out.
func forgets(m cell.Magic) bool {
	return slices.Contains([]string{"%rm", "%remove", "%reset", "%restart"}, m.Name)
}

// actsOutside reports whether a magic may change the files, packages or environment of later cells.
func actsOutside(m cell.Magic) bool {
	return m.Name[0] == '!' || isWholeCell(m) || slices.Contains([]string{"%get", "%env", "%cd", "%with_inputs", "%with_password"}, m.Name)
}

func isWholeCell(m cell.Magic) bool { return len(m.Name) > 2 && m.Name[1] == '%' }

// Commands splits a cell into the magics that act outside the notebook, or "", and the rest.
func Commands(code string) (commands, rest string) { return splitMagics(code, actsOutside) }

func splitMagics(code string, pick func(cell.Magic) bool) (picked, rest string) {
	code = cell.Normalize(code)
	parsed, err := cell.Parse(cell.FileName(0), code)
	if err != nil {
		return "", code
	}
	others := strings.Split(code, "\n")
	lines := make([]string, len(others))
	for _, m := range parsed.Magics {
		if !pick(m) {
			continue
		}
		if isWholeCell(m) {
			return code, ""
		}
		for i, goesOn := m.Line-1, true; goesOn && i < len(lines); i++ {
			goesOn = strings.HasSuffix(others[i], `\`)
			lines[i], others[i] = others[i], ""
		}
	}
	return strings.TrimRight(strings.Join(lines, "\n"), "\n"), strings.Join(others, "\n")
}

// Code returns the cell without the magics that its draft has carried out. It
// leaves the variables and types with these keys as the notebook has them.
func (o *Outline) Code(keep []string) string {
	_, rest := splitMagics(string(o.keeping(keep)), forgets)
	return rest
}

// Declarations is Code with the cell's imports, constants, types and functions alone.
func (o *Outline) Declarations(keep []string) string {
	code := o.keeping(keep)
	excerpt := slices.Clone(code)
	blank(excerpt)
	for _, decl := range o.update.Entry.Source.File.Decls {
		fn, isFunc := decl.(*ast.FuncDecl)
		if isFunc && fn.Recv == nil && slices.Contains([]string{cell.Entry, "main", "init"}, fn.Name.Name) {
			continue
		}
		from, to := o.offset(decl.Pos()), o.offset(decl.End())
		copy(excerpt[from:], code[from:max(from, to)])
		if to < len(code) && code[to] != '\n' {
			excerpt[to] = ';'
		}
	}
	return string(excerpt)
}

// keeping puts the blank name in the declarations of these keys.
func (o *Outline) keeping(keep []string) []byte {
	code := []byte(o.code)
	rename := func(id *ast.Ident) {
		name, from := mark.Clean(id.Name), o.offset(id.Pos())
		if bytes.HasPrefix(code[from:], []byte(name)) {
			blank(code[from : from+len(name)])
			code[from] = '_'
		}
	}
	for _, d := range o.update.Declared {
		if slices.Contains(keep, d.Key()) {
			rename(d.Ident)
		}
	}
	for _, stmt := range o.update.Entry.Func.Body.List {
		names, kept := notebook.DeclaredBy(stmt), 0
		for _, id := range names {
			if slices.Contains(keep, id.Name) {
				rename(id)
				kept++
			}
		}
		assignment, isShort := notebook.Unlabel(stmt).(*ast.AssignStmt)
		if isShort && kept > 0 && kept == len(names) {
			copy(code[o.offset(assignment.TokPos):], " =")
		}
	}
	return code
}

// offset finds a position of the checked cell in its code.
func (o *Outline) offset(pos token.Pos) int {
	at := o.update.Entry.Source.Position(pos)
	offset, number := max(at.Column, 1)-1, 1
	for line := range strings.Lines(o.code) {
		if number >= at.Line {
			break
		}
		offset, number = offset+len(line), number+1
	}
	return min(offset, len(o.code))
}

func blank(text []byte) {
	for i, b := range text {
		if b != '\n' {
			text[i] = ' '
		}
	}
}

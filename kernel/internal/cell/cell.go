// Package cell splits a cell's text into declarations, statements and magics,
// and arranges them as one Go file whose positions are the cell's.
package cell

import (
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// MaxBytes is the size past which a cell is refused.
const MaxBytes = 1 << 20

// Entry is the function of a cell's Source that holds its statements and its
// var declarations, in the order written.
var Entry = mark.Prefix("entry", "cell")

// Cell is a cell that is free of syntax errors.
type Cell struct {
	// File stands for the cell in positions and stack traces.
	File string
	// Source is a Go file: the cell's other declarations, then Entry. The
	// lines after %% are its func main.
	Source string
	// Magics are the lines that start with % or !, in order.
	Magics []Magic
	// Package is the name in the cell's package clause, or "".
	Package string
	// Silenced says that the last statement ends in a semicolon.
	Silenced bool
}

// FileName is the File of the cell with an execution count, which front ends
// show in brackets beside it.
func FileName(count int) string { return fmt.Sprintf("%s%d]", protocol.CellFilePrefix, count) }

// Parse reads a cell. Its error is an Errors.
func Parse(file, text string) (*Cell, error) {
	if len(text) > MaxBytes {
		return nil, Errors{{token.Position{Filename: file}, fmt.Sprintf(
			"the cell has %d bytes, and the limit is %d: keep data in a file", len(text), MaxBytes)}}
	}
	text = Normalize(text)
	if magic, ok := wholeCellMagic(text); ok {
		c, err := Parse(file, "")
		c.Magics = []Magic{magic}
		return c, err
	}
	layout := split(file, text)
	if len(layout.errors) > 0 {
		return nil, layout.errors
	}
	c := &Cell{File: file, Magics: layout.magics, Package: layout.packageName, Silenced: layout.silenced}
	var declarations, statements, main strings.Builder
	for _, p := range layout.pieces {
		section := &declarations
		switch p.kind {
		case packageClause:
			continue
		case statement:
			section = &statements
		case mainStatement:
			section = &main
		case importDecl, otherDecl:
		}
		fmt.Fprintf(section, "\n//line %s:%d:%d\n%s", file, p.start.Line, p.start.Column, p.text)
	}
	end := fmt.Sprintf("\n//line %s:%d:%d\n}\n", file, layout.end.Line, layout.end.Column)
	c.Source = "package main\n" + declarations.String() + "\n"
	if layout.mainLine > 0 {
		c.Source += fmt.Sprintf("//line %s:%d:1\nfunc main() {%s%s", file, layout.mainLine, main.String(), end)
	}
	for _, m := range c.Magics {
		if name, _, _ := strings.Cut(m.Args, " "); m.Name == "%exec" && token.IsIdentifier(name) {
			c.Source += fmt.Sprintf("//line %[1]s:%[2]d:1\nfunc main() { /*line %[1]s:%[2]d:%[3]d*/%[4]s() }\n", file, m.Line, len("%exec ")+1, name)
		}
	}
	c.Source += "func " + Entry + "() {" + statements.String() + end

	if _, err := parser.ParseFile(token.NewFileSet(), "", c.Source, parser.SkipObjectResolution); err != nil {
		return nil, syntaxErrors(err, layout.end)
	}
	return c, nil
}

// Normalize removes what editors add to text: a byte order mark, and the
// carriage returns of Windows.
func Normalize(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
}

// syntaxErrors keeps the first error; the parser's later ones mostly follow
// from it.
func syntaxErrors(err error, end token.Position) Errors {
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return Errors{{end, err.Error()}}
	}
	list.Sort()
	first := Error{list[0].Pos, mark.Clean(list[0].Msg)}
	if first.Pos.Filename != end.Filename || first.Pos.Line > end.Line {
		first.Pos = end
	}
	if first.Pos.Line == end.Line && first.Pos.Column >= end.Column {
		// What the parser found there is the brace that Parse added.
		first.Msg = strings.Replace(first.Msg, "found '}'", "found the end of the cell", 1)
	}
	return Errors{first}
}

package export

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// A note is the comments around a declaration or statement of a cell. They are
// read from the cell's own text, since its checked form is in another order.
type note struct {
	before, after string
	hasGap        bool // a blank line comes first
}

func (n note) around(text string) string { return n.before + text + n.after + "\n" }

// directive matches the comments that would mean something else in another place.
var directive = regexp.MustCompile(`^//(go:build| \+build|line |gonb:)`)

type comment struct {
	text        string
	first, last int // lines
}

func commentsOf(text string) []comment {
	file := token.NewFileSet().AddFile("", -1, len(text))
	var lexer scanner.Scanner
	lexer.Init(file, []byte(text), nil, scanner.ScanComments)
	var comments []comment
	for {
		switch pos, kind, text := lexer.Scan(); {
		case kind == token.EOF:
			return comments
		case kind == token.COMMENT && !directive.MatchString(text):
			line := file.PositionFor(pos, false).Line
			comments = append(comments, comment{text, line, line + strings.Count(text, "\n")})
		}
	}
}

// parts returns the declarations and statements of the cell, as they are written.
func (s *step) parts() []ast.Node {
	var parts []ast.Node
	for _, decl := range s.Entry.Source.File.Decls {
		if fn, ok := decl.(*ast.FuncDecl); ok && (fn == s.Entry.Func || s.isImplicitMain(fn)) {
			for _, stmt := range fn.Body.List {
				parts = append(parts, stmt)
			}
		} else {
			parts = append(parts, decl)
		}
	}
	slices.SortStableFunc(parts, func(a, b ast.Node) int { return cmp.Compare(s.line(a.Pos()), s.line(b.Pos())) })
	return parts
}

func (s *step) isImplicitMain(fn *ast.FuncDecl) bool {
	return s.hasMain && fn.Recv == nil && fn.Name.Name == "main"
}

func (s *step) line(pos token.Pos) int { return s.Entry.Source.Position(pos).Line }

func (s *step) readNotes() map[ast.Node]note {
	notes, comments, parts := map[ast.Node]note{}, commentsOf(s.text), s.parts()
	ended, carried := 0, ""
	for i, part := range parts {
		first, last := s.line(part.Pos()), s.line(part.End())
		n, from := note{before: carried}, first
		for ; len(comments) > 0 && comments[0].first < first; comments = comments[1:] {
			from = min(from, comments[0].first)
			next := first
			if len(comments) > 1 {
				next = min(next, comments[1].first)
			}
			n.before += comments[0].text + strings.Repeat("\n", min(max(next-comments[0].last, 1), 2))
		}
		n.hasGap = ended > 0 && from > ended+1
		sharesLine := i+1 < len(parts) && s.line(parts[i+1].Pos()) == last
		for ; len(comments) > 0 && (comments[0].first < last || comments[0].first == last && !sharesLine); comments = comments[1:] {
			if comments[0].first == last && strings.HasPrefix(comments[0].text, "//") {
				n.after = " " + comments[0].text
			}
		}
		if i == len(parts)-1 {
			for _, c := range comments {
				n.after += "\n" + c.text
			}
		}
		notes[part], ended, carried = n, last, ""
		if group, ok := part.(*ast.GenDecl); ok && group.Tok == token.IMPORT {
			carried = n.before // Imports are written anew.
		}
	}
	return notes
}

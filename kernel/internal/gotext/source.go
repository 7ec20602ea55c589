// Package gotext writes Go source: edited copies of parsed text, and the
// spelling of types and constants.
package gotext

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// Source is a parsed file with its text.
type Source struct {
	Text string
	File *ast.File

	lines *token.File
}

// Parse parses text with its comments, and resolves names to local declarations.
func Parse(fset *token.FileSet, text string) (*Source, error) {
	file, err := parser.ParseFile(fset, "", text, parser.ParseComments|parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return &Source{text, file, fset.File(file.FileStart)}, nil
}

// Position is where pos lies in the user's cell.
func (s *Source) Position(pos token.Pos) token.Position { return s.lines.Position(pos) }

// Slice returns the text of a node.
func (s *Source) Slice(n ast.Node) string { return s.Between(n.Pos(), n.End()) }

// Between returns the text from one position to another.
func (s *Source) Between(from, to token.Pos) string {
	return s.Text[s.lines.Offset(from):s.lines.Offset(to)]
}

// LineComment makes the text after it report the position of pos.
func (s *Source) LineComment(pos token.Pos) string {
	at := s.Position(pos)
	switch {
	case at.Filename == "" || strings.Contains(at.Filename, "*/"):
		return ""
	case at.Column == 0: // After a //line comment of the user's.
		return fmt.Sprintf("/*line %s:%d*/", at.Filename, at.Line)
	}
	return fmt.Sprintf("/*line %s:%d:%d*/", at.Filename, at.Line, at.Column)
}

// Editor collects changes to a Source. They must not overlap.
type Editor struct {
	*Source
	edits []edit
}

type edit struct {
	from, to token.Pos
	text     string
}

// Edit starts a set of changes.
func (s *Source) Edit() *Editor { return &Editor{Source: s} }

// Replace puts text in place of n.
func (e *Editor) Replace(n ast.Node, text string) {
	if strings.Contains(e.Slice(n), "\n") {
		text += e.LineComment(n.End())
	}
	e.edits = append(e.edits, edit{n.Pos(), n.End(), text})
}

// Render returns the text from one position to another, with the changes in it.
func (e *Editor) Render(from, to token.Pos) string {
	var inside []edit
	for _, change := range e.edits {
		if from <= change.from && change.to <= to {
			inside = append(inside, change)
		}
	}
	slices.SortStableFunc(inside, func(a, b edit) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) })
	var out strings.Builder
	for _, change := range inside {
		out.WriteString(e.Between(from, change.from))
		out.WriteString(change.text)
		from = change.to
	}
	out.WriteString(e.Between(from, to))
	return out.String()
}

// Node renders one node.
func (e *Editor) Node(n ast.Node) string { return e.Render(n.Pos(), n.End()) }

// Compact returns Go text on one line, without its comments and layout.
func Compact(text string) string {
	var lexer scanner.Scanner
	lexer.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), nil, 0)
	var words []string
	for {
		switch _, kind, word := lexer.Scan(); {
		case kind == token.EOF:
			return strings.TrimSuffix(strings.Join(words, " "), " ;")
		case kind.IsLiteral():
			words = append(words, word)
		default:
			words = append(words, kind.String())
		}
	}
}

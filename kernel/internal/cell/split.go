package cell

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
)

type pieceKind int

const (
	packageClause pieceKind = iota
	importDecl
	otherDecl
	statement
	mainStatement
)

// A piece is a run of the cell's text, with the comments before it.
type piece struct {
	kind  pieceKind
	start token.Position
	text  string
}

type layout struct {
	joined      strings.Builder // the text of the last piece
	pieces      []piece         // imports first, as Go wants them
	magics      []Magic
	mainLine    int // of %%, or 0
	packageName string
	silenced    bool
	end         token.Position
	errors      Errors
}

func split(file, text string) layout {
	scanned := scan(file, text)
	l := layout{magics: scanned.magics, errors: scanned.errors, end: scanned.position(len(strings.TrimRight(text, " \t\n")))}
	if len(l.errors) == 0 && len(scanned.unclosed) > 0 {
		innermost := scanned.unclosed[len(scanned.unclosed)-1]
		l.fail(scanned.position(innermost.offset), fmt.Sprintf("this %s is never closed", innermost.kind))
	}
	if len(l.errors) > 0 {
		return l
	}
	for _, m := range l.magics {
		if (m.Name == "%%" || m.Name == "%main") && l.mainLine == 0 {
			l.mainLine = m.Line
		}
	}
	for _, t := range scanned.tokens {
		if t.kind == token.IDENT && mark.Reserved(t.text) {
			l.fail(scanned.position(t.offset), "this name holds a letter that Gamebook keeps for generated code")
		}
	}

	start := 0
	for tokens := scanned.tokens; len(tokens) > 0; {
		count := 1 + slices.IndexFunc(tokens, func(t lexeme) bool { return t.kind == token.SEMICOLON && t.depth == 0 })
		if count == 0 {
			l.fail(l.end, fmt.Sprintf("the cell ends too early, after %s", tokens[len(tokens)-1].kind))
			break
		}
		first, last := scanned.position(tokens[0].offset), tokens[count-1]
		end := last.end(text)
		if last.text != ";" { // A semicolon that Go inserts may lie inside a comment.
			end = tokens[count-2].end(text)
		}
		kind := classify(tokens[:count], l.mainLine > 0 && first.Line > l.mainLine)
		if kind == packageClause {
			l.checkPackageClause(tokens[:count], first)
		}
		l.add(piece{kind, scanned.position(start), scanned.text[start:end]})
		if kind == statement && count > 1 {
			l.silenced = last.text == ";"
		}
		start, tokens = end, tokens[count:]
	}
	slices.SortStableFunc(l.pieces, func(a, b piece) int { return int(min(a.kind, otherDecl) - min(b.kind, otherDecl)) })
	return l
}

func (l *layout) fail(pos token.Position, message string) {
	l.errors = append(l.errors, Error{pos, message})
}

// add joins statements that follow each other, since the semicolons of a for
// or if header do not end it.
func (l *layout) add(p piece) {
	if n := len(l.pieces); n > 0 && p.kind >= statement && l.pieces[n-1].kind == p.kind {
		l.joined.WriteString(p.text)
		l.pieces[n-1].text = l.joined.String()
		return
	}
	l.joined.Reset()
	l.joined.WriteString(p.text)
	l.pieces = append(l.pieces, p)
}

func (l *layout) checkPackageClause(tokens []lexeme, pos token.Position) {
	switch {
	case len(l.pieces) > 0:
		l.fail(pos, "a package clause must come first")
	case len(tokens) != 3 || tokens[1].kind != token.IDENT:
		l.fail(pos, "a package clause has one name, as in package main")
	default:
		l.packageName = tokens[1].text
	}
}

func classify(tokens []lexeme, inMain bool) pieceKind {
	switch first := tokens[0].kind; {
	case first == token.PACKAGE:
		return packageClause
	case first == token.IMPORT:
		return importDecl
	case first == token.FUNC && declaresFunc(tokens):
		return otherDecl
	case inMain:
		return mainStatement
	case first == token.TYPE || first == token.CONST:
		return otherDecl
	}
	return statement
}

// declaresFunc tells "func f" and "func (r T) m(" from a function literal.
func declaresFunc(tokens []lexeme) bool {
	if len(tokens) > 1 && tokens[1].kind == token.IDENT {
		return true
	}
	closing := slices.IndexFunc(tokens, func(t lexeme) bool { return t.kind == token.RPAREN && t.depth == 0 })
	if closing < 0 || closing+2 >= len(tokens) || tokens[closing+1].kind != token.IDENT {
		return false
	}
	after := tokens[closing+2:]
	if after[0].kind == token.LBRACK {
		// Either a literal's generic result, or a method with type parameters,
		// for which the parser has a good message.
		after = after[1+slices.IndexFunc(after, func(t lexeme) bool { return t.kind == token.RBRACK && t.depth == 0 }):]
	}
	return len(after) > 0 && after[0].kind == token.LPAREN
}

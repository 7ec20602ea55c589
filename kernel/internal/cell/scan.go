package cell

import (
	"fmt"
	"go/scanner"
	"go/token"
	"strings"
	"unicode"
	"unicode/utf8"
)

type lexeme struct {
	kind   token.Token
	text   string
	offset int
	depth  int // of the brackets around it, not counting itself
}

// end is the offset after t in source.
func (t lexeme) end(source string) int {
	switch {
	case strings.HasPrefix(t.text, "`"): // The scanner drops carriage returns from its text.
		return t.offset + 2 + strings.IndexByte(source[t.offset+1:], '`')
	case t.text != "":
		return t.offset + len(t.text)
	}
	return t.offset + len(t.kind.String())
}

type scanned struct {
	text       string // with the magics blanked
	tokens     []lexeme
	magics     []Magic
	magicSpans [][2]int // the offsets of each
	errors     Errors
	unclosed   []lexeme // the brackets still open at the end
	cutShort   bool     // it ends inside a raw string or a comment
	lines      *token.File
}

var closers = map[token.Token]token.Token{token.LPAREN: token.RPAREN, token.LBRACK: token.RBRACK, token.LBRACE: token.RBRACE}

// scan finds the tokens and the magics of text. A magic is a line that starts
// with % or ! where a statement could; its text need not be Go.
func scan(file, text string) *scanned {
	s := &scanned{text: text, lines: token.NewFileSet().AddFile(file, -1, len(text))}
	s.lines.SetLinesForContent([]byte(text))
	for from := 0; from >= 0; {
		from = s.scanFrom(from)
	}
	return s
}

func (s *scanned) position(offset int) token.Position {
	at := s.lines.Position(s.lines.Pos(offset))
	at.Line, at.Column = max(at.Line, 1), max(at.Column, 1) // Empty text has no lines.
	return at
}

// scanFrom scans up to the next magic and returns where it ends, or -1.
func (s *scanned) scanFrom(from int) int {
	source := []byte(s.text[from:])
	file := token.NewFileSet().AddFile("", -1, len(source))
	var lexer scanner.Scanner
	lexer.Init(file, source, func(pos token.Position, message string) { s.scanError(from+pos.Offset, message) }, scanner.ScanComments)

	var open []lexeme
	for {
		pos, kind, text := lexer.Scan()
		t := lexeme{kind, text, from + file.Offset(pos), len(open)}
		switch kind {
		case token.EOF:
			s.unclosed = open
			return -1
		case token.COMMENT:
			rest, isMarked := strings.CutPrefix(text, commentPrefix)
			if isMarked && strings.IndexAny(rest, "%!") == 0 && len(open) == 0 && s.startsLine(t.offset) {
				return s.takeMagic(t.offset)
			}
			continue
		case token.REM, token.REM_ASSIGN, token.NOT:
			if len(open) == 0 && s.startsLine(t.offset) {
				return s.takeMagic(t.offset)
			}
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open = append(open, t)
		case token.RPAREN, token.RBRACK, token.RBRACE:
			if len(open) == 0 || closers[open[len(open)-1].kind] != kind {
				s.mismatch(t, open)
				return -1
			}
			open = open[:len(open)-1]
			t.depth--
		default:
		}
		s.tokens = append(s.tokens, t)
	}
}

func (s *scanned) mismatch(closing lexeme, open []lexeme) {
	message := fmt.Sprintf("unexpected %s: nothing is open here", closing.kind)
	if len(open) > 0 {
		last := open[len(open)-1]
		message = fmt.Sprintf("unexpected %s: the %s on line %d is still open", closing.kind, last.kind, s.position(last.offset).Line)
	}
	s.errors = append(s.errors, Error{s.position(closing.offset), message})
}

func (s *scanned) startsLine(offset int) bool {
	before := s.text[strings.LastIndexByte(s.text[:offset], '\n')+1 : offset]
	return strings.TrimLeft(before, " \t") == "" && (len(s.tokens) == 0 || s.tokens[len(s.tokens)-1].kind == token.SEMICOLON)
}

func (s *scanned) takeMagic(offset int) (end int) {
	magic, length := readMagic(s.text[offset:], s.position(offset).Line)
	end = offset + length
	s.magics, s.magicSpans = append(s.magics, magic), append(s.magicSpans, [2]int{offset, end})
	blank := []byte(s.text[offset:end])
	for i, b := range blank {
		if b != '\n' {
			blank[i] = ' '
		}
	}
	s.text = s.text[:offset] + string(blank) + s.text[end:]
	return end
}

func (s *scanned) scanError(offset int, message string) {
	if len(s.errors) > 0 {
		return
	}
	s.cutShort = message == "raw string literal not terminated" || message == "comment not terminated"
	// Word processors and web pages put these in pasted code.
	switch r, _ := utf8.DecodeRuneInString(s.text[offset:]); {
	case strings.ContainsRune("“”„", r):
		message = fmt.Sprintf(`curly quote %c: Go needs the straight one, "`, r)
	case strings.ContainsRune("‘’", r):
		message = fmt.Sprintf("curly quote %c: Go needs the straight one, '", r)
	case strings.ContainsRune("\u00A0\u202F\u2007", r):
		message = fmt.Sprintf("non-breaking space (%U): replace it with a plain space", r)
	case r > unicode.MaxASCII && (unicode.IsSpace(r) || unicode.Is(unicode.Cf, r)):
		message = fmt.Sprintf("invisible character (%U): delete it", r)
	}
	s.errors = append(s.errors, Error{s.position(offset), message})
}

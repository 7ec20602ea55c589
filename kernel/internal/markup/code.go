package markup

import (
	"fmt"
	"go/scanner"
	"go/token"
	"html"
	"strings"
)

// Code returns code as HTML. What is no Go, such as a magic, stays as it is.
func Code(code string) string {
	code = strings.TrimRight(code, "\n")
	file := token.NewFileSet().AddFile("", -1, len(code))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(code), nil, scanner.ScanComments)
	var out strings.Builder
	written := 0
	for pos, kind, text := tokens.Scan(); kind != token.EOF; pos, kind, text = tokens.Scan() {
		start := file.Offset(pos)
		if class := classOf(kind); class != "" && start >= written && strings.HasPrefix(code[start:], text) {
			fmt.Fprintf(&out, `%s<span class="%s">%s</span>`, html.EscapeString(code[written:start]), class, html.EscapeString(text))
			written = start + len(text)
		}
	}
	return "<pre><code>" + out.String() + html.EscapeString(code[written:]) + "</code></pre>"
}

func classOf(kind token.Token) string {
	switch {
	case kind == token.COMMENT:
		return "comment"
	case kind.IsKeyword():
		return "keyword"
	case kind.IsLiteral() && kind != token.IDENT:
		return "literal"
	default:
		return ""
	}
}

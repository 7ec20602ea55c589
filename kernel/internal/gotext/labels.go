package gotext

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

var lineDirective = regexp.MustCompile(`^/[/*]line (` + regexp.QuoteMeta(protocol.CellFilePrefix) + `\d{1,19}\]):`)

// Relabel changes the cells that line directives name. A cell has a new label
// at each run, which makes no difference to what its code means.
func Relabel(text string, label func(cell string) string) string {
	var lexer scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	lexer.Init(file, []byte(text), nil, scanner.ScanComments)
	var out strings.Builder
	for copied := 0; ; {
		switch pos, kind, comment := lexer.Scan(); kind {
		case token.EOF:
			return out.String() + text[copied:]
		case token.COMMENT:
			if found := lineDirective.FindStringSubmatch(comment); found != nil {
				at := file.Offset(pos) + len("//line ")
				out.WriteString(text[copied:at] + label(found[1]))
				copied = at + len(found[1])
			}
		default:
		}
	}
}

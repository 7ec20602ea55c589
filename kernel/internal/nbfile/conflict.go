package nbfile

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
)

const unmerged = "a merge conflict starts here (<<<<<<<): resolve it, and try again"

var conflictStart = regexp.MustCompile(`(?m)^<{7}( |$)`)

// conflictInCode returns the line of source, counted from 1, at which a merge
// conflict starts, or 0. Markers in a string or a comment are the user's own.
func conflictInCode(source string) int {
	if !conflictStart.MatchString(source) {
		return 0
	}
	file := token.NewFileSet().AddFile("", -1, len(source))
	var lexer scanner.Scanner
	lexer.Init(file, []byte(source), nil, 0)
	for {
		pos, kind, _ := lexer.Scan()
		if kind == token.EOF {
			return 0
		}
		if at := file.PositionFor(pos, false); at.Column == 1 && strings.HasPrefix(source[at.Offset:], "<<<<<<<") {
			return at.Line
		}
	}
}

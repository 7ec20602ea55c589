package cell

import (
	"go/token"
	"strings"
)

// Completeness says whether text is ready to run, in Jupyter's words.
type Completeness string

// What IsComplete can find.
const (
	Complete   Completeness = "complete"
	Incomplete Completeness = "incomplete" // more lines could make it valid
	Invalid    Completeness = "invalid"
)

// IsComplete judges text as a console does when Enter is pressed. indent is
// for the next line of an Incomplete text.
func IsComplete(text string) (status Completeness, indent string) {
	if len(text) > MaxBytes {
		return Invalid, ""
	}
	s := scan("", Normalize(text))
	switch last := len(s.tokens) - 1; {
	case s.cutShort:
		return Incomplete, ""
	case len(s.errors) > 0:
		return Invalid, ""
	case s.unclosed != nil:
		return Incomplete, strings.Repeat("\t", s.unclosed.depth+1)
	case last >= 0 && s.tokens[last].kind != token.SEMICOLON:
		return Incomplete, "\t"
	}
	if _, err := Parse(FileName(0), text); err != nil {
		return Invalid, ""
	}
	return Complete, ""
}

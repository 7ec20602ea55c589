package cell

import (
	"go/token"
	"slices"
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
	if _, ok := wholeCellMagic(Normalize(text)); ok { // A blank line ends it.
		return map[bool]Completeness{true: Complete, false: Incomplete}[strings.HasSuffix(text, "\n")], ""
	}
	s := scan("", Normalize(text))
	switch last := len(s.tokens) - 1; {
	case s.cutShort:
		return Incomplete, ""
	case len(s.errors) > 0:
		return Invalid, ""
	case len(s.unclosed) > 0:
		return Incomplete, strings.Repeat("\t", len(s.unclosed))
	case last >= 0 && s.tokens[last].kind != token.SEMICOLON:
		return Incomplete, "\t"
	}
	if _, err := Parse(FileName(0), text); err != nil {
		return Invalid, ""
	}
	return Complete, ""
}

// Unclosed returns what would close the brackets that text leaves open,
// innermost first, and how many of them were opened on its last line.
func Unclosed(text string) (closing string, onLastLine int) {
	for _, open := range slices.Backward(scan("", text).unclosed) {
		if closing += closers[open.kind].String(); !strings.Contains(text[open.offset:], "\n") {
			onLastLine++
		}
	}
	return closing, onLastLine
}

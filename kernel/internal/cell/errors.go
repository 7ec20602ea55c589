package cell

import (
	"fmt"
	"go/token"
	"strings"
)

// Error is a fault at a place in a cell.
type Error struct {
	Pos token.Position
	Msg string
}

func (e Error) Error() string { return e.Pos.String() + ": " + e.Msg }

// Errors is why a cell does not compile. It is never empty.
type Errors []Error

func (list Errors) Error() string {
	lines := make([]string, len(list))
	for i, e := range list {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// Errorf returns an Errors of one.
func Errorf(pos token.Position, format string, args ...any) error {
	return Errors{{pos, fmt.Sprintf(format, args...)}}
}

package widgets

import (
	"fmt"
	"strconv"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const maxColumns = 64

// arrangement is unexported so that Layout exports no field.
type arrangement = tree.Arrangement

// A Layout arranges anything that [Show] takes, other layouts included, and
// leaves out nil values. It is a plain value, which is drawn when it is shown, so
// a View can return a new one each time. The widgets in it stay live, and keep
// their focus.
type Layout struct{ arrangement }

// Row puts the values side by side. Those that do not fit go on a new line.
func Row(values ...any) Layout { return Layout{tree.Arrange(tree.Row, values)} }

// Column puts each value below the one before.
func Column(values ...any) Layout { return Layout{tree.Arrange(tree.Column, values)} }

// Grid fills rows of equally wide columns. It panics unless there are 1 to 64.
func Grid(columns int, values ...any) Layout {
	if columns < 1 || columns > maxColumns {
		panic(fmt.Errorf("widgets: Grid needs 1 to %d columns, got %d", maxColumns, columns))
	}
	return Layout{tree.Arrange(strconv.Itoa(columns), values)}
}

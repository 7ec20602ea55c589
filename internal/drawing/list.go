// Package drawing is the display list: a scene as it was drawn at one moment.
//
// A list keeps what is fixed about a shape, its form, apart from its numbers. A
// thousand red circles are one form and three thousand numbers, and when they
// move only numbers change.
package drawing

import (
	"iter"
	"slices"
	"strings"
)

// Slot stands for a number in the markup of a Form. XML cannot hold this byte.
const Slot = 0

// A Role says how a form nests, and who wrote it.
type Role uint8

// The roles of a Form. Tabs know them by these numbers.
const (
	Leaf     Role = iota // one element, with at most text in it
	Open                 // the start tag of a group
	Close                // the end tag of any group
	FreeLeaf             // any well-formed markup, without slots
	FreeOpen             // any start tag, without slots
)

// Opens reports whether the shapes up to the matching Close lie within this one.
func (r Role) Opens() bool { return r == Open || r == FreeOpen }

// A Form is a piece of SVG with a Slot in place of each number.
type Form struct {
	Role   Role
	Markup string
	Slots  int
}

// NewForm counts the slots.
func NewForm(role Role, markup string) Form {
	return Form{role, markup, strings.Count(markup, string(rune(Slot)))}
}

// A List is the shapes of a scene from bottom to top. It never changes.
type List struct {
	W, H    float64
	Forms   []Form   // each once
	Shapes  []uint32 // the index of each one's form
	Numbers []Number // for the slots of all shapes, in order
}

// Of records a scene.Scene, and panics as scene.SVG does. Package scene sets it,
// which keeps this package out of its API.
var Of func(scene any) *List

// All yields each shape as its form and its numbers.
func (l *List) All() iter.Seq2[Form, []Number] {
	return func(yield func(Form, []Number) bool) {
		numbers := l.Numbers
		for _, index := range l.Shapes {
			form := l.Forms[index]
			if !yield(form, numbers[:form.Slots]) {
				return
			}
			numbers = numbers[form.Slots:]
		}
	}
}

// Equal reports whether two lists, which may be nil, draw the same.
func (l *List) Equal(other *List) bool {
	if l == nil || other == nil || l == other {
		return l == other
	}
	return l.W == other.W && l.H == other.H && slices.Equal(l.Numbers, other.Numbers) &&
		slices.Equal(l.Shapes, other.Shapes) && slices.Equal(l.Forms, other.Forms)
}

// Size returns about how many bytes of memory l holds, which are none if it is nil.
func (l *List) Size() int {
	if l == nil {
		return 0
	}
	size := 4 * (len(l.Shapes) + len(l.Numbers))
	for _, form := range l.Forms {
		size += len(form.Markup)
	}
	return size
}

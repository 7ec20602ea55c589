package scene

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxLabelBytes = 64

// Clickable returns the objects as a button. In a live picture under a
// widgets.Pointer, a click, a tap or Enter on them emits a widgets.Click with
// the label, which is also what a screen reader says. Only what is painted can
// be hit: a Fill of "transparent" counts, and "none" does not.
//
// It panics unless the label is 1 to 64 bytes of printable text.
func Clickable(label string, objects ...Renderer) Renderer {
	if label == "" || len(label) > maxLabelBytes {
		panic(fmt.Errorf("scene: the label of a Clickable must be 1 to %d bytes long, got %d: %.80q", maxLabelBytes, len(label), label))
	}
	if !utf8.ValidString(label) || strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsPrint(r) }) {
		panic(fmt.Errorf("scene: the label of a Clickable must be printable text, got %q", label))
	}
	return clickable{label, objects}
}

type clickable struct {
	label   string
	objects []Renderer
}

func (b clickable) Render(c *Canvas) {
	c.raw("<g")
	c.attr("data-label", b.label)
	c.raw(` role="button" tabindex="0"`)
	c.attr("aria-label", b.label)
	c.children(b.objects...)
}

// ForDevice shows Touch in a live picture on a touch screen, and Desktop
// anywhere else. Every tab is sent both, and either may be nil.
type ForDevice struct {
	Desktop, Touch Renderer
}

// Render draws both, with Touch hidden until the page swaps them.
func (d ForDevice) Render(c *Canvas) {
	c.raw(`<g data-device="desktop"`)
	c.children(d.Desktop)
	c.raw(`<g data-device="touch" display="none"`)
	c.children(d.Touch)
}

package scene

import (
	"cmp"
	"math"
	"strconv"
	"unicode/utf8"

	"github.com/gamebook/gamebook/internal/drawing"
)

func (c *Canvas) raw(markup string) { c.markup = append(c.markup, markup...) }

// escaped writes s so that it stays text in an element or an attribute. What
// XML cannot hold becomes U+FFFD.
func (c *Canvas) escaped(s string) {
	if len(s) > maxBytes {
		panic(errTooLarge)
	}
	plain := 0
	for plain < len(s) && isPlain(s[plain]) {
		plain++
	}
	c.markup = append(c.markup, s[:plain]...)
	for _, r := range s[plain:] {
		switch {
		case r == '&':
			c.raw("&amp;")
		case r == '<':
			c.raw("&lt;")
		case r == '>':
			c.raw("&gt;")
		case r == '"':
			c.raw("&quot;")
		case r == '\t' || r == '\n' || r == '\r':
			c.raw("&#" + strconv.Itoa(int(r)) + ";")
		case r < ' ' || r == 0xFFFE || r == 0xFFFF:
			c.raw(string(utf8.RuneError))
		default:
			c.markup = utf8.AppendRune(c.markup, r)
		}
	}
}

func isPlain(b byte) bool {
	return b < utf8.RuneSelf && (b > '>' || b >= ' ' && b != '&' && b != '<' && b != '>' && b != '"')
}

func (c *Canvas) beginAttr(name string) {
	c.markup = append(c.markup, ' ')
	c.markup = append(c.markup, name...)
	c.markup = append(c.markup, '=', '"')
}

// attr writes an attribute unless its value is empty.
func (c *Canvas) attr(name, value string) {
	if value != "" {
		c.beginAttr(name)
		c.escaped(value)
		c.raw(`"`)
	}
}

// number writes an attribute. It is small enough to be inlined, which turns copying the name into a store.
func (c *Canvas) number(name string, value float64) {
	c.markup = append(c.markup, ' ')
	c.markup = append(c.markup, name...)
	c.value(value)
}

func (c *Canvas) value(n float64) {
	c.markup = append(c.markup, '=', '"', drawing.Slot, '"')
	c.numbers = append(c.numbers, drawing.NumberOf(n))
}

// slots writes the numbers with a separator between them.
func (c *Canvas) slots(separator string, numbers ...float64) {
	for i, n := range numbers {
		if i > 0 {
			c.raw(separator)
		}
		c.markup = append(c.markup, drawing.Slot)
		c.numbers = append(c.numbers, drawing.NumberOf(n))
	}
}

// box writes a rectangle's bounds; a negative side extends the other way.
func (c *Canvas) box(x, y, w, h float64) {
	c.number("x", min(x, x+w))
	c.number("y", min(y, y+h))
	c.number("width", math.Abs(w))
	c.number("height", math.Abs(h))
}

func (c *Canvas) paint(fill, stroke string, strokeWidth, transparency float64) {
	hasWidth := isWidth(strokeWidth)
	if hasWidth {
		stroke = c.visibleStroke(stroke)
	}
	if fill != "" {
		c.attr("fill", c.resolve(fill))
	}
	if stroke != "" {
		c.attr("stroke", c.resolve(stroke))
	}
	if hasWidth {
		c.number("stroke-width", strokeWidth)
	}
	if transparency > 0 {
		c.number("opacity", max(0, 1-transparency))
	}
}

// dashedPaint is paint for a shape that has a Dash, which asks for an outline
// as a StrokeWidth does.
func (c *Canvas) dashedPaint(fill, stroke string, strokeWidth, dash, transparency float64) {
	if isWidth(dash) {
		c.number("stroke-dasharray", dash)
		stroke = c.visibleStroke(stroke)
	}
	c.paint(fill, stroke, strokeWidth, transparency)
}

// strokeWidth returns the width of the outline of a shape with the given StrokeWidth.
func (c *Canvas) strokeWidth(own float64) float64 {
	if isWidth(own) {
		return own
	}
	return cmp.Or(c.inherited.width, 1)
}

// roundCorners keeps the sharp corners of an outline from growing spikes.
func (c *Canvas) roundCorners(strokeWidth float64) {
	if isWidth(strokeWidth) || c.inherited.width > 0 {
		c.raw(` stroke-linejoin="round"`)
	}
}

// roundEnds leaves dashes square, as round ends would fill their gaps.
func (c *Canvas) roundEnds(strokeWidth, dash float64) {
	if (isWidth(strokeWidth) || c.inherited.width > 0) && !isWidth(dash) {
		c.raw(` stroke-linecap="round"`)
	}
}

func isWidth(n float64) bool { return n > 0 && finite(n) }

// visibleStroke returns the stroke of something that must have one.
func (c *Canvas) visibleStroke(stroke string) string {
	if stroke == "" && c.inherited.stroke == "" {
		return "currentColor"
	}
	return stroke
}

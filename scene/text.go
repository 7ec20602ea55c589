package scene

import (
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

const (
	defaultTextSize = 16
	lineSpacing     = 1.2
)

// Align says which part of a [Text] lies at its X, Y. A horizontal and a
// vertical one combine, as in AlignLeft|AlignTop. A direction that is not
// named, or is named both ways, is centred.
type Align uint8

// The alignments of a [Text].
const (
	AlignCenter Align = 0
	AlignLeft   Align = 1
	AlignRight  Align = 2
	AlignTop    Align = 4
	AlignBottom Align = 8
)

// A Text is centred on X, Y unless Align says otherwise. Size is that of the
// font, 16 if it is not positive. Spaces are kept and a newline starts a line.
// Font is a CSS font family, such as "monospace"; the default is the system's.
// An outline lies behind the letters, so that they stay readable.
type Text struct {
	X, Y         float64
	Text         string
	Size         float64
	Bold         bool
	Font         string
	Fill         string
	Align        Align
	Stroke       string
	StrokeWidth  float64
	Transparency float64
}

// Render draws the text.
func (t Text) Render(c *Canvas) {
	if !finite(t.X, t.Y, t.Size) {
		return
	}
	if t.Size <= 0 {
		t.Size = defaultTextSize
	}
	y := t.firstLineY()
	for line := range strings.SplitSeq(t.Text, "\n") {
		if line != "" && finite(y) {
			t.renderLine(c, line, y)
		}
		y += t.Size * lineSpacing
	}
}

// firstLineY returns the height of the middle of the first line.
func (t Text) firstLineY() float64 {
	firstToLast := float64(strings.Count(t.Text, "\n")) * t.Size * lineSpacing
	switch t.Align & (AlignTop | AlignBottom) {
	case AlignTop:
		return t.Y + t.Size/2
	case AlignBottom:
		return t.Y - t.Size/2 - firstToLast
	default:
		return t.Y - firstToLast/2
	}
}

func (t Text) anchor() string {
	switch t.Align & (AlignLeft | AlignRight) {
	case AlignLeft:
		return "start"
	case AlignRight:
		return "end"
	default:
		return "middle"
	}
}

func (t Text) renderLine(c *Canvas, line string, y float64) {
	c.raw("<text")
	c.number("x", t.X)
	c.number("y", y)
	c.number("font-size", t.Size)
	c.attr("font-family", t.Font)
	if t.Bold {
		c.raw(` font-weight="bold"`)
	}
	c.attr("text-anchor", t.anchor())
	c.attr("dominant-baseline", "central")
	if strings.Contains(line, "  ") || strings.TrimSpace(line) != line {
		c.attr("xml:space", "preserve")
	}
	c.paint(t.Fill, t.Stroke, t.StrokeWidth, t.Transparency)
	if t.Stroke != "" || isWidth(t.StrokeWidth) || c.inherited.stroke != "" {
		c.raw(` paint-order="stroke" stroke-linejoin="round"`)
	}
	c.raw(">")
	c.escaped(line)
	c.end(drawing.Leaf, "</text>\n")
}

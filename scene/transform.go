package scene

import (
	"encoding/xml"
	"math"

	"github.com/gamebook/gamebook/internal/drawing"
)

// Translate returns the objects moved by x, y.
func Translate(x, y float64, objects ...Renderer) Renderer {
	return Group{X: x, Y: y, Objects: objects}
}

// Rotate returns the objects turned clockwise about 0, 0. To turn something on
// the spot, draw it around 0, 0 and [Translate] the result.
func Rotate(radians float64, objects ...Renderer) Renderer {
	return rotated{radians, objects}
}

// Scale returns the objects stretched away from 0, 0, outlines included. A
// negative factor mirrors them, and 0 hides them.
func Scale(sx, sy float64, objects ...Renderer) Renderer {
	return scaled{sx, sy, objects}
}

type rotated struct {
	radians float64
	objects []Renderer
}

func (r rotated) Render(c *Canvas) {
	if finite(r.radians) {
		c.raw("<g")
		c.transform("transform", "rotate", math.Mod(r.radians, 2*math.Pi)*180/math.Pi)
		sin, cos := math.Sincos(r.radians)
		c.within(matrix{cos, sin, -sin, cos, 0, 0}, r.objects...)
	}
}

type scaled struct {
	x, y    float64
	objects []Renderer
}

func (s scaled) Render(c *Canvas) {
	if finite(s.x, s.y) {
		c.raw("<g")
		c.transform("transform", "scale", s.x, s.y)
		c.within(matrix{s.x, 0, 0, s.y, 0, 0}, s.objects...)
	}
}

func (c *Canvas) transform(attribute, function string, arguments ...float64) {
	c.beginAttr(attribute)
	c.raw(function)
	c.raw("(")
	c.slots(" ", arguments...)
	c.raw(`)"`)
}

// children ends the start tag of a g element, and draws the rest of it.
func (c *Canvas) children(objects ...Renderer) {
	group := xml.Name{Local: "g"}
	c.end(drawing.Open, ">\n")
	c.open = append(c.open, group)
	c.view.groups++
	c.Draw(objects...)
	c.view.groups--
	c.end(drawing.Close, "</g>\n")
	c.leave(group)
}

package scene

import "math"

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
		c.transform("rotate", math.Mod(r.radians, 2*math.Pi)*180/math.Pi)
		c.children(r.objects...)
	}
}

type scaled struct {
	x, y    float64
	objects []Renderer
}

func (s scaled) Render(c *Canvas) {
	if finite(s.x, s.y) {
		c.raw("<g")
		c.transform("scale", s.x, s.y)
		c.children(s.objects...)
	}
}

func (c *Canvas) transform(function string, arguments ...float64) {
	c.beginAttr("transform")
	c.out = append(appendCall(c.out, function, arguments...), '"')
}

func appendCall(out []byte, function string, arguments ...float64) []byte {
	out = append(append(out, function...), '(')
	for i, argument := range arguments {
		if i > 0 {
			out = append(out, ' ')
		}
		out = appendNumber(out, argument)
	}
	return append(out, ')')
}

// children ends the start tag of a g element, and writes the rest of it.
func (c *Canvas) children(objects ...Renderer) {
	c.raw(">\n")
	c.Draw(objects...)
	c.raw("</g>\n")
}

package scene

import "math"

// A matrix takes x, y to a·x + c·y + e, b·x + d·y + f, as in SVG.
type matrix struct{ a, b, c, d, e, f float64 }

func translation(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

// after returns the matrix that does n, and then m.
func (m matrix) after(n matrix) matrix {
	return matrix{
		m.a*n.a + m.c*n.b, m.b*n.a + m.d*n.b,
		m.a*n.c + m.c*n.d, m.b*n.c + m.d*n.d,
		m.a*n.e + m.c*n.f + m.e, m.b*n.e + m.d*n.f + m.f,
	}
}

func (m matrix) inverse() (n matrix, ok bool) {
	k := 1 / (m.a*m.d - m.b*m.c)
	n = matrix{k * m.d, -k * m.b, -k * m.c, k * m.a, k * (m.c*m.f - m.d*m.e), k * (m.b*m.e - m.a*m.f)}
	return n, finite(n.a, n.b, n.c, n.d, n.e, n.f)
}

// A view says how the shapes in hand lie in the picture.
type view struct {
	toPicture matrix
	groups    int // how many of the open elements are known to toPicture
	camera    Vec // the place that the innermost camera looks at
	hasCamera bool
	// overhang is how far the picture of a tile reaches under its mask, in the sheet's pixels.
	// Browsers smooth the rim of a sheet, which would show as a seam.
	overhang float64
}

// within is children for a group that transforms them by m.
func (c *Canvas) within(m matrix, objects ...Renderer) {
	outer := c.view.toPicture
	c.view.toPicture = outer.after(m)
	c.children(objects...)
	c.view.toPicture = outer
}

// inSight returns the corners of a box around all that the picture shows, in the units of the shapes in hand.
func (c *Canvas) inSight() (low, high Vec) {
	c.recordFree()
	far := Vec{math.Inf(1), math.Inf(1)}
	if len(c.open) > c.view.groups { // Free drawing may have moved them anywhere.
		return far.Mul(-1), far
	}
	m, ok := c.view.toPicture.inverse()
	if !ok {
		return Vec{}, Vec{}
	}
	low, high = far, far.Mul(-1)
	for _, p := range [...]Vec{{0, 0}, {c.size.X, 0}, {0, c.size.Y}, c.size} {
		x, y := m.a*p.X+m.c*p.Y+m.e, m.b*p.X+m.d*p.Y+m.f
		low, high = Vec{min(low.X, x), min(low.Y, y)}, Vec{max(high.X, x), max(high.Y, y)}
	}
	return low, high
}

// span returns the cells of that size, of count from 0, that reach between low and high. It excludes last.
func span(low, high, size float64, count int) (first, last int) {
	clamp := func(n float64) int { return int(max(0, min(n, float64(count)))) }
	return clamp(math.Floor(low / size)), clamp(math.Ceil(high / size))
}

package scene

import (
	"cmp"
	"math"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A Rect is a rectangle with its top left corner at X, Y. A negative W or H
// extends it to the left or upwards. Radius rounds its corners, by at most half
// of the shorter side.
type Rect struct {
	X, Y, W, H   float64
	Radius       float64
	Fill         string
	Stroke       string
	StrokeWidth  float64
	Dash         float64
	Transparency float64
}

// Render draws the rectangle.
func (r Rect) Render(c *Canvas) {
	if !r.isFinite() {
		return
	}
	plain := plainLook("rect", r.Fill, r.Stroke, r.StrokeWidth != 0 || r.Dash != 0 || r.Transparency != 0 || r.Radius != 0)
	if c.repeat(plain, min(r.X, r.X+r.W), min(r.Y, r.Y+r.H), math.Abs(r.W), math.Abs(r.H)) {
		return
	}
	c.raw("<rect")
	c.box(r.X, r.Y, r.W, r.H)
	if radius := r.cornerRadius(); radius > 0 {
		c.number("rx", radius)
	}
	c.dashedPaint(r.Fill, r.Stroke, r.StrokeWidth, r.Dash, r.Transparency)
	c.end(drawing.Leaf, "/>\n")
	c.last = plain
}

func (r Rect) isFinite() bool { return finite(r.X, r.Y, r.W, r.H, r.X+r.W, r.Y+r.H) }

func (r Rect) cornerRadius() float64 {
	if r.Radius > 0 {
		return min(r.Radius, math.Abs(r.W)/2, math.Abs(r.H)/2)
	}
	return 0
}

// A Circle is centred on X, Y. With a negative R it is left out.
type Circle struct {
	X, Y, R      float64
	Fill         string
	Stroke       string
	StrokeWidth  float64
	Dash         float64
	Transparency float64
}

// Render draws the circle.
func (o Circle) Render(c *Canvas) {
	if !finite(o.X, o.Y, o.R) || o.R < 0 {
		return
	}
	plain := plainLook("circle", o.Fill, o.Stroke, o.StrokeWidth != 0 || o.Dash != 0 || o.Transparency != 0)
	if c.repeat(plain, o.X, o.Y, o.R) {
		return
	}
	c.raw("<circle")
	c.number("cx", o.X)
	c.number("cy", o.Y)
	c.number("r", o.R)
	c.dashedPaint(o.Fill, o.Stroke, o.StrokeWidth, o.Dash, o.Transparency)
	c.end(drawing.Leaf, "/>\n")
	c.last = plain
}

// A Line runs from X1, Y1 to X2, Y2. With no Stroke it has the colour of the
// page's text.
type Line struct {
	X1, Y1, X2, Y2 float64
	Stroke         string
	StrokeWidth    float64
	Dash           float64
	Transparency   float64
}

// Render draws the line.
func (l Line) Render(c *Canvas) {
	if !finite(l.X1, l.Y1, l.X2, l.Y2) {
		return
	}
	c.raw("<line")
	c.number("x1", l.X1)
	c.number("y1", l.Y1)
	c.number("x2", l.X2)
	c.number("y2", l.Y2)
	c.dashedPaint("", l.stroke(c), l.StrokeWidth, l.Dash, l.Transparency)
	c.roundEnds(l.StrokeWidth, l.Dash)
	c.end(drawing.Leaf, "/>\n")
}

// stroke gives a gradient a box that includes the line's width. The box of a
// level or upright line is empty, and SVG would paint nothing.
func (l Line) stroke(c *Canvas) string {
	css := cmp.Or(l.Stroke, c.inherited.stroke)
	if !isGradient(css) {
		return c.visibleStroke(l.Stroke)
	}
	width := c.strokeWidth(l.StrokeWidth)
	use := gradientUse{
		css: css,
		x:   min(l.X1, l.X2) - width/2, w: math.Abs(l.X2-l.X1) + width,
		y: min(l.Y1, l.Y2) - width/2, h: math.Abs(l.Y2-l.Y1) + width,
	}
	if !finite(use.x, use.y, use.w, use.h) {
		return css
	}
	return c.define(use)
}

// A Polygon is the closed shape through its Points.
type Polygon struct {
	Points       []Vec
	Fill         string
	Stroke       string
	StrokeWidth  float64
	Dash         float64
	Transparency float64
}

// Render draws the polygon.
func (p Polygon) Render(c *Canvas) {
	for _, point := range p.Points {
		if !finite(point.X, point.Y) {
			return
		}
	}
	c.raw(`<polygon points="`)
	for i, point := range p.Points {
		if i > 0 {
			c.raw(" ")
		}
		c.slots(",", point.X, point.Y)
	}
	c.raw(`"`)
	c.dashedPaint(p.Fill, p.Stroke, p.StrokeWidth, p.Dash, p.Transparency)
	c.roundCorners(p.StrokeWidth)
	c.end(drawing.Leaf, "/>\n")
}

// A Path follows the SVG path data in D, such as "M0 0 Q50 80 100 0". With no
// Fill it is drawn as a line, since an open path may enclose nothing.
type Path struct {
	D            string
	Fill         string
	Stroke       string
	StrokeWidth  float64
	Dash         float64
	Transparency float64
}

// Render draws the path.
func (p Path) Render(c *Canvas) {
	if p.Fill == "" && !c.inherited.fill {
		p.Fill, p.Stroke = "none", c.visibleStroke(p.Stroke)
	}
	c.raw("<path")
	c.attr("d", p.D)
	c.dashedPaint(p.Fill, p.Stroke, p.StrokeWidth, p.Dash, p.Transparency)
	c.roundCorners(p.StrokeWidth)
	c.roundEnds(p.StrokeWidth, p.Dash)
	c.end(drawing.Leaf, "/>\n")
}

// An Image is the picture at URL, fitted into a box that is placed like a
// [Rect]. If W and H are both zero it has its own size. A URL with no scheme is a
// file under the notebook's folder. One on the web shows only in a live frame,
// because browsers load nothing for an SVG file.
type Image struct {
	X, Y, W, H   float64
	URL          string
	Transparency float64
}

// Render draws the image.
func (m Image) Render(c *Canvas) {
	if !finite(m.X, m.Y, m.W, m.H, m.X+m.W, m.Y+m.H) {
		return
	}
	c.raw("<image")
	if m.W == 0 && m.H == 0 {
		c.number("x", m.X)
		c.number("y", m.Y)
	} else {
		c.box(m.X, m.Y, m.W, m.H)
	}
	c.attr("href", m.URL)
	c.paint("", "", 0, m.Transparency)
	c.end(drawing.Leaf, "/>\n")
}

// A Group draws its Objects moved by X, Y. They take its paint where they have
// none of their own, and fade together by its Transparency.
type Group struct {
	X, Y         float64
	Objects      []Renderer
	Fill         string
	Stroke       string
	StrokeWidth  float64
	Transparency float64
}

// Render draws the group.
func (g Group) Render(c *Canvas) {
	if !finite(g.X, g.Y) {
		return
	}
	c.raw("<g")
	if g.X != 0 || g.Y != 0 {
		c.transform("transform", "translate", g.X, g.Y)
	}
	c.paint(g.Fill, g.Stroke, g.StrokeWidth, g.Transparency)
	outer := c.inherited
	c.inherited.fill = outer.fill || g.Fill != ""
	c.inherited.stroke = cmp.Or(g.Stroke, outer.stroke)
	if isWidth(g.StrokeWidth) {
		c.inherited.stroke, c.inherited.width = cmp.Or(c.inherited.stroke, "currentColor"), g.StrokeWidth
	}
	c.within(translation(g.X, g.Y), g.Objects...)
	c.inherited = outer
}

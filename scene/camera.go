package scene

import (
	"cmp"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A Camera shows its Objects with the world's X, Y at the centre of the picture.
// A Zoom of 2 makes them twice as large, and none is 1. What is drawn beside it,
// such as a score, stays in place.
type Camera struct {
	X, Y, Zoom float64
	Objects    []Renderer
}

// Render draws the world.
func (m Camera) Render(c *Canvas) {
	zoom := cmp.Or(m.Zoom, 1)
	x, y := c.size.X/2-zoom*m.X, c.size.Y/2-zoom*m.Y
	toWorld, ok := c.view.toPicture.after(matrix{zoom, 0, 0, zoom, x, y}).inverse()
	if !ok || !finite(x, y, zoom) {
		return
	}
	c.raw(drawing.CameraStart)
	c.slots(" ", toWorld.a, toWorld.b, toWorld.c, toWorld.d, toWorld.e, toWorld.f)
	c.raw(`"`)
	c.transform("transform", "translate", x, y)
	outer := c.view
	c.view.camera, c.view.hasCamera = Vec{m.X, m.Y}, true
	c.within(translation(x, y), scaled{zoom, zoom, m.Objects})
	c.view = outer
}

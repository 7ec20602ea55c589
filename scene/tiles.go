package scene

import (
	"cmp"
	"math"

	"github.com/gamebook/gamebook/internal/drawing"
)

// Add these to the number of a tile in [Tiles] to flip it. FlipDiagonal swaps its
// axes before the others act, so with FlipX it is a quarter turn clockwise.
const (
	FlipX = 1 << (30 - iota)
	FlipY
	FlipDiagonal
)

// Tiles is a map with its top left corner at X, Y. Each number in Rows is a tile
// of the sheet, and a negative one is empty. A tile is Size wide, or with no Size
// as wide as in the sheet. Only the tiles in view cost anything.
type Tiles struct {
	Sheet      Sheet
	X, Y, Size float64
	Rows       [][]int
}

// cell returns the size of a tile.
func (t Tiles) cell() Vec {
	w := cmp.Or(t.Size, t.Sheet.W)
	if t.Sheet.W == t.Sheet.H {
		return Vec{w, w}
	}
	return Vec{w, w * t.Sheet.H / t.Sheet.W}
}

// Render draws the tiles. It panics if the sheet's have no size.
func (t Tiles) Render(c *Canvas) {
	t.Sheet.check()
	cell := t.cell()
	t.draw(c, 0, func(n, flips int, x, y float64) { c.sprite(t.Sheet.tile(n), x, y, cell.X, cell.Y, flips, 0) })
}

// draw calls tile for each that is in view, or within margin of it.
func (t Tiles) draw(c *Canvas, margin float64, tile func(n, flips int, x, y float64)) {
	cell := t.cell()
	if !finite(t.X, t.Y) || !isWidth(cell.X) || !isWidth(cell.Y) {
		return
	}
	c.raw(drawing.TilesStart)
	c.transform("transform", "translate", t.X, t.Y)
	c.within(translation(t.X, t.Y), renderFunc(func(c *Canvas) {
		// It is half a pixel of a live picture, in coarse steps so that forms outlast a zoom.
		scale := cell.X / t.Sheet.W * math.Hypot(c.view.toPicture.a, c.view.toPicture.b)
		c.view.overhang = 0.25 / math.Exp2(math.Floor(math.Log2(max(1, min(scale, 64)))))
		defer func() { c.view.overhang = 0 }()
		low, high := c.inSight()
		top, bottom := span(low.Y-margin, high.Y+margin, cell.Y, len(t.Rows))
		for y := top; y < bottom; y++ {
			left, right := span(low.X-margin, high.X+margin, cell.X, len(t.Rows[y]))
			for x := left; x < right; x++ {
				if n := t.Rows[y][x]; n >= 0 {
					tile(n&(FlipDiagonal-1), n, float64(x)*cell.X, float64(y)*cell.Y)
				}
			}
		}
	}))
}

type renderFunc func(*Canvas)

func (f renderFunc) Render(c *Canvas) { f(c) }

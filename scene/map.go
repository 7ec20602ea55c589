package scene

import (
	"fmt"
	"math"
	"slices"
)

// maxRepeats bounds the copies of a layer's image in each direction.
const maxRepeats = 256

// A Map is a level from the Tiled editor, W by H pixels. It is plain data, and a
// Scene of its layers. Make one with [LoadMap].
type Map struct {
	W, H       float64
	Layers     []Layer  // of tiles and images, from the bottom up
	Objects    []Object // of all object layers; the map does not draw them
	Properties map[string]any
}

// Size returns W and H.
func (m Map) Size() (w, h float64) { return m.W, m.H }

// Render draws the layers.
func (m Map) Render(c *Canvas) { c.Draw(All(m.Layers)) }

// Layer returns the first with that name, and panics if there is none.
func (m Map) Layer(name string) Layer {
	i := slices.IndexFunc(m.Layers, func(l Layer) bool { return l.Name == name })
	if i < 0 {
		var names []string
		for _, l := range m.Layers {
			names = append(names, l.Name)
		}
		panic(fmt.Errorf("scene: the map has no layer of tiles named %q, only %q", name, names))
	}
	return m.Layers[i]
}

// A Layer is one of a [Map]. Its tiles are numbered from 0 on through all of the
// map's tile sets, and Sheet only gives the size of its grid.
type Layer struct {
	Name string
	Tiles
	Hidden       bool
	Transparency float64
	Properties   map[string]any

	sets             []tileSet
	lag, origin      Vec // how much of a camera's way from origin it goes along
	image            Image
	repeatX, repeatY bool
}

// A tileSet is a run of a map's tiles.
type tileSet struct {
	first, count, columns int
	corner                cut // the first tile
	spacing               float64
	offset                Vec
	fitsGrid              bool
}

// findTile returns a zero set for a number that is in none.
func findTile(sets []tileSet, n int) (tileSet, cut) {
	i, _ := slices.BinarySearchFunc(sets, n+1, func(s tileSet, next int) int { return s.first - next })
	if i == 0 || n >= sets[i-1].first+sets[i-1].count {
		return tileSet{}, cut{}
	}
	s := sets[i-1]
	from, n := s.corner, n-s.first
	from.x, from.y = from.x+float64(n%s.columns)*(from.w+s.spacing), from.y+float64(n/s.columns)*(from.h+s.spacing)
	return s, from
}

// Render draws the layer. Within a [Camera] it has the parallax that it has in Tiled.
func (l Layer) Render(c *Canvas) {
	if l.Hidden {
		return
	}
	if c.view.hasCamera {
		l.X, l.Y = l.X+l.lag.X*(c.view.camera.X-l.origin.X), l.Y+l.lag.Y*(c.view.camera.Y-l.origin.Y)
	}
	if l.image.URL != "" {
		l.drawImage(c)
		return
	}
	cell, margin := l.cell(), 0.0
	scale := cell.X / l.Sheet.W
	for _, s := range l.sets {
		if s.corner.w != l.Sheet.W || s.corner.h != l.Sheet.H || s.corner.w != s.corner.h || s.offset != (Vec{}) {
			margin = max(margin, scale*(max(s.corner.w, s.corner.h)+s.offset.Len()))
		}
	}
	l.draw(c, margin, func(n, flips int, x, y float64) {
		set, from := findTile(l.sets, n)
		w, h := scale*from.w, scale*from.h
		if flips&FlipDiagonal != 0 {
			w, h = h, w
		}
		if set.fitsGrid {
			w, h = cell.X, cell.Y
		}
		// A tile that is larger than the grid stands on the bottom left corner of its place.
		c.sprite(from, x+scale*set.offset.X, y+cell.Y-h+scale*set.offset.Y, w, h, flips, l.Transparency)
	})
}

// drawImage draws it as a map of one tile, or of as many as fill the view.
func (l Layer) drawImage(c *Canvas) {
	m := l.image
	if m.W == 0 || m.H == 0 {
		c.Draw(Image{X: l.X, Y: l.Y, URL: m.URL, Transparency: l.Transparency})
		return
	}
	low, high := c.inSight()
	cover := func(repeats bool, start, size, low, high float64) (first float64, count int) {
		if !repeats || !finite(low, high) {
			return start, 1
		}
		first = start + size*math.Floor((low-start)/size)
		return first, int(max(0, min(math.Ceil((high-first)/size), maxRepeats)))
	}
	x, columns := cover(l.repeatX, l.X, m.W, low.X, high.X)
	y, rows := cover(l.repeatY, l.Y, m.H, low.Y, high.Y)
	grid := Tiles{Sheet: Sheet{m.URL, m.W, m.H, 1}, X: x, Y: y, Rows: slices.Repeat([][]int{make([]int, columns)}, rows)}
	grid.draw(c, 0, func(_, _ int, x, y float64) { c.sprite(grid.Sheet.tile(0), x, y, m.W, m.H, 0, l.Transparency) })
}

// An Object is one of a map's object layers, such as a place to start or a coin.
type Object struct {
	ID                 int
	Name, Class, Layer string
	X, Y, W, H         float64 // from the top left corner, before it is turned about that
	Angle              float64 // in radians
	Points             []Vec   // of a polygon or a polyline, from X, Y
	// Properties are strings, bools and float64s, or maps and slices of those.
	Properties map[string]any

	tile  cut
	flips int
}

// Render draws an object that is a tile, and nothing for another.
func (o Object) Render(c *Canvas) {
	if o.Angle == 0 {
		c.sprite(o.tile, o.X, o.Y, o.W, o.H, o.flips, 0)
	} else if o.tile.url != "" {
		c.Draw(Translate(o.X, o.Y, Rotate(o.Angle, Object{W: o.W, H: o.H, tile: o.tile, flips: o.flips})))
	}
}

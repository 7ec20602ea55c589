package scene

import "math"

// touching is the overlap, as a share of a tile, that is only an error of rounding.
const touching = 1e-7

// Sides are those of a box that met a tile.
type Sides struct{ Left, Right, Top, Bottom bool }

// An axis is one dimension of a moving box, in tiles.
type axis struct {
	low, size, step float64
	count           int     // of lines of tiles
	line            int     // the next that the box's leading side enters
	at              float64 // when, as a share of the step
	stopped         bool
}

// Move returns box moved by step, and the sides on which tiles stopped it. It slides
// along what it meets, and passes through nothing at any speed. Every tile that is not
// empty is solid, and all around the map is empty. A box that starts within a tile can leave it.
func (t Tiles) Move(box Rect, step Vec) (Rect, Sides) {
	cell := t.cell()
	if !box.isFinite() || !finite(step.X, step.Y, t.X, t.Y) || !isWidth(cell.X) || !isWidth(cell.Y) {
		return box, Sides{}
	}
	left, top := min(box.X, box.X+box.W), min(box.Y, box.Y+box.H)
	x := axis{low: (left - t.X) / cell.X, size: math.Abs(box.W) / cell.X, step: step.X / cell.X}
	y := axis{low: (top - t.Y) / cell.Y, size: math.Abs(box.H) / cell.Y, step: step.Y / cell.Y, count: len(t.Rows)}
	first, last := span(min(y.low, y.low+y.step)-1, max(y.low, y.low+y.step)+y.size+1, 1, y.count)
	for _, row := range t.Rows[first:last] {
		x.count = max(x.count, len(row))
	}
	x.begin()
	y.begin()
	// The lines of tiles are met in the order of time, so no corner is cut.
	for x.at < 1 || y.at < 1 {
		if x.at <= y.at {
			x.enter(&y, func(line, other int) bool { return t.isSolid(line, other) })
		} else {
			y.enter(&x, func(line, other int) bool { return t.isSolid(other, line) })
		}
	}
	moved := box
	moved.X, moved.Y = box.X+step.X, box.Y+step.Y
	if x.stopped {
		moved.X = t.X + x.wall(math.Abs(box.W), cell.X) + (box.X - left)
	}
	if y.stopped {
		moved.Y = t.Y + y.wall(math.Abs(box.H), cell.Y) + (box.Y - top)
	}
	return moved, Sides{x.stopped && step.X < 0, x.stopped && step.X > 0, y.stopped && step.Y < 0, y.stopped && step.Y > 0}
}

func (t Tiles) isSolid(x, y int) bool { return x < len(t.Rows[y]) && t.Rows[y][x] >= 0 }

func (a *axis) begin() {
	if a.step > 0 {
		a.aim(int(max(0, min(math.Ceil(a.low+a.size-touching), float64(a.count)))))
	} else {
		a.aim(int(max(0, min(math.Floor(a.low+touching), float64(a.count)))) - 1)
	}
}

func (a *axis) aim(line int) {
	switch a.line = line; {
	case a.step == 0 || line < 0 || line >= a.count:
		a.at = math.Inf(1)
	case a.step > 0:
		a.at = max(0, (float64(line)-a.size-a.low)/a.step)
	default:
		a.at = max(0, (float64(line+1)-a.low)/a.step)
	}
}

// enter takes the box into the next line of tiles, or stops it there.
func (a *axis) enter(other *axis, isSolid func(line, other int) bool) {
	first, last := other.covers(a.at)
	for i := first; i < last; i++ {
		if isSolid(a.line, i) {
			a.low, a.stopped, a.at = a.wall(a.size, 1), true, math.Inf(1)
			return
		}
	}
	a.aim(a.line + int(math.Copysign(1, a.step)))
}

// covers returns the lines that the box is in at that time. It excludes last. The leading side goes
// by the lines that have been entered, so that a corner that is met exactly stops the box.
func (a *axis) covers(at float64) (first, last int) {
	low := a.low
	if !a.stopped {
		low += a.step * at
	}
	first, last = span(low+touching, max(low+a.size-touching, low+2*touching), 1, a.count)
	if a.step > 0 {
		last = a.line
	} else if a.step < 0 {
		first = a.line + 1
	}
	return first, last
}

// wall returns the low side of a box of that size that has stopped, with tiles of that size.
func (a *axis) wall(size, cell float64) float64 {
	if a.step > 0 {
		return float64(a.line)*cell - size
	}
	return float64(a.line+1) * cell
}

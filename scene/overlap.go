package scene

import "math"

// A Solid is a [Circle], a [Rect], or a struct that embeds one. Its outline
// does not count. One that would not be drawn, or has no area, contains and
// overlaps nothing.
type Solid interface {
	Renderer
	Contains(p Vec) bool
	area() (a area, ok bool)
}

// An area is all that lies within radius of a box, which for a circle is a point.
type area struct{ left, top, right, bottom, radius float64 }

// Overlap reports whether a and b share some area. Shapes that only touch, such
// as the tiles of a grid, do not.
func Overlap(a, b Solid) bool {
	if isNil(a) || isNil(b) {
		return false
	}
	first, hasFirst := a.area()
	second, hasSecond := b.area()
	return hasFirst && hasSecond && first.gap(second) < 0
}

// gap returns the distance between two areas, which is negative if they overlap.
func (a area) gap(b area) float64 {
	dx := max(a.left-b.right, b.left-a.right)
	dy := max(a.top-b.bottom, b.top-a.bottom)
	between := max(dx, dy)
	if dx > 0 && dy > 0 {
		between = math.Hypot(dx, dy)
	}
	return between - (a.radius + b.radius)
}

func (a area) contains(p Vec) bool { return a.gap(area{p.X, p.Y, p.X, p.Y, 0}) <= 0 }

// Contains reports whether p is in the circle or on its edge.
func (o Circle) Contains(p Vec) bool {
	a, ok := o.area()
	return ok && a.contains(p)
}

func (o Circle) area() (area, bool) {
	return area{o.X, o.Y, o.X, o.Y, o.R}, finite(o.X, o.Y, o.R) && o.R > 0
}

// Contains reports whether p is in the rectangle. The top and left edges count
// and the others do not, so a point lies in just one tile of a grid.
func (r Rect) Contains(p Vec) bool {
	a, ok := r.area()
	return ok && p.X < max(r.X, r.X+r.W) && p.Y < max(r.Y, r.Y+r.H) && a.contains(p)
}

func (r Rect) area() (area, bool) {
	radius := r.cornerRadius()
	return area{
		left: min(r.X, r.X+r.W) + radius, right: max(r.X, r.X+r.W) - radius,
		top: min(r.Y, r.Y+r.H) + radius, bottom: max(r.Y, r.Y+r.H) - radius,
		radius: radius,
	}, r.isFinite() && r.W != 0 && r.H != 0
}

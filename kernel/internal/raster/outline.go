package raster

import (
	"math"
	"slices"
)

// curveSteps is how many straight pieces stand for a curve, or for a quarter of a circle.
const curveSteps = 12

// An outline is some lines of straight pieces.
type outline [][]point

func outlineOf(e *element) outline {
	switch e.name {
	case "rect":
		return outline{rectangle(e.point("x", "y"), e.point("width", "height"), e.number("rx", 0))}
	case "circle":
		return outline{arc(e.point("cx", "cy"), e.point("r", "r"), 0, 2*math.Pi)}
	case "ellipse":
		return outline{arc(e.point("cx", "cy"), e.point("rx", "ry"), 0, 2*math.Pi)}
	case "line":
		return outline{{e.point("x1", "y1"), e.point("x2", "y2")}}
	case "polyline":
		return parsePath("M" + e.attributes["points"])
	case "polygon":
		return parsePath("M" + e.attributes["points"] + "Z")
	case "path":
		return parsePath(e.attributes["d"])
	case "text":
		return lettering(e)
	}
	return nil
}

func arc(centre, radii point, from, turn float64) (line []point) {
	steps := max(1, int(math.Ceil(math.Abs(turn)/(math.Pi/2))))
	steps = min(steps, 4) * curveSteps
	for i := range steps + 1 {
		sin, cos := math.Sincos(from + turn*float64(i)/float64(steps))
		line = append(line, centre.plus(point{radii.x * cos, radii.y * sin}))
	}
	return line
}

func rectangle(at, size point, radius float64) (line []point) {
	r := min(radius, size.x/2, size.y/2)
	for i, centre := range []point{{size.x - r, size.y - r}, {r, size.y - r}, {r, r}, {size.x - r, r}} {
		line = append(line, arc(at.plus(centre), point{r, r}, float64(i)*math.Pi/2, math.Pi/2)...)
	}
	return append(slices.Compact(line), line[0])
}

// stroked returns a disc for each point and a bar for each piece. All run the same way round, so none cancels another.
func (o outline) stroked(width float64) (shapes outline) {
	r := width / 2
	for _, line := range o {
		for i, to := range line {
			shapes = append(shapes, arc(to, point{r, r}, 0, 2*math.Pi))
			from := line[max(i-1, 0)]
			if along := to.minus(from); along != (point{}) {
				across := point{along.y, -along.x}.times(r / math.Hypot(along.x, along.y))
				shapes = append(shapes, []point{from.plus(across), to.plus(across), to.minus(across), from.minus(across)})
			}
		}
	}
	return shapes
}

func (o *outline) moveTo(p point) { *o = append(*o, []point{p}) }

func (o outline) lineTo(points ...point) { o[len(o)-1] = append(o[len(o)-1], points...) }

// curveTo adds a Bézier curve of any degree, which starts where the last line ends.
func (o outline) curveTo(controls ...point) {
	last := o[len(o)-1]
	for step := 1; step <= curveSteps; step++ {
		p, t := append([]point{last[len(last)-1]}, controls...), float64(step)/curveSteps
		for n := len(controls); n > 0; n-- {
			for i := range n {
				p[i] = p[i].times(1 - t).plus(p[i+1].times(t))
			}
		}
		o.lineTo(p[0])
	}
}

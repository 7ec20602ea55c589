package raster

import (
	"math"
	"regexp"
	"strings"
)

var (
	pathCommand = regexp.MustCompile(`(?i)([mlhvcsqtaz])([^mlhvcsqtaz]*)`)
	arity       = map[string]int{"M": 2, "L": 2, "H": 1, "V": 1, "C": 6, "S": 4, "Q": 4, "T": 2, "A": 7}
)

// A pen follows the commands of a path.
type pen struct {
	outline
	at point
	// mirrored is the last control point, reflected in at.
	mirrored point
}

func parsePath(data string) outline {
	p := pen{}
	for _, found := range pathCommand.FindAllStringSubmatch(data, -1) {
		command := strings.ToUpper(found[1])
		isRelative := command != found[1]
		if command == "Z" && p.outline != nil {
			p.at = p.outline[len(p.outline)-1][0]
			p.lineTo(p.at)
		}
		for n := numbers(found[2]); command != "Z" && len(n) >= arity[command]; n = n[arity[command]:] {
			if command != "M" && p.outline == nil {
				return nil
			}
			p.follow(command, isRelative, n)
			if command == "M" {
				command = "L"
			}
		}
	}
	return p.outline
}

func (p *pen) follow(command string, isRelative bool, n []float64) {
	var origin point
	if isRelative {
		origin = p.at
	}
	pair := func(i int) point { return origin.plus(point{n[i], n[i+1]}) }
	var points []point
	switch command {
	case "M", "L":
		points = []point{pair(0)}
	case "H":
		points = []point{{origin.x + n[0], p.at.y}}
	case "V":
		points = []point{{p.at.x, origin.y + n[0]}}
	case "C":
		points = []point{pair(0), pair(2), pair(4)}
	case "S":
		points = []point{p.mirrored, pair(0), pair(2)}
	case "Q":
		points = []point{pair(0), pair(2)}
	case "T":
		points = []point{p.mirrored, pair(0)}
	case "A":
		points = []point{pair(5)}
		p.lineTo(arcBetween(p.at, points[0], point{math.Abs(n[0]), math.Abs(n[1])}, n[2], n[3] != 0, n[4] != 0)...)
	}
	p.at = points[len(points)-1]
	p.mirrored = p.at
	switch {
	case command == "M":
		p.moveTo(p.at)
	case len(points) == 1:
		p.lineTo(p.at)
	default:
		p.curveTo(points...)
		p.mirrored = p.at.times(2).minus(points[len(points)-2])
	}
}

// arcBetween finds the arc on a unit circle, in the space where its ellipse is one.
func arcBetween(from, to, radii point, degrees float64, isLarge, isClockwise bool) []point {
	if from == to || radii.x == 0 || radii.y == 0 {
		return nil
	}
	half := rotation(-degrees).apply(from.minus(to).times(0.5))
	half = point{half.x / radii.x, half.y / radii.y}
	reach := math.Hypot(half.x, half.y)
	if reach > 1 {
		radii, half, reach = radii.times(reach), half.times(1/reach), 1
	}
	centre := point{half.y, -half.x}.times(math.Sqrt(1-reach*reach) / reach)
	if isLarge == isClockwise {
		centre = centre.times(-1)
	}
	turn := 2 * math.Asin(reach)
	if isLarge {
		turn = 2*math.Pi - turn
	}
	if !isClockwise {
		turn = -turn
	}
	middle := from.plus(to).times(0.5)
	back := translation(middle.x, middle.y).times(rotation(degrees)).times(matrix{radii.x, 0, 0, radii.y, 0, 0})
	line := arc(centre, point{1, 1}, math.Atan2(half.y-centre.y, half.x-centre.x), turn)
	for i := range line {
		line[i] = back.apply(line[i])
	}
	return line
}

package raster

import (
	"math"
	"regexp"
	"strconv"
)

const numberPattern = `[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?`

var (
	number        = regexp.MustCompile(numberPattern)
	transformCall = regexp.MustCompile(`(\w+)\s*\(([^)]*)\)`)
)

func numbers(text string) (all []float64) {
	for _, digits := range number.FindAllString(text, -1) {
		n, _ := strconv.ParseFloat(digits, 64) // One that is too large is infinite, and its shape is left out.
		all = append(all, n)
	}
	return all
}

type point struct{ x, y float64 }

func (p point) plus(q point) point    { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point   { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point { return point{k * p.x, k * p.y} }

// A matrix has its numbers in SVG's order.
type matrix [6]float64

var identity = matrix{1, 0, 0, 1, 0, 0}

func (m matrix) apply(p point) point {
	return point{m[0]*p.x + m[2]*p.y + m[4], m[1]*p.x + m[3]*p.y + m[5]}
}

func (m matrix) times(n matrix) matrix {
	origin := m.apply(point{n[4], n[5]})
	return matrix{m[0]*n[0] + m[2]*n[1], m[1]*n[0] + m[3]*n[1], m[0]*n[2] + m[2]*n[3], m[1]*n[2] + m[3]*n[3], origin.x, origin.y}
}

func translation(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func rotation(degrees float64) matrix {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return matrix{cos, sin, -sin, cos, 0, 0}
}

func parseTransform(text string) matrix {
	m := identity
	for _, call := range transformCall.FindAllStringSubmatch(text, -1) {
		var n matrix
		given := copy(n[:], numbers(call[2]))
		switch call[1] {
		case "matrix":
			m = m.times(n)
		case "translate":
			m = m.times(translation(n[0], n[1]))
		case "rotate":
			m = m.times(translation(n[1], n[2])).times(rotation(n[0])).times(translation(-n[1], -n[2]))
		case "scale":
			if given == 1 {
				n[1] = n[0]
			}
			m = m.times(matrix{n[0], 0, 0, n[1], 0, 0})
		}
	}
	return m
}

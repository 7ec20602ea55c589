package scene

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A gradientUse is a gradient in CSS's syntax, and the box that it spans if
// that is not the shape's own.
type gradientUse struct {
	css        string
	x, y, w, h float64
}

type gradient struct {
	radial bool
	angle  float64 // of a linear one, in degrees clockwise from upwards
	focus  Vec     // of a radial one, in shares of the box
	stops  []stop
}

type stop struct {
	color  string
	offset float64 // a share of the way; NaN until it is known
}

var gradientDirections = map[string]float64{
	"top": 0, "right": 90, "bottom": 180, "left": 270,
	"top right": 45, "bottom right": 135, "bottom left": 225, "top left": 315,
	"right top": 45, "right bottom": 135, "left bottom": 225, "left top": 315,
}

func isGradient(paint string) bool {
	if len(paint) < len("conic-gradient") {
		return false
	}
	function, _, _ := strings.Cut(paint, "(")
	return strings.Contains(function, "-gradient")
}

// resolve returns a Fill or a Stroke as SVG has it.
func (c *Canvas) resolve(paint string) string {
	if !isGradient(paint) {
		return paint
	}
	return c.define(gradientUse{css: paint})
}

// define returns a reference to the gradient. Definitions go at the end of the
// picture, because browsers ignore one within a hidden group.
func (c *Canvas) define(use gradientUse) string {
	if reference, ok := c.gradients[use]; ok {
		return reference
	}
	g, err := parseGradient(use.css)
	if err != nil {
		panic(fmt.Errorf("scene: bad gradient %.200q: %w", use.css, err))
	}
	hash := fnv.New64a()
	fmt.Fprint(hash, use)
	id := "g" + strconv.FormatUint(hash.Sum64(), 36)
	var definition Canvas
	g.write(&definition, id, use)
	c.definitions = append(c.definitions, drawing.Fill(string(definition.markup), definition.numbers))
	if c.gradients == nil {
		c.gradients = map[gradientUse]string{}
	}
	c.gradients[use] = "url(#" + id + ")"
	return c.gradients[use]
}

func (c *Canvas) recordDefinitions() {
	if len(c.definitions) == 0 {
		return
	}
	c.end(drawing.Open, "<defs>\n")
	for _, definition := range c.definitions {
		c.end(drawing.FreeLeaf, definition)
	}
	c.recordSheets()
	c.end(drawing.Close, "</defs>\n")
}

func (g gradient) write(c *Canvas, id string, use gradientUse) {
	element := "linearGradient"
	if g.radial {
		element = "radialGradient"
	}
	c.raw("<" + element)
	c.attr("id", id)
	if use.w > 0 {
		c.raw(` gradientUnits="userSpaceOnUse"`)
		c.transform("gradientTransform", "matrix", use.w, 0, 0, use.h, use.x, use.y)
	}
	if g.radial {
		c.raw(` cx="0.5" cy="0.5" r="0.5"`)
		c.number("fx", g.focus.X)
		c.number("fy", g.focus.Y)
	} else {
		// As in CSS, the first and last colours are reached in the corners.
		half := Polar((g.angle-90)*math.Pi/180, 0.5)
		half = half.Mul(2 * (math.Abs(half.X) + math.Abs(half.Y)))
		round := func(n float64) float64 { return math.Round((n+1)*1e4)/1e4 - 1 }
		c.number("x1", round(0.5-half.X))
		c.number("y1", round(0.5-half.Y))
		c.number("x2", round(0.5+half.X))
		c.number("y2", round(0.5+half.Y))
	}
	c.raw(">")
	for i, s := range g.stops {
		if s.color != "transparent" {
			s.write(c, "")
			continue
		}
		// SVG would fade through grey, to transparent black.
		for _, beside := range []int{i - 1, i + 1} {
			if beside >= 0 && beside < len(g.stops) {
				stop{g.stops[beside].color, s.offset}.write(c, "0")
			}
		}
	}
	c.raw("</" + element + ">\n")
}

func (s stop) write(c *Canvas, opacity string) {
	c.raw("<stop")
	c.number("offset", s.offset)
	c.attr("stop-color", s.color)
	c.attr("stop-opacity", opacity)
	c.raw("/>")
}

func parseGradient(css string) (gradient, error) {
	name, rest, _ := strings.Cut(strings.TrimSpace(css), "(")
	g := gradient{radial: name == "radial-gradient", angle: 180, focus: Vec{0.5, 0.5}}
	if !g.radial && name != "linear-gradient" {
		return g, errors.New("want linear-gradient(…) or radial-gradient(…)")
	}
	rest, closed := strings.CutSuffix(rest, ")")
	arguments, balanced := splitArguments(rest)
	if !closed || !balanced {
		return g, errors.New("its brackets do not match")
	}
	if !startsWithColor(arguments[0]) && len(arguments[0]) > 0 {
		if err := g.setDirection(arguments[0]); err != nil {
			return g, err
		}
		arguments = arguments[1:]
	}
	for _, words := range arguments {
		s, err := parseStop(words)
		if err != nil {
			return g, err
		}
		g.stops = append(g.stops, s)
	}
	if len(g.stops) < 2 {
		return g, fmt.Errorf("want at least 2 colours, got %d", len(g.stops))
	}
	spread(g.stops)
	return g, nil
}

// splitArguments splits at the commas, and then at the spaces, that are outside brackets.
func splitArguments(s string) (arguments [][]string, balanced bool) {
	var words []string
	depth, start := 0, 0
	for i, r := range s + "," {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
			if depth < 0 {
				return nil, false
			}
		case depth == 0 && strings.ContainsRune(", \t\r\n", r):
			if i > start {
				words = append(words, s[start:i])
			}
			start = i + 1
			if r == ',' {
				arguments, words = append(arguments, words), nil
			}
		}
	}
	return arguments, depth == 0
}

// startsWithColor tells a colour from the other things that CSS allows in a gradient.
func startsWithColor(words []string) bool {
	if len(words) == 0 || strings.ContainsAny(words[0][:1], "0123456789+-.") {
		return false
	}
	switch first, _, _ := strings.Cut(words[0], "-"); first {
	case "to", "at", "in", "top", "right", "bottom", "left", "circle", "ellipse", "closest", "farthest":
		return false
	}
	return true
}

func (g *gradient) setDirection(words []string) error {
	got := strings.Join(words, " ")
	if g.radial {
		if len(words) == 3 && words[0] == "at" {
			x, hasX := parseShare(words[1])
			y, hasY := parseShare(words[2])
			g.focus = Vec{x, y}
			if hasX && hasY && g.focus.Sub(Vec{0.5, 0.5}).Len() <= 0.5 {
				return nil
			}
		}
		return fmt.Errorf(`want a colour, or a place within the gradient such as "at 30%% 30%%", got %.80q`, got)
	}
	var ok bool
	if side, isSide := strings.CutPrefix(got, "to "); isSide {
		g.angle, ok = gradientDirections[side]
	} else {
		g.angle, ok = parseNumber(got, "deg")
	}
	if !ok {
		return fmt.Errorf(`want a colour, or a direction such as "to right" or "90deg", got %.80q`, got)
	}
	return nil
}

func parseStop(words []string) (stop, error) {
	if startsWithColor(words) {
		if len(words) == 1 {
			return stop{words[0], math.NaN()}, nil
		}
		if offset, ok := parseShare(words[1]); ok && len(words) == 2 {
			return stop{words[0], offset}, nil
		}
	}
	return stop{}, fmt.Errorf(`want a colour with an optional place from 0%% to 100%%, such as "red 40%%", got %.80q`, strings.Join(words, " "))
}

func parseShare(word string) (float64, bool) {
	percent, ok := parseNumber(word, "%")
	return percent / 100, ok && percent >= 0 && percent <= 100
}

func parseNumber(word, unit string) (float64, bool) {
	digits, hasUnit := strings.CutSuffix(word, unit)
	n, err := strconv.ParseFloat(digits, 64)
	return n, err == nil && finite(n) && (hasUnit || n == 0)
}

// spread puts the stops that have no offset evenly between those that have.
func spread(stops []stop) {
	if first := &stops[0]; math.IsNaN(first.offset) {
		first.offset = 0
	}
	if last := &stops[len(stops)-1]; math.IsNaN(last.offset) {
		last.offset = 1
	}
	known := 0
	for i := 1; i < len(stops); i++ {
		if math.IsNaN(stops[i].offset) {
			continue
		}
		from := stops[known].offset
		stops[i].offset = max(stops[i].offset, from)
		for j := known + 1; j < i; j++ {
			stops[j].offset = from + (stops[i].offset-from)*float64(j-known)/float64(i-known)
		}
		known = i
	}
}

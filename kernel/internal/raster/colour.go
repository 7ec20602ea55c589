package raster

import (
	"encoding/hex"
	"image/color"
	"math"
	"regexp"
	"strings"

	"golang.org/x/image/colornames"
)

// These are the colours of a saved scene in a light theme.
var (
	paper = color.NRGBA{0xf4, 0xf5, 0xf7, 0xff}
	ink   = color.NRGBA{0x1f, 0x23, 0x28, 0xff}
)

var hexDigit = regexp.MustCompile(`[0-9a-f]`)

// colourOf takes "fill" or "stroke".
func (p *painter) colourOf(e *element, name string, usual color.NRGBA) color.NRGBA {
	c, isGradient := p.gradients[e.attributes[name]]
	if !isGradient {
		c = parseColour(e.attributes[name], usual)
	}
	c.A = toByte(float64(c.A) * e.opacity * e.number(name+"-opacity", 1))
	return c
}

func toByte(n float64) uint8 { return uint8(min(max(n, 0), 255)) }

// parseColour gives grey for a notation that it does not know.
func parseColour(text string, usual color.NRGBA) color.NRGBA {
	text = strings.ToLower(text)
	if named, ok := colornames.Map[text]; ok {
		return color.NRGBA(named)
	}
	switch {
	case text == "":
		return usual
	case text == "none" || text == "transparent":
		return color.NRGBA{}
	case text == "currentcolor":
		return ink
	case text[0] == '#':
		if len(text) <= len("#rgba") {
			text = hexDigit.ReplaceAllString(text, "$0$0")
		}
		if b, err := hex.DecodeString(text[1:] + "ff"); err == nil && len(b) >= 4 {
			return color.NRGBA{b[0], b[1], b[2], b[3]}
		}
	case strings.HasPrefix(text, "rgb"):
		if n := append(numbers(text), 1); len(n) >= 4 {
			return color.NRGBA{toByte(n[0]), toByte(n[1]), toByte(n[2]), toByte(255 * n[3])}
		}
	case strings.HasPrefix(text, "hsl"):
		if n := append(numbers(text), 1); len(n) >= 4 {
			return fromHSL(n[0], n[1]/100, n[2]/100, n[3])
		}
	}
	return color.NRGBA(colornames.Gray)
}

// fromHSL has the formula of CSS.
func fromHSL(hue, saturation, lightness, alpha float64) color.NRGBA {
	channel := func(n float64) uint8 {
		k := math.Mod(n+12+math.Mod(hue, 360)/30, 12)
		return toByte(255 * (lightness - saturation*min(lightness, 1-lightness)*max(-1, min(k-3, 9-k, 1))))
	}
	return color.NRGBA{channel(0), channel(8), channel(4), toByte(255 * alpha)}
}

// gradientsOf returns the average colour of each, by how a fill names it.
func gradientsOf(elements []*element) map[string]color.NRGBA {
	gradients := map[string]color.NRGBA{}
	var r, g, b, a, stops float64
	for _, e := range elements {
		switch {
		case e.name == "stop":
			c := parseColour(e.attributes["stop-color"], ink)
			weight := float64(c.A) * e.number("stop-opacity", 1)
			r, g, b, a = r+weight*float64(c.R), g+weight*float64(c.G), b+weight*float64(c.B), a+weight
			stops++
		case strings.HasSuffix(e.name, "Gradient"):
			average := color.NRGBA{}
			if a > 0 {
				average = color.NRGBA{toByte(r / a), toByte(g / a), toByte(b / a), toByte(a / stops)}
			}
			gradients["url(#"+e.attributes["id"]+")"] = average
			r, g, b, a, stops = 0, 0, 0, 0, 0
		}
	}
	return gradients
}

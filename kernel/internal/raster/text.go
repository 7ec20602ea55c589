package raster

import (
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// em is the size at which glyphs are read.
const em fixed.Int26_6 = 1000 << 6

// lettering returns the outline of a text element. A letter that the font lacks is left out.
func lettering(e *element) (letters outline) {
	file := goregular.TTF
	if e.attributes["font-weight"] == "bold" {
		file = gobold.TTF
	}
	face, err := sfnt.Parse(file)
	if err != nil {
		return nil
	}
	var buffer sfnt.Buffer
	var width fixed.Int26_6
	for _, letter := range strings.TrimSpace(e.text) {
		glyph, _ := face.GlyphIndex(&buffer, letter) // With an error it is 0.
		if glyph == 0 {
			continue
		}
		segments, _ := face.LoadGlyph(&buffer, glyph, em, nil) // The Go fonts are sound.
		letters.addGlyph(segments, width)
		advance, _ := face.GlyphAdvance(&buffer, glyph, em, font.HintingNone)
		width += advance
	}
	anchor := point{
		map[string]float64{"middle": 0.5, "end": 1}[e.attributes["text-anchor"]] * float64(width) / float64(em),
		map[string]float64{"central": -0.36, "middle": -0.27, "hanging": -0.72}[e.attributes["dominant-baseline"]],
	}
	size, at := e.number("font-size", 16), e.point("x", "y")
	for _, line := range letters {
		for i := range line {
			line[i] = line[i].minus(anchor).times(size).plus(at)
		}
	}
	return letters
}

// addGlyph counts in ems.
func (o *outline) addGlyph(segments sfnt.Segments, left fixed.Int26_6) {
	for _, s := range segments {
		var p [3]point
		for i, arg := range s.Args {
			p[i] = point{float64(left + arg.X), float64(arg.Y)}.times(1 / float64(em))
		}
		switch s.Op {
		case sfnt.SegmentOpMoveTo:
			o.moveTo(p[0])
		case sfnt.SegmentOpLineTo:
			o.lineTo(p[0])
		case sfnt.SegmentOpQuadTo:
			o.curveTo(p[:2]...)
		case sfnt.SegmentOpCubeTo:
			o.curveTo(p[:]...)
		}
	}
}

// Package raster paints the SVG of a scene, well enough for a preview. It knows shapes, paths,
// text, transforms and opacity. A gradient is its average colour, strokes are round and solid,
// and text has the Go font. The rest, such as images and clips, is left out.
package raster

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image"
	"image/color"
	"image/draw"
	"io"
	"maps"
	"math"
	"strings"

	"golang.org/x/image/vector"
)

// maxWork bounds the time that a picture takes, in pixels painted. Later shapes are left out.
const maxWork = 100 << 20

// inherited are the attributes that an element has from those around it.
var inherited = []string{"fill", "stroke", "stroke-width", "font-size", "font-weight", "text-anchor", "dominant-baseline", "fill-opacity", "stroke-opacity"}

// An element has its attributes and those that it inherits.
type element struct {
	name       string
	attributes map[string]string
	transform  matrix
	opacity    float64
	text       string
}

func (e *element) number(name string, usual float64) float64 {
	if found := numbers(e.attributes[name]); len(found) > 0 {
		return found[0]
	}
	return usual
}

func (e *element) point(x, y string) point { return point{e.number(x, 0), e.number(y, 0)} }

func (e *element) child(start xml.StartElement) *element {
	c := &element{name: start.Name.Local, attributes: map[string]string{}}
	for _, name := range inherited {
		c.attributes[name] = e.attributes[name]
	}
	maps.Copy(c.attributes, attributesOf(start))
	c.transform = e.transform.times(parseTransform(c.attributes["transform"]))
	c.opacity = e.opacity * c.number("opacity", 1)
	switch c.name {
	case "defs", "clipPath", "mask", "symbol", "pattern", "marker":
		c.opacity = 0
	}
	if c.attributes["display"] == "none" {
		c.opacity = 0
	}
	return c
}

func attributesOf(start xml.StartElement) map[string]string {
	all := map[string]string{}
	for _, a := range start.Attr {
		all[a.Name.Local] = a.Value
	}
	for rule := range strings.SplitSeq(all["style"], ";") {
		if name, value, ok := strings.Cut(rule, ":"); ok {
			all[strings.TrimSpace(name)] = strings.TrimSpace(value)
		}
	}
	return all
}

// parse returns the elements of a document, each after those within it.
func parse(svg []byte) (elements []*element, err error) {
	open := []*element{{transform: identity, opacity: 1}}
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements, nil
		}
		if err != nil {
			return nil, err
		}
		innermost := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			open = append(open, innermost.child(token))
		case xml.CharData:
			innermost.text += string(token)
		case xml.EndElement:
			elements, open = append(elements, innermost), open[:len(open)-1]
		}
	}
}

// Paint returns a document's picture, as large as fits in that many pixels.
func Paint(svg []byte, width, height int) (*image.RGBA, error) {
	elements, err := parse(svg)
	if err != nil {
		return nil, err
	}
	if len(elements) == 0 {
		return nil, errors.New("the picture is empty")
	}
	root := elements[len(elements)-1]
	box := numbers(root.attributes["viewBox"])
	if len(box) != 4 {
		box = []float64{0, 0, root.number("width", 0), root.number("height", 0)}
	}
	scale := min(float64(width)/box[2], float64(height)/box[3])
	if hasSize := box[2]*scale >= 1 && box[3]*scale >= 1 && scale > 0; !hasSize {
		return nil, errors.New("the picture has no size")
	}
	p := painter{
		picture:   image.NewRGBA(image.Rect(0, 0, int(math.Round(box[2]*scale)), int(math.Round(box[3]*scale)))),
		view:      matrix{scale, 0, 0, scale, -box[0] * scale, -box[1] * scale},
		gradients: gradientsOf(elements),
	}
	draw.Draw(p.picture, p.picture.Rect, image.NewUniform(paper), image.Point{}, draw.Src)
	for _, e := range elements {
		if e.opacity > 0 && p.work < maxWork {
			p.paint(e)
		}
	}
	return p.picture, nil
}

type painter struct {
	picture    *image.RGBA
	view       matrix
	gradients  map[string]color.NRGBA
	rasterizer vector.Rasterizer
	work       int
}

func (p *painter) paint(e *element) {
	lines, toPixels := outlineOf(e), p.view.times(e.transform)
	p.fill(lines, toPixels, p.colourOf(e, "fill", ink))
	if stroke := p.colourOf(e, "stroke", color.NRGBA{}); stroke.A > 0 {
		p.fill(lines.stroked(e.number("stroke-width", 1)), toPixels, stroke)
	}
}

// fill paints only the part of the picture that the lines lie in.
func (p *painter) fill(lines outline, toPixels matrix, c color.NRGBA) {
	const farthest = 1 << 13
	var area image.Rectangle
	for _, line := range lines {
		for _, at := range line {
			at = toPixels.apply(at)
			if isNear := math.Abs(at.x) < farthest && math.Abs(at.y) < farthest; !isNear {
				return
			}
			area = area.Union(image.Rect(int(at.x)-1, int(at.y)-1, int(at.x)+2, int(at.y)+2))
		}
	}
	area = area.Intersect(p.picture.Rect)
	if area.Empty() || c.A == 0 {
		return
	}
	p.work += area.Dx() * area.Dy()
	p.rasterizer.Reset(area.Dx(), area.Dy())
	for _, line := range lines {
		reach := p.rasterizer.MoveTo
		for _, at := range line {
			at = toPixels.apply(at)
			reach(float32(at.x)-float32(area.Min.X), float32(at.y)-float32(area.Min.Y))
			reach = p.rasterizer.LineTo
		}
		p.rasterizer.ClosePath()
	}
	p.rasterizer.Draw(p.picture, area, image.NewUniform(c), image.Point{})
}

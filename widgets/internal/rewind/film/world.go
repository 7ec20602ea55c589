package film

import (
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
)

func (s *shape) is(start string) bool {
	return s.form.Role <= drawing.Open && strings.HasPrefix(s.form.Markup, start)
}

func camerasOf(shapes []*shape) (cameras []*shape) {
	for _, s := range shapes {
		if s.is(drawing.CameraStart) {
			cameras = append(cameras, s)
		}
		cameras = append(cameras, camerasOf(s.children)...)
	}
	return cameras
}

// seenBy points the cameras among the shapes where those others look, so that a trail lies in the world.
func seenBy(cameras, shapes []*shape) []*shape {
	own := camerasOf(shapes)
	for i := range min(len(own), len(cameras)) {
		own[i].numbers, own[i].children[0].numbers = cameras[i].numbers, cameras[i].children[0].numbers
	}
	return shapes
}

// animatableForm returns a camera, a map or a sprite as elements that each change in a way that SVG can animate.
func animatableForm(s *shape) *shape {
	n := s.numbers
	mover := func(function string, x, y drawing.Number, children ...*shape) *shape {
		return group("<g "+moves+"=\""+function+"\" transform=\"\x00 \x00\">", children, x, y)
	}
	switch {
	case s.is(drawing.CameraStart):
		zoom := s.children[0]
		return mover("translate", n[6], n[7], mover("scale", zoom.numbers[0], zoom.numbers[1], zoom.children...))
	case s.is(drawing.TilesStart):
		return mover("translate", n[0], n[1], group("<g "+holdsTiles+`="">`, s.children))
	case s.is(drawing.SpriteStart):
		_, rest, _ := strings.Cut(s.form.Markup, "scale(\x00 \x00)")
		tag, _, _ := strings.Cut(rest, ">")
		_, use, _ := strings.Cut(strings.TrimSuffix(rest, "</g>\n"), "<use")
		sheet := &shape{form: drawing.NewForm(drawing.Leaf, "<use"+use), numbers: n[len(n)-2:]}
		cut := group(`<g transform="`+tag+">", []*shape{sheet}, slices.Clone(n[4:len(n)-2])...)
		return mover("translate", n[0], n[1], mover("scale", n[2], n[3], cut))
	default:
		return s
	}
}

// Attributes of those elements.
const (
	moves      = "data-moves" // names the function of a transform that is only its arguments
	holdsTiles = "data-map"
)

// Package scene describes pictures as plain values and writes them as SVG.
//
//	type Ball struct{ X, Y float64 }
//
//	func (b Ball) Render(c *scene.Canvas) {
//		c.Draw(scene.Circle{X: b.X, Y: b.Y, R: 8, Fill: "tomato"})
//	}
//
//	court := scene.New(400, 200, scene.Text{X: 200, Y: 20, Text: "0 : 0"})
//	fmt.Println(scene.SVG(court.Add(Ball{X: 200, Y: 100})))
//
// X grows to the right and Y downwards from the top left corner, in units that
// scale with the picture.
//
// # Paint
//
// Fill and Stroke are CSS colours, or "none". An empty one comes from the
// enclosing [Group]. Failing that, a shape is filled in the colour of the
// page's text, which shows in light and dark themes, and has no outline. An
// outline is 1 wide unless StrokeWidth is positive, and a StrokeWidth without a
// Stroke is in the colour of the text. A positive Dash is the length of its
// dashes and gaps. Transparency runs from 0, opaque, to 1.
//
// A Fill or a Stroke may also be a gradient across the shape's box:
//
//	linear-gradient(to right, gold, rgb(255, 99, 71) 40%, transparent)
//	linear-gradient(135deg, navy, teal)
//	radial-gradient(at 35% 35%, white, tomato)
//
// A shape whose position or size is NaN or infinite is left out. Shapes may
// gain fields, so name the fields in their literals.
package scene

import (
	"reflect"
	"slices"
)

// A Renderer draws itself. Render must not keep c after it returns.
type Renderer interface {
	Render(c *Canvas)
}

// A Scene is a Renderer with bounds, which lets it be displayed as a picture.
// Inside another scene it is an object like any other, and is not clipped.
type Scene interface {
	Renderer
	Size() (w, h float64)
}

// An Animation advances by one fixed step within the bounds of s. To change
// its receiver, Step needs a pointer.
type Animation interface {
	Step(s Scene)
}

// A Stage is a Scene made of a list of objects. The list never changes, so a
// Stage can be kept as the backdrop of many pictures.
type Stage struct {
	w, h    float64
	objects []Renderer
}

// New returns a scene of w by h units. Later objects lie on top.
func New(w, h float64, objects ...Renderer) Stage {
	return Stage{w: w, h: h, objects: slices.Clone(objects)}
}

// Add returns a copy of s with the objects on top.
func (s Stage) Add(objects ...Renderer) Stage {
	s.objects = slices.Concat(s.objects, objects)
	return s
}

// Size returns the width and height given to [New].
func (s Stage) Size() (w, h float64) { return s.w, s.h }

// Render draws the objects in order.
func (s Stage) Render(c *Canvas) { c.Draw(s.objects...) }

// All returns one object that draws the objects in order. It does not copy the
// slice, and allocates nothing for each object.
func All[T Renderer](objects []T) Renderer { return list[T](objects) }

type list[T Renderer] []T

func (l list[T]) Render(c *Canvas) {
	c.depth++
	defer func() { c.depth-- }()
	mayBeNil := reflect.TypeFor[T]().Kind() != reflect.Struct
	for _, object := range l {
		if !mayBeNil || !isNil(object) {
			draw(c, object)
		}
	}
}

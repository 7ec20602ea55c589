package scene

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	svg "github.com/ajstarks/svgo/float"

	"github.com/gamebook/gamebook/internal/drawing"
)

const (
	maxDepth   = 1000
	maxObjects = 200_000
	maxBytes   = 16 << 20
)

var errTooLarge = fmt.Errorf("scene: the picture is past the limit of %d MiB", maxBytes>>20)

var canvases = sync.Pool{New: func() any { return new(Canvas) }}

// A Canvas collects one picture. It is not safe for concurrent use.
type Canvas struct {
	recorder drawing.Recorder
	bytes    int // about as many as its SVG has

	// The shape that is being drawn.
	markup  []byte
	numbers []drawing.Number

	// The shape before it.
	last      look
	lastBytes int

	depth, objects int
	inherited      inheritance
	gradients      map[gradientUse]string // references to the definitions
	definitions    []string

	size Vec // of the picture
	view view

	lastSprite  spriteLook
	spriteForms map[spriteLook]string
	sheets      []string          // their URLs, in order
	sheetIDs    map[string]string // by URL
	masks       map[string]bool   // by id

	free       *svg.SVG   // set once free drawing has been asked for
	freeMarkup []byte     // since the last shape
	open       []xml.Name // the elements around the next shape
}

// inheritance says what the enclosing groups have set.
type inheritance struct {
	fill   bool
	stroke string
	width  float64
}

// SVG returns s as a well-formed SVG document, which holds the files that s names.
//
// It panics with an error that names the cause if s is nil, if its size is
// negative or not finite, if a gradient or free drawing is malformed, or past
// a limit: 200,000 objects, nested 1,000 deep, in 16 MiB.
func SVG(s Scene) string { return record(s).Embedded().SVG() }

func init() { drawing.Of = func(s any) *drawing.List { return record(s.(Scene)) } }

func record(s Scene) *drawing.List {
	if isNil(s) {
		panic(errors.New("scene: SVG needs a Scene, got nil"))
	}
	w, h := s.Size()
	if !finite(w, h) || w < 0 || h < 0 {
		panic(fmt.Errorf("scene: a size must be finite and not negative, got %v by %v", w, h))
	}
	c := canvases.Get().(*Canvas)
	c.size, c.view.toPicture = Vec{w, h}, translation(0, 0)
	c.Draw(s)
	c.recordDefinitions()
	c.recordFree()
	if len(c.open) > 0 {
		malformed(fmt.Errorf("element <%s> closed by </svg>", c.open[len(c.open)-1].Local))
	}
	list := c.recorder.Finish(w, h)
	*c = Canvas{recorder: c.recorder, markup: c.markup, numbers: c.numbers, open: c.open}
	canvases.Put(c)
	return list
}

// end records the shape that is being drawn, which ends in that markup.
func (c *Canvas) end(role drawing.Role, markup string) {
	if len(c.freeMarkup) > 0 {
		c.recordFree()
	}
	c.raw(markup)
	c.last, c.lastBytes = look{}, len(c.markup)+4*len(c.numbers)
	c.reserve(c.lastBytes)
	c.recorder.Add(role, c.markup, c.numbers)
	c.markup, c.numbers = c.markup[:0], c.numbers[:0]
}

// A look is all that decides the form of a plain circle or rectangle. The zero look is that of any other shape.
type look struct{ element, fill, stroke string }

func plainLook(element, fill, stroke string, hasMore bool) look {
	if hasMore {
		return look{}
	}
	return look{element, fill, stroke}
}

// repeat records a shape without writing its markup, if that is the last one's, as it is in a swarm or a grid.
func (c *Canvas) repeat(l look, numbers ...float64) bool {
	if l.element == "" || l != c.last || len(c.freeMarkup) > 0 {
		return false
	}
	c.reserve(c.lastBytes)
	c.recorder.Repeat(numbers)
	return true
}

// Draw draws the objects in order, on top of what is there. It skips nil
// objects and nil pointers.
func (c *Canvas) Draw(objects ...Renderer) {
	c.depth++
	defer func() { c.depth-- }()
	for _, object := range objects {
		if !isNil(object) {
			draw(c, object)
		}
	}
}

// draw is generic so that an object need not be copied to the heap.
func draw[T Renderer](c *Canvas, object T) {
	if c.depth > maxDepth {
		panic(fmt.Errorf("scene: objects are nested past the limit of %d at a %T; does it draw itself?", maxDepth, object))
	}
	c.objects++
	if c.objects > maxObjects {
		panic(fmt.Errorf("scene: the picture is past the limit of %d objects", maxObjects))
	}
	object.Render(c)
}

// SVG returns a writer for free drawing at the current place in the picture.
// Close every element that you open, and do not call its Start or End. Unlike
// the shapes, it does not escape attributes.
func (c *Canvas) SVG() *svg.SVG {
	if c.free == nil {
		c.free = svg.New(freeWriter{c})
	}
	return c.free
}

func (c *Canvas) reserve(n int) {
	c.bytes += n
	if c.bytes > maxBytes {
		panic(errTooLarge)
	}
}

func isNil(object Renderer) bool {
	v := reflect.ValueOf(object)
	kind := v.Kind()
	return kind == reflect.Invalid || (kind == reflect.Pointer || kind == reflect.Func) && v.IsNil()
}

// finite reports whether the numbers fit the float32 in which browsers draw.
func finite(numbers ...float64) bool {
	for _, n := range numbers {
		if !(math.Abs(n) <= math.MaxFloat32) { // true for NaN
			return false
		}
	}
	return true
}

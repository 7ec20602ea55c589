package scene

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"reflect"
	"sync"

	svg "github.com/ajstarks/svgo/float"
)

const (
	maxDepth   = 1000
	maxObjects = 200_000
	maxBytes   = 16 << 20
)

// standaloneStyle applies only where the picture is a document of its own, as
// in an img element, which inherits no colour. It sets the background too, so
// the picture is readable even if the page's theme is not the system's.
const standaloneStyle = `<style>svg:root{color:#1f2328;background:#f4f5f7}` +
	`@media(prefers-color-scheme:dark){svg:root{color:#e6e8eb;background:#1d1f23}}</style>` + "\n"

var errTooLarge = fmt.Errorf("scene: the picture is past the limit of %d MiB", maxBytes>>20)

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// A Canvas collects one picture. It is not safe for concurrent use.
type Canvas struct {
	out            []byte
	depth, objects int
	inherited      inheritance
	free           *svg.SVG               // set once free drawing has been asked for
	gradients      map[gradientUse]string // references to the definitions
	definitions    []byte
}

// inheritance says what the enclosing groups have set.
type inheritance struct {
	fill   bool
	stroke string
	width  float64
}

// SVG returns s as a well-formed SVG document.
//
// It panics with an error that names the cause if s is nil, if its size is
// negative or not finite, if a gradient or free drawing is malformed, or past
// a limit: 200,000 objects, nested 1,000 deep, in 16 MiB.
func SVG(s Scene) string {
	if isNil(s) {
		panic(errors.New("scene: SVG needs a Scene, got nil"))
	}
	w, h := s.Size()
	if !finite(w, h) || w < 0 || h < 0 {
		panic(fmt.Errorf("scene: a size must be finite and not negative, got %v by %v", w, h))
	}
	buffer := buffers.Get().(*[]byte)
	c := &Canvas{out: (*buffer)[:0]}
	defer func() {
		*buffer, c.out = c.out, nil
		buffers.Put(buffer)
	}()
	document := svg.New(canvasWriter{c})
	viewBox := fmt.Sprintf(`viewBox="0 0 %s %s"`, appendNumber(nil, w), appendNumber(nil, h))
	document.Start(w, h, viewBox, `fill="currentColor" font-family="system-ui,sans-serif"`)
	c.raw(standaloneStyle)
	c.Draw(s)
	c.writeDefinitions()
	document.End()
	if c.free != nil {
		if err := checkXML(c.out); err != nil {
			panic(fmt.Errorf("scene: free drawing left the picture malformed: %w", err))
		}
	}
	return string(c.out)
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
	if c.objects++; c.objects > maxObjects {
		panic(fmt.Errorf("scene: the picture is past the limit of %d objects", maxObjects))
	}
	object.Render(c)
}

// SVG returns a writer for free drawing at the current place in the picture.
// Close every element that you open, and do not call its Start or End. Unlike
// the shapes, it does not escape attributes.
func (c *Canvas) SVG() *svg.SVG {
	if c.free == nil {
		c.free = svg.New(canvasWriter{c})
	}
	return c.free
}

// canvasWriter keeps Write out of the methods of Canvas.
type canvasWriter struct{ c *Canvas }

func (w canvasWriter) Write(p []byte) (int, error) {
	w.c.reserve(len(p))
	w.c.out = append(w.c.out, p...)
	return len(p), nil
}

func (c *Canvas) reserve(n int) {
	if len(c.out)+n > maxBytes {
		panic(errTooLarge)
	}
}

func isNil(object Renderer) bool {
	v := reflect.ValueOf(object)
	kind := v.Kind()
	return kind == reflect.Invalid || (kind == reflect.Pointer || kind == reflect.Func) && v.IsNil()
}

func checkXML(document []byte) error {
	decoder := xml.NewDecoder(bytes.NewReader(document))
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		// The decoder accepts a repeated attribute, but browsers do not.
		element, _ := token.(xml.StartElement)
		for i, attr := range element.Attr {
			for _, earlier := range element.Attr[:i] {
				if earlier.Name == attr.Name {
					return fmt.Errorf("<%s> has two %s attributes", element.Name.Local, attr.Name.Local)
				}
			}
		}
	}
}

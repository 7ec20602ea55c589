// Package tree holds what widgets show and carries what tabs do to them,
// whatever the transport. It is linked into every cell, so encodings are left
// to the packages that attach a front end.
package tree

import (
	"fmt"
	"image"
	"image/draw"
	"reflect"
	"strings"

	"github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/internal/foreign"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

const (
	maxTextBytes = 1 << 20
	maxPixels    = 4096 * 4096
)

// A Format says how a Picture is to be shown.
type Format int

// The formats of a Picture.
const (
	Text Format = iota
	Markdown
	HTML
	Table
	Scene
	Pixels
	Nested
	Layout // other pictures, arranged in the style that Data names
	Open   // in a snapshot, a Layout's pictures lie between this and a Close
	Close
)

// A State is what a control shows, such as its label and value. It is a pointer
// to data that never changes, which tabs get as JSON.
type State interface{ Plain() string }

// A Picture is how a value looked at one moment. It shares no memory with the
// value.
type Picture struct {
	Format        Format
	Text          string         // the content of Text, Markdown and HTML; a caption for Table and Pixels
	Data          string         // the markup of Table, or the bytes of an image.NRGBA
	Width, Height int            // of Pixels
	Scene         *drawing.List  // of Scene
	Widget        *Widget        // of Nested; in a snapshot, also of the Open of a portal
	Surface       *Widget        // in a snapshot, the frame that takes pointers on Scene or Pixels
	State         State          // in a snapshot, that of a Nested control, if it has one
	Forms         *foreign.Forms // those of a value that has its own, for an output
	Halt          string         // in the views for tabs, why the frame with this picture no longer moves

	items  *[]Picture // of Layout
	layout *any       // the Identity of Layout
}

// Capture draws v now. It panics if one of v's methods for drawing does.
func Capture(v any) Picture { return capture(v, 0) }

func capture(v any, depth int) Picture {
	v = viewOf(v)
	if format, ok := SourceFormats[reflect.TypeOf(v)]; ok {
		return captureSource(format, reflect.ValueOf(v).String())
	}
	if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
		return Picture{Text: pretty.Value(v)}
	}
	switch v := v.(type) {
	case holder:
		return Picture{Format: Nested, Widget: Of(v)}
	case arranger:
		return v.arrangement().capture(depth)
	case scene.Scene:
		list := drawing.Of(v)
		for file := range list.Files() {
			CheckFile(file)
		}
		return Picture{Format: Scene, Scene: list}
	case image.Image:
		return captureImage(v)
	case string:
		return captureSource(Text, v)
	}
	if data, ok := foreign.DataOf(v); ok {
		return captureForeign(v, data)
	}
	if table, ok := pretty.Table(v); ok {
		return Picture{Format: Table, Text: pretty.Value(v), Data: table}
	}
	return Picture{Text: pretty.Value(v)}
}

// SourceFormats has the types of string that are shown as markup. Package widgets, which imports this one, fills it.
var SourceFormats = map[reflect.Type]Format{}

func captureSource(format Format, source string) Picture {
	return Picture{Format: format, Text: pretty.Cut(source, maxTextBytes)}
}

func captureImage(source image.Image) Picture {
	bounds := source.Bounds()
	w, h := bounds.Dx(), bounds.Dy()
	caption := fmt.Sprintf("[image %d×%d]", w, h)
	if w <= 0 || h <= 0 {
		return Picture{Text: caption}
	}
	if w > maxPixels/h {
		return Picture{Text: fmt.Sprintf("%s is past the limit of %d pixels", caption, maxPixels)}
	}
	pixels := image.NewNRGBA(image.Rect(0, 0, w, h))
	draw.Draw(pixels, pixels.Rect, source, bounds.Min, draw.Src)
	return Picture{Format: Pixels, Text: caption, Data: string(pixels.Pix), Width: w, Height: h}
}

// Plain returns p as plain text.
func (p Picture) Plain() string {
	switch {
	case p.State != nil:
		return p.State.Plain()
	case p.Forms != nil:
		return p.Forms.Bundle[foreign.Plain]
	case p.Format == Nested:
		return p.Widget.Plain(p.Widget.Pictures())
	case p.Format == Scene:
		return fmt.Sprintf("[scene %v×%v]", p.Scene.W, p.Scene.H)
	case p.Format == Layout:
		return plainLines(*p.items)
	default:
		return p.Text
	}
}

func plainLines(pictures []Picture) string {
	var lines []string
	for _, p := range pictures {
		if p.Format != Open && p.Format != Close {
			lines = append(lines, p.Plain())
		}
	}
	return strings.Join(lines, "\n")
}

func (p Picture) size() (bytes int) {
	for leaf := range p.leaves() {
		bytes += len(leaf.Text) + len(leaf.Data) + leaf.Scene.Size()
	}
	return bytes
}

// Package picture is what a widget shows at one moment, and its form on the wire.
package picture

import (
	"slices"

	"github.com/gamebook/gamebook/internal/drawing"
)

// A Picture is all that a widget shows, to all tabs. It never changes.
type Picture struct {
	Widget string
	// Views starts with the one for tabs in general.
	Views []View
	// Gone, unless it is empty, says why the widget no longer exists.
	Gone string
}

// A View is what some tabs see of a widget.
type View struct {
	Origins []string // of those tabs, unless it is the first view
	Parts   []Part
	Files   []File // those that the parts name
}

// The kinds of Part, and what their Data is.
const (
	Text     = "text"
	HTML     = "html"
	Markdown = "markdown" // which must become HTML before a tab gets it
	SVG      = "svg"      // a document, unless the part has a Scene
	PNG      = "png"      // in base64
	Control  = "control"  // the id of a widget
	Open     = "open"     // "row", "column" or a number of columns, for the parts up to the Close
	Close    = "close"
)

// A Part is one thing in a view.
type Part struct {
	Kind    string `json:"kind"`
	Data    string `json:"data"`
	Surface string `json:"surface,omitempty"` // the frame that takes pointers on it
	Halt    string `json:"halt,omitempty"`    // why it no longer moves
	State   string `json:"-"`                 // of a control, as JSON

	Scene *drawing.List `json:"-"`
}

func (p *Part) texts() [5]*string {
	return [...]*string{&p.Kind, &p.Data, &p.Surface, &p.Halt, &p.State}
}

// Equal reports whether two parts look the same.
func (p Part) Equal(other Part) bool {
	scene := p.Scene
	p.Scene = other.Scene
	return p == other && scene.Equal(other.Scene)
}

// Equal reports whether two views show the same to the same tabs.
func (v View) Equal(other View) bool {
	return slices.Equal(v.Origins, other.Origins) && slices.EqualFunc(v.Parts, other.Parts, Part.Equal)
}

// Equal reports whether two pictures of a widget show the same to all tabs.
func (p Picture) Equal(other Picture) bool {
	return p.Gone == other.Gone && slices.EqualFunc(p.Views, other.Views, View.Equal)
}

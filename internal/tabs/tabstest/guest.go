// Package tabstest does for tests what a browser does with the messages of package
// tabs, and makes scenes that change at random.
package tabstest

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/gamebook/gamebook/internal/picture"
)

// A Guest follows one connection. It holds the last picture of each widget, by its handle.
type Guest map[uint64]picture.Picture

// Pictures returns those that a binary message brings.
func (g Guest) Pictures(data []byte) (pictures []picture.Picture, err error) {
	for len(data) > 0 {
		var counts [4]uint64
		for i := range counts {
			n, size := binary.Uvarint(data)
			if size <= 0 {
				return nil, errors.New("an update is cut short")
			}
			counts[i], data = n, data[size:]
		}
		handle, size, idSize := counts[0], counts[2], counts[3]
		if handle == 0 { // a file
			data = data[idSize+size:]
			continue
		}
		if idSize > 0 {
			g[handle] = picture.Picture{Widget: string(data[:idSize])}
		}
		difference := data[idSize : idSize+size]
		data = data[idSize+size:]
		if size == 0 {
			delete(g, handle)
			continue
		}
		g[handle], err = picture.Apply(g[handle], difference)
		if err != nil {
			return nil, err
		}
		pictures = append(pictures, g[handle])
	}
	return pictures, nil
}

// Text returns a message as JSON, in which tests can search.
func (g Guest) Text(data []byte, isBinary bool) (string, error) {
	if !isBinary {
		return string(data), nil
	}
	pictures, err := g.Pictures(data)
	var text strings.Builder
	for _, p := range pictures {
		fmt.Fprintf(&text, `{"id":%q,"gone":%q,"views":[`, p.Widget, p.Gone)
		for _, view := range p.Views {
			text.WriteString(JSON(view))
		}
		text.WriteString("]}")
	}
	return text.String(), err
}

// JSON returns the parts of a view, with each scene as its SVG.
func JSON(view picture.View) string {
	type part struct {
		picture.Part
		State json.RawMessage `json:"state,omitempty"`
	}
	parts := []part{}
	for _, p := range view.Parts {
		if p.Scene != nil {
			p.Data = p.Scene.SVG()
		}
		parts = append(parts, part{p, json.RawMessage(p.State)})
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(parts) // A state that is no JSON leaves the text empty, which no test expects.
	return strings.TrimSpace(text.String())
}

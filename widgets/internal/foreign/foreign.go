// Package foreign shows values that were written for other notebooks or for none: those
// with gophernotes' methods, and the charts of two libraries, which it does not import.
package foreign

import (
	"encoding/base64"
	"fmt"
	"html"
	"maps"
	"strings"
)

// MIMEMap and Data are those of gophernotes. They are aliases, so that a library can
// return them without importing anything.
type (
	MIMEMap = map[string]any
	Data    = struct {
		Data      MIMEMap
		Metadata  MIMEMap
		Transient MIMEMap
	}
)

// A value with one of these methods is shown as what that returns.
type (
	HTMLer       interface{ HTML() string }
	Markdowner   interface{ Markdown() string }
	Latexer      interface{ Latex() string }
	SVGer        interface{ SVG() string }
	PNGer        interface{ PNG() []byte }
	JPEGer       interface{ JPEG() []byte }
	PDFer        interface{ PDF() []byte }
	JavaScripter interface{ JavaScript() string }
	JSONer       interface{ JSON() MIMEMap }
)

// Plain is the format that every client can show.
const Plain = "text/plain"

// DataOf returns the forms that v offers of itself. ok is false if it offers none.
func DataOf(v any) (d Data, ok bool) {
	if chart := chartOf(v); chart != nil { // go-echarts' have a JSON method, whose form would win.
		return Data{Data: chart}, true
	}
	d = Data{Data: MIMEMap{}, Metadata: MIMEMap{}}
	merge := func(other Data) {
		maps.Copy(d.Data, other.Data)
		maps.Copy(d.Metadata, other.Metadata)
	}
	switch v := v.(type) {
	case Data:
		merge(v)
	case interface{ Render() Data }:
		merge(v.Render())
	case interface{ SimpleRender() MIMEMap }:
		merge(Data{Data: v.SimpleRender()})
	}
	ask(v, d.Data, "text/html", HTMLer.HTML)
	ask(v, d.Data, "text/markdown", Markdowner.Markdown)
	ask(v, d.Data, "text/latex", Latexer.Latex)
	ask(v, d.Data, "image/svg+xml", SVGer.SVG)
	ask(v, d.Data, "image/png", PNGer.PNG)
	ask(v, d.Data, "image/jpeg", JPEGer.JPEG)
	ask(v, d.Data, "application/pdf", PDFer.PDF)
	ask(v, d.Data, "application/javascript", JavaScripter.JavaScript)
	ask(v, d.Data, "application/json", JSONer.JSON)
	return d, len(d.Data) > 0
}

func ask[Value, Form any](v any, forms MIMEMap, format string, method func(Value) Form) {
	if v, ok := v.(Value); ok {
		forms[format] = method(v)
	}
}

// Forms are Data that is ready to be displayed.
type Forms struct {
	// Bundle has the texts, and binary formats in base64.
	Bundle map[string]string
	// Structured and Metadata have yet to become JSON. They are the value's own memory.
	Structured, Metadata MIMEMap
}

// Prepare sorts the forms of d.
func Prepare(d Data) *Forms {
	f := &Forms{Bundle: map[string]string{}, Structured: MIMEMap{}, Metadata: d.Metadata}
	for format, content := range d.Data {
		isText := strings.HasPrefix(format, "text/") || strings.HasSuffix(format, "xml") || strings.HasSuffix(format, "json") || strings.HasSuffix(format, "script")
		switch content := content.(type) {
		case string:
			f.Bundle[format] = content
		case []byte:
			f.Bundle[format] = string(content)
			if !isText {
				f.Bundle[format] = base64.StdEncoding.EncodeToString(content)
			}
		default:
			f.Structured[format] = content
		}
	}
	return f
}

// Markup returns the form for a frame or a layout, which can hold HTML, or "".
func (f *Forms) Markup() string {
	if markup := f.Bundle["text/html"]; markup != "" {
		return markup
	}
	for _, format := range []string{"image/svg+xml", "image/png", "image/jpeg"} {
		if data := f.Bundle[format]; data != "" {
			if format == "image/svg+xml" {
				data = base64.StdEncoding.EncodeToString([]byte(data))
			}
			return fmt.Sprintf(`<img alt="Image" style="max-width:100%%" src="data:%s;base64,%s">`, format, html.EscapeString(data))
		}
	}
	return ""
}

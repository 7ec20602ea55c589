// Package display is what notebooks written for gophernotes know by that name, and as
// the function Display. Cells get it without an import. New code has package widgets.
package display

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"strings"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/foreign"
)

// The formats that have functions here.
const (
	MIMETypeHTML       = "text/html"
	MIMETypeJavaScript = "application/javascript"
	MIMETypeJPEG       = "image/jpeg"
	MIMETypeJSON       = "application/json"
	MIMETypeLatex      = "text/latex"
	MIMETypeMarkdown   = "text/markdown"
	MIMETypePDF        = "application/pdf"
	MIMETypePNG        = "image/png"
	MIMETypeSVG        = "image/svg+xml"
	MIMETypeText       = foreign.Plain
)

// Data is one thing to show, in any number of formats, which are the keys of a MIMEMap.
type (
	Data    = foreign.Data
	MIMEMap = foreign.MIMEMap
)

// A value with one of these methods is shown as what that returns.
type (
	Renderer       = interface{ Render() Data }
	SimpleRenderer = interface{ SimpleRender() MIMEMap }
	HTMLer         = foreign.HTMLer
	JavaScripter   = foreign.JavaScripter
	JPEGer         = foreign.JPEGer
	JSONer         = foreign.JSONer
	Latexer        = foreign.Latexer
	Markdowner     = foreign.Markdowner
	PDFer          = foreign.PDFer
	PNGer          = foreign.PNGer
	SVGer          = foreign.SVGer
)

// Display shows v below the cell. Its error is always nil.
func Display(v any) error {
	widgets.Show(v)
	return nil
}

// MIME is Data with these formats.
func MIME(data, metadata MIMEMap) Data { return Data{Data: data, Metadata: metadata} }

// MakeData3 is content in one format, and text for where that cannot be shown.
func MakeData3(format, text string, content any) Data {
	forms := MIMEMap{MIMETypeText: text}
	forms[format] = content
	return Data{Data: forms}
}

// MakeData is content in one format.
func MakeData(format string, content any) Data {
	if raw, ok := content.([]byte); ok {
		return MakeData3(format, fmt.Sprintf("[%s, %d bytes]", format, len(raw)), raw)
	}
	return MakeData3(format, fmt.Sprint(content), content)
}

// HTML is markup.
func HTML(markup string) Data { return MakeData(MIMETypeHTML, markup) }

// Markdown is formatted text.
func Markdown(text string) Data { return MakeData(MIMETypeMarkdown, text) }

// SVG is a drawing.
func SVG(markup string) Data { return MakeData(MIMETypeSVG, markup) }

// JavaScript is code for the browser to run.
func JavaScript(code string) Data { return MakeData(MIMETypeJavaScript, code) }

// JSON is a tree that can be unfolded.
func JSON(object MIMEMap) Data { return MakeData(MIMETypeJSON, object) }

// PNG is the content of such a file.
func PNG(file []byte) Data { return MakeData(MIMETypePNG, file) }

// JPEG is the content of such a file.
func JPEG(file []byte) Data { return MakeData(MIMETypeJPEG, file) }

// PDF is the content of such a file.
func PDF(file []byte) Data { return MakeData(MIMETypePDF, file) }

// Latex is a formula in a line.
func Latex(formula string) Data { return between("$", formula) }

// Math is a formula on a line of its own.
func Math(formula string) Data { return between("$$", formula) }

func between(dollars, formula string) Data {
	return MakeData3(MIMETypeLatex, formula, dollars+strings.Trim(formula, "$")+dollars)
}

// Image is a picture.
func Image(picture image.Image) Data {
	var file bytes.Buffer
	must(png.Encode(&file, picture))
	return PNG(file.Bytes())
}

// File is the content of a file. If format is "", the content decides.
func File(format, path string) Data {
	content, err := os.ReadFile(path)
	must(err)
	return Any(format, content)
}

// Auto is Any with the format left to the content.
func Auto(v any) Data { return Any("", v) }

// Any is a value that shows itself, an image, a string, bytes, or what a reader has.
func Any(format string, v any) Data {
	if d, ok := foreign.DataOf(v); ok {
		return d
	}
	var content bytes.Buffer
	var err error
	switch v := v.(type) {
	case image.Image:
		return Image(v)
	case string:
		return MakeData(cmp.Or(format, MIMETypeText), v)
	case []byte:
		content.Write(v)
	case io.Reader:
		_, err = content.ReadFrom(v)
	case io.WriterTo:
		_, err = v.WriteTo(&content)
	default:
		err = fmt.Errorf("display cannot show a %T: use widgets.Show", v)
	}
	must(err)
	return MakeData(cmp.Or(format, formatOf(content.Bytes())), content.Bytes())
}

func formatOf(content []byte) string {
	start := strings.ToLower(string(bytes.TrimSpace(content[:min(len(content), 512)])))
	for signature, format := range map[string]string{"\x89PNG": MIMETypePNG, "\xff\xd8\xff": MIMETypeJPEG, "GIF8": "image/gif", "%PDF": MIMETypePDF} {
		if bytes.HasPrefix(content, []byte(signature)) {
			return format
		}
	}
	switch {
	case !strings.HasPrefix(start, "<"):
		return MIMETypeText
	case strings.Contains(start, "<svg") && !strings.Contains(start, "<html"):
		return MIMETypeSVG
	}
	return MIMETypeHTML
}

// must panics, since these functions have no result for an error.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

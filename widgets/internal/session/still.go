package session

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html"
	"image"
	"image/png"
	"strconv"
	"strings"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// stillOf returns the bundle that shows p without any script.
func stillOf(p tree.Picture) map[string]string {
	bundle := map[string]string{"text/plain": p.Plain()}
	switch p.Format {
	case tree.Markdown:
		bundle["text/markdown"] = p.Text
	case tree.HTML:
		bundle["text/html"] = p.Text
	case tree.Table:
		bundle["text/html"] = p.Data
	case tree.Scene:
		bundle["image/svg+xml"] = p.Scene.Embedded().SVG()
	case tree.Pixels:
		bundle["image/png"] = base64PNG(p)
	}
	return bundle
}

// stillOfWidget returns the bundle that looks as a widget with these pictures does.
func (w *Widgets) stillOfWidget(widget *tree.Widget, pictures []tree.Picture) map[string]string {
	switch {
	case len(pictures) == 0: // an empty frame, or a control without a state
		return map[string]string{"text/html": "<div>" + lookAlike(widget, nil) + "</div>"}
	case allText(pictures):
		return map[string]string{}
	case len(pictures) > 1 || pictures[0].Format == tree.Nested:
		content, _ := w.stillOfLayout(tree.Column, pictures)
		return map[string]string{"text/html": content}
	case pictures[0].Format == tree.Scene:
		return map[string]string{"image/svg+xml": atLiveSize(pictures[0].Scene)}
	default:
		return stillOf(pictures[0])
	}
}

// stillOfLayout returns HTML for the pictures up to the layout's Close, and those after it.
// Where a viewer drops the styles, lines still break as they should.
func (w *Widgets) stillOfLayout(arrangement string, pictures []tree.Picture) (content string, rest []tree.Picture) {
	columns, _ := strconv.Atoi(arrangement) // 0 unless it is a grid
	var out strings.Builder
	out.WriteString(`<div style="` + styleOf(arrangement) + `">` + "\n")
	for count := 1; len(pictures) > 0; count++ {
		p := pictures[0]
		pictures = pictures[1:]
		if p.Format == tree.Close {
			break
		}
		var item string
		if p.Format == tree.Open {
			item, pictures = w.stillOfLayout(p.Data, pictures)
		} else {
			item = w.stillOfItem(p)
		}
		switch {
		case arrangement == tree.Column:
			item = "<div>" + item + "</div>"
		case columns > 0 && count%columns == 0:
			item += `<br style="display:none">`
		}
		out.WriteString(item + "\n")
	}
	return out.String() + "</div>", pictures
}

// stillOfItem returns one element.
func (w *Widgets) stillOfItem(p tree.Picture) string {
	switch p.Format {
	case tree.Markdown:
		return "<div>" + w.host.Markdown(p.Text) + "</div>"
	case tree.HTML:
		return "<div>" + p.Text + "</div>"
	case tree.Table:
		return p.Data
	case tree.Scene:
		return sceneImage(p.Scene)
	case tree.Pixels:
		return fmt.Sprintf(`<img alt="Image" width="%d" style="margin:0;max-width:100%%" src="data:image/png;base64,%s">`, p.Width, base64PNG(p))
	case tree.Nested:
		return lookAlike(p.Widget, p.State)
	default:
		return `<pre style="margin:0;white-space:pre-wrap">` + html.EscapeString(p.Text) + "</pre>"
	}
}

func styleOf(arrangement string) string {
	switch arrangement {
	case tree.Row:
		return "display:flex;flex-wrap:wrap;align-items:center;gap:6px 12px"
	case tree.Column:
		return "display:grid;gap:6px;grid-template-columns:minmax(0,1fr);max-width:100%"
	default:
		return "display:grid;align-items:center;gap:6px 12px;width:fit-content;grid-template-columns:repeat(" + arrangement + ",minmax(0,1fr))"
	}
}

func base64PNG(p tree.Picture) string {
	pixels := &image.NRGBA{Pix: []byte(p.Data), Stride: 4 * p.Width, Rect: image.Rect(0, 0, p.Width, p.Height)}
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&out, pixels) // only an empty image or a failing writer is refused
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

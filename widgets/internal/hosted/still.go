package hosted

import (
	"bytes"
	"encoding/base64"
	"html"
	"image"
	"image/png"
	"strings"

	"github.com/gamebook/gamebook/widgets/internal/live"
)

// stillOf returns the bundle that shows p without any script.
func stillOf(p live.Picture) map[string]string {
	bundle := map[string]string{"text/plain": p.Plain()}
	switch p.Format {
	case live.Markdown:
		bundle["text/markdown"] = p.Text
	case live.HTML:
		bundle["text/html"] = p.Text
	case live.Table:
		bundle["text/html"] = p.Data
	case live.SVG:
		bundle["image/svg+xml"] = p.Data
	case live.Pixels:
		bundle["image/png"] = base64PNG(p)
	}
	return bundle
}

// stillOfMany returns HTML, since a bundle holds only one value of each type.
func (w *Widgets) stillOfMany(pictures []live.Picture) string {
	var out strings.Builder
	for _, p := range pictures {
		text := html.EscapeString(p.Plain())
		switch p.Format {
		case live.Markdown:
			out.WriteString(w.host.Markdown(p.Text))
		case live.HTML:
			out.WriteString("<div>" + p.Text + "</div>")
		case live.Table:
			out.WriteString(p.Data)
		case live.SVG:
			data := base64.StdEncoding.EncodeToString([]byte(p.Data))
			out.WriteString(`<div><img alt="` + text + `" src="data:image/svg+xml;base64,` + data + `"></div>`)
		case live.Pixels:
			out.WriteString(`<div><img alt="` + text + `" src="data:image/png;base64,` + base64PNG(p) + `"></div>`)
		case live.Open:
			out.WriteString(`<div style="` + styleOf(p.Data) + `">`)
		case live.Close:
			out.WriteString("</div>")
		default:
			out.WriteString("<pre>" + text + "</pre>")
		}
	}
	return out.String()
}

func styleOf(arrangement string) string {
	switch arrangement {
	case live.Row:
		return "display:flex;flex-wrap:wrap;align-items:center;gap:8px"
	case live.Column:
		return "display:block"
	default:
		return "display:grid;gap:8px;grid-template-columns:repeat(" + arrangement + ",1fr)"
	}
}

func base64PNG(p live.Picture) string {
	pixels := &image.NRGBA{Pix: []byte(p.Data), Stride: 4 * p.Width, Rect: image.Rect(0, 0, p.Width, p.Height)}
	var out bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	_ = encoder.Encode(&out, pixels) // only an empty image or a failing writer is refused
	return base64.StdEncoding.EncodeToString(out.Bytes())
}

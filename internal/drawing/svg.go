package drawing

import (
	"fmt"
	"strings"
	"sync"

	svg "github.com/ajstarks/svgo/float"
)

// standaloneStyle applies only where the picture is a document of its own, as
// in an img element, which inherits no colour. It sets the background too, so
// the picture is readable even if the page's theme is not the system's.
const standaloneStyle = `<style>svg:root{color:#1f2328;background:#f4f5f7}` +
	`@media(prefers-color-scheme:dark){svg:root{color:#e6e8eb;background:#1d1f23}}</style>` + "\n"

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// SVG returns l as a document, which defines what it looks like.
func (l *List) SVG() string {
	pieces := make([][]string, len(l.Forms))
	for i, form := range l.Forms {
		pieces[i] = strings.Split(form.Markup, string(rune(Slot)))
	}
	buffer := buffers.Get().(*[]byte)
	defer buffers.Put(buffer)
	body, numbers := (*buffer)[:0], l.Numbers
	for _, index := range l.Shapes {
		body = append(body, pieces[index][0]...)
		for i, piece := range pieces[index][1:] {
			body = append(numbers[i].Append(body), piece...)
		}
		numbers = numbers[len(pieces[index])-1:]
	}
	*buffer = body
	return Document(l.W, l.H, body)
}

// Document returns an SVG document of that size around the body.
func Document(w, h float64, body []byte) string {
	var out strings.Builder
	out.Grow(len(body) + 1024)
	document := svg.New(&out)
	viewBox := fmt.Sprintf(`viewBox="0 0 %s %s"`, NumberOf(w).Append(nil), NumberOf(h).Append(nil))
	document.Start(w, h, viewBox, `fill="currentColor" font-family="system-ui,sans-serif"`)
	out.WriteString(standaloneStyle)
	out.Write(body)
	document.End()
	return out.String()
}

// Fill returns markup with the numbers in its slots.
func Fill(markup string, numbers []Number) string {
	var out []byte
	for _, n := range numbers {
		before, after, _ := strings.Cut(markup, string(rune(Slot)))
		out, markup = n.Append(append(out, before...)), after
	}
	return string(out) + markup
}

// Package markdown converts the Markdown that games show. Cells do not link it.
package markdown

import (
	"github.com/gamebook/gamebook/internal/picture"
)

// maxConvertedBytes is how much HTML a Converter remembers.
const maxConvertedBytes = 16 << 20

// A Converter turns the Markdown in pictures into HTML, once for each text.
type Converter struct {
	known map[string]string
	bytes int
}

// Convert changes p in place.
func (c *Converter) Convert(p picture.Picture) {
	for _, view := range p.Views {
		for i, part := range view.Parts {
			if part.Kind == picture.Markdown {
				view.Parts[i].Kind, view.Parts[i].Data = picture.HTML, c.html(part.Data)
			}
		}
	}
}

func (c *Converter) html(source string) string {
	converted, isKnown := c.known[source]
	if !isKnown {
		if c.known == nil || c.bytes > maxConvertedBytes {
			*c = Converter{known: map[string]string{}}
		}
		converted = ToHTML(source)
		c.known[source], c.bytes = converted, c.bytes+len(source)+len(converted)
	}
	return converted
}

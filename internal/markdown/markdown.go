// Package markdown converts the Markdown that games show. Cells do not link it.
package markdown

import (
	"html"
	"reflect"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/gamebook/gamebook/internal/picture"
)

// markdown has no parser for raw HTML, which therefore stays text.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(extension.GFM),
)

func without(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
	var kept []util.PrioritizedValue
	for _, p := range parsers {
		if reflect.TypeOf(p.Value) != reflect.TypeOf(unwanted) {
			kept = append(kept, p)
		}
	}
	return kept
}

// ToHTML converts what a cell shows as Markdown.
func ToHTML(source string) string {
	var out strings.Builder
	if err := markdown.Convert([]byte(source), &out); err != nil {
		return "<pre>" + html.EscapeString(source) + "</pre>"
	}
	return out.String()
}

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

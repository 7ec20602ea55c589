package tabs

import (
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/picture"
)

// Each change sends a cell's whole output, so only the end of a long one is kept.
const (
	maxPieces    = 200
	maxTextBytes = 32 << 10
)

// An Output is what one run of a cell has shown. The zero Output is empty.
type Output struct{ pieces []piece }

type piece struct {
	Item
	display string // its id, if it is one
}

// Still returns an item that stands still.
func Still(role, kind, data string) Item {
	return Item{Role: role, Part: picture.Part{Kind: kind, Data: data}}
}

// ItemOf returns the item for a widget or, if that is empty, for the richest form in a bundle.
func ItemOf(widget string, bundle map[string]string, markdownToHTML func(string) string) Item {
	if widget != "" {
		return Item{Role: "display", Widget: widget}
	}
	for _, form := range [][2]string{{"text/html", picture.HTML}, {"image/svg+xml", picture.SVG}, {"image/png", picture.PNG}} {
		if data, ok := bundle[form[0]]; ok {
			return Still("display", form[1], data)
		}
	}
	if source, ok := bundle["text/markdown"]; ok {
		return Still("display", picture.HTML, markdownToHTML(source))
	}
	return Still("display", picture.Text, bundle["text/plain"])
}

// Add appends an item, which Update can find by display. It drops the oldest that is no widget, if there are too many.
func (o *Output) Add(display string, item Item) {
	o.pieces = append(o.pieces, piece{item, display})
	if len(o.pieces) > maxPieces {
		i := max(0, slices.IndexFunc(o.pieces, func(p piece) bool { return p.Widget == "" }))
		o.pieces = slices.Delete(o.pieces, i, i+1)
	}
}

// Update replaces an item, if it is there.
func (o *Output) Update(display string, item Item) {
	if i := slices.IndexFunc(o.pieces, func(p piece) bool { return p.display == display }); i >= 0 {
		o.pieces[i].Item = item
	}
}

// Print appends text, with the role "stdout" or "stderr".
func (o *Output) Print(role, text string) {
	if len(o.pieces) == 0 || o.pieces[len(o.pieces)-1].Role != role {
		o.Add("", Still(role, picture.Text, ""))
	}
	printed := &o.pieces[len(o.pieces)-1].Part.Data
	*printed += text
	if len(*printed) > maxTextBytes {
		*printed = "…" + strings.ToValidUTF8((*printed)[len(*printed)-maxTextBytes:], "")
	}
}

// Then returns o followed by next.
func (o Output) Then(next Output) Output { return Output{slices.Concat(o.pieces, next.pieces)} }

// Items returns a copy of the items.
func (o Output) Items() (items []Item) {
	for _, p := range o.pieces {
		if p.Part.Kind == picture.Text {
			p.Part.Data = strings.TrimSuffix(p.Part.Data, "\n")
		}
		items = append(items, p.Item)
	}
	return items
}

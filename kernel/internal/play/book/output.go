package book

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// Each change sends a cell's whole output, so only the end of a long one is kept.
const (
	maxPieces    = 200
	maxTextBytes = 32 << 10
)

// output is the engine.Output of one run of a cell. Its fields are guarded by the
// view's mu.
type output struct {
	view *view
	cell string
	// earlier is what the last run showed. It stays until this run displays
	// something or ends, and for good if this one does not compile.
	earlier []piece
	pieces  []piece
	failure *engine.Error
	hasRun  bool // and has not left all as it was
}

type piece struct {
	tabs.Item
	display string // its id, if it is one
}

func (o *output) items() []tabs.Item {
	if o == nil {
		return nil
	}
	var items []tabs.Item
	if o.failure != nil && !o.hasRun { // next to the code, above the game that goes on
		items = append(items, o.errorItem())
	}
	for _, p := range slices.Concat(o.earlier, o.pieces) {
		if p.Part.Kind == "text" {
			p.Part.Data = strings.TrimSuffix(p.Part.Data, "\n")
		}
		if p.Role == "notice" {
			p.Part.Data = o.view.inFile(p.Part.Data)
		}
		items = append(items, p.Item)
	}
	if o.failure != nil && o.hasRun {
		items = append(items, o.errorItem())
	}
	return items
}

func (o *output) errorItem() tabs.Item { return item("error", "text", o.view.report(o.failure)) }

// add drops the oldest piece that is no widget, if there are too many.
func (o *output) add(p piece) {
	if o.pieces = append(o.pieces, p); len(o.pieces) > maxPieces {
		i := max(0, slices.IndexFunc(o.pieces, func(p piece) bool { return p.Widget == "" }))
		o.pieces = slices.Delete(o.pieces, i, i+1)
	}
}

func (o *output) Print(isStderr bool, text string) {
	role := "stdout"
	if isStderr {
		role = "stderr"
	}
	o.view.change(func() {
		if len(o.pieces) == 0 || o.pieces[len(o.pieces)-1].Role != role {
			o.add(piece{Item: item(role, "text", "")})
		}
		printed := &o.pieces[len(o.pieces)-1].Part.Data
		if *printed += text; len(*printed) > maxTextBytes {
			*printed = "…" + strings.ToValidUTF8((*printed)[len(*printed)-maxTextBytes:], "")
		}
	})
}

func (o *output) Display(d engine.Display) {
	p := piece{itemOf(d), d.ID}
	o.view.change(func() {
		if !d.Update {
			o.earlier = nil
			o.add(p)
			return
		}
		for _, pieces := range [][]piece{o.earlier, o.pieces} {
			if i := slices.IndexFunc(pieces, func(p piece) bool { return p.display == d.ID }); i >= 0 {
				pieces[i] = p
			}
		}
	})
}

func itemOf(d engine.Display) tabs.Item {
	if d.Widget != "" {
		return tabs.Item{Role: "display", Widget: d.Widget}
	}
	for _, form := range []struct{ mime, kind string }{{"text/html", "html"}, {"image/svg+xml", "svg"}, {"image/png", "png"}} {
		if data, ok := d.Bundle[form.mime]; ok {
			return item("display", form.kind, data)
		}
	}
	if source, ok := d.Bundle["text/markdown"]; ok {
		return item("display", "html", engine.MarkdownToHTML(source))
	}
	return item("display", "text", d.Bundle["text/plain"])
}

var (
	// toldAsTrouble are notices of what the page shows only while it lasts.
	toldAsTrouble = regexp.MustCompile(`stuck in a message|on one message\. If it is stuck`)
	// ofTheWayHere are notices that depend on what has run before a save. The draft has those that hold for the file.
	ofTheWayHere = regexp.MustCompile(`^Set aside until|^Compiles again|changes a copy of|is paused after|keeps working with the old|now sees this cell's value`)
)

func (o *output) Notice(text string) {
	if !toldAsTrouble.MatchString(text) && (!o.view.watching || !ofTheWayHere.MatchString(text)) {
		o.addNotices([]string{text})
	}
}

func (o *output) addNotices(texts []string) {
	o.view.change(func() {
		for _, text := range texts {
			o.add(piece{Item: item("notice", "text", text)})
		}
	})
}

func (o *output) Progress(text string) { o.view.change(func() { o.view.progress = text }) }

// end takes the cell's error, or nil.
func (o *output) end(failure *engine.Error, hasRun bool) {
	o.view.change(func() {
		o.failure, o.hasRun = failure, hasRun
		if hasRun {
			o.earlier = nil
		}
	})
}

package book

import (
	"regexp"

	"github.com/gamebook/gamebook/internal/markdown"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// output is the engine.Output of one run of a cell. Its fields are guarded by the
// view's mu.
type output struct {
	view *view
	cell string
	// earlier is what the last run showed. It stays until this run displays
	// something or ends, and for good if this one does not compile.
	earlier tabs.Output
	pieces  tabs.Output
	failure *engine.Error
	hasRun  bool // and has not left all as it was
}

func (o *output) items() []tabs.Item {
	if o == nil {
		return nil
	}
	var items []tabs.Item
	if o.failure != nil && !o.hasRun { // next to the code, above the game that goes on
		items = append(items, o.errorItem())
	}
	for _, item := range o.earlier.Then(o.pieces).Items() {
		if item.Role == "notice" {
			item.Part.Data = o.view.inFile(item.Part.Data)
		}
		items = append(items, item)
	}
	if o.failure != nil && o.hasRun {
		items = append(items, o.errorItem())
	}
	return items
}

func (o *output) errorItem() tabs.Item { return item("error", "text", o.view.report(o.failure)) }

func (o *output) Print(isStderr bool, text string) {
	role := "stdout"
	if isStderr {
		role = "stderr"
	}
	o.view.change(func() { o.pieces.Print(role, text) })
}

func (o *output) Display(d engine.Display) {
	shown := tabs.ItemOf(d.Widget, d.Bundle, markdown.ToHTML)
	o.view.change(func() {
		if d.Update {
			o.earlier.Update(d.ID, shown)
			o.pieces.Update(d.ID, shown)
			return
		}
		o.earlier = tabs.Output{}
		o.pieces.Add(d.ID, shown)
	})
}

var (
	// toldAsTrouble are notices of what the page shows only while it lasts.
	toldAsTrouble = regexp.MustCompile(`stuck in a message|is still in a message|on one message\. If it is stuck`)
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
			o.pieces.Add("", item("notice", "text", text))
		}
	})
}

func (o *output) Progress(text string) { o.view.change(func() { o.view.progress = text }) }

// end takes the cell's error, or nil.
func (o *output) end(failure *engine.Error, hasRun bool) {
	o.view.change(func() {
		o.failure, o.hasRun = failure, hasRun
		if hasRun {
			o.earlier = tabs.Output{}
		}
	})
}

package jupyter

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// maxListed is how many stale cells the cell that made them so names.
const maxListed = 6

// markStale shows in each cell whether it is stale, and tells the cell that ran last which have become so.
func (s *server) markStale(last *output) {
	marks := s.engine.Stale()
	var fresh []string
	byCount := func(a, b *output) int { return cmp.Compare(a.count, b.count) }
	var concerned []*output
	maps.Copy(s.marks, marks) // The cells that were stale, or are.
	for id := range s.marks {
		if out := s.outputs[id]; out != nil && out.mark != marks[id] {
			concerned = append(concerned, out)
		}
	}
	s.marks = marks
	slices.SortFunc(concerned, byCount)
	for _, out := range concerned {
		mark := marks[out.cellID]
		if mark.Reason != "" && out.mark.Reason == "" && out != last {
			fresh = append(fresh, mark.File)
		}
		out.setMark(mark)
	}
	if len(fresh) > maxListed {
		fresh = append(fresh[:maxListed], fmt.Sprintf("and %d more", len(fresh)-maxListed))
	}
	if len(fresh) > 0 {
		last.Notice("Marked stale, as what they used has changed: " + strings.Join(fresh, ", ") + ".")
	}
}

// setMark shows a mark, or with the zero value takes it away.
func (o *output) setMark(mark engine.Mark) {
	if mark == o.mark {
		return
	}
	data := object{"text/plain": ""}
	if mark.Reason != "" {
		text := mark.Reason + " " + mark.Advice
		data = object{
			"text/plain": "Stale. " + text,
			"text/html": `<div class="gamebook-stale" style="border-left: 3px solid #e8a000; padding: 2px 8px; font-size: 90%">` +
				"<b>Stale.</b> " + html.EscapeString(text) + "</div>",
		}
	}
	o.identified("stale", o.wasMarked, data)
	o.mark, o.wasMarked = mark, true
}

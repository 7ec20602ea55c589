package codegen

import (
	"go/token"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A Timing measures what a cell does from Line on.
type Timing struct {
	Line int
	// OneLine leaves out the statements that start below Line.
	OneLine bool
	// Repeats runs them many times.
	Repeats bool
}

// timingOf returns the one that covers an action, or nil. One that has no statement
// of its own, as at the end of a cell or inside main, covers the whole cell.
func (w *entryWriter) timingOf(a notebook.Action, all []notebook.Action) *Timing {
	for i, t := range slices.Backward(w.Timings) {
		covers := func(a notebook.Action) bool {
			if a.Call != nil {
				return !t.OneLine && a.Call.Position().Line >= t.Line
			}
			line := w.source.Position(a.Statement.Pos()).Line
			return line == t.Line || line > t.Line && !t.OneLine
		}
		if covers(a) || !slices.ContainsFunc(all, covers) {
			return &w.Timings[i]
		}
	}
	return nil
}

func (w *entryWriter) isRepeating() bool { return w.timing != nil && w.timing.Repeats }

// switchTiming ends the current one, if any, and begins next unless it is nil.
func (w *entryWriter) switchTiming(next *Timing) {
	if next == w.timing {
		return
	}
	last := w.timing
	w.timing = nil
	switch {
	case last == nil:
	case last.Repeats:
		w.line(token.NoPos, "})")
		if len(w.repeated) > 0 {
			w.assign(w.repeated, "")
		}
		w.repeated = nil
	default:
		w.line(token.NoPos, w.reportTime+"()")
	}
	switch {
	case next == nil:
	case next.Repeats:
		w.release()
		w.line(token.NoPos, host+"Repeat(func() {")
	default:
		w.reportTime = w.temp("reportTime")
		w.line(token.NoPos, w.reportTime+" := "+host+"Time()")
	}
	w.timing = next
}

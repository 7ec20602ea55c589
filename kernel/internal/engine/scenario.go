package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/tools/txtar"
)

// A scenario is a txtar file of cells, each followed by what it must show:
//
//	-- cell [ID] --       runs the code
//	-- interrupt [ID] --  likewise, and interrupts it once it has printed "ready"
//	-- delete ID --       tells the next cell that this one is gone
//	-- stale --           the marks of the stale cells, as in "ID: reason", by id
//	-- want --            the transcript since the cell before began; left out if empty
//
// In a transcript, standard output stands as it is, and anything else starts
// with its kind, as in "[result] 3". What goes to an earlier cell starts with
// "[in ID] ". In want, "..." matches the rest of a line or any part of it.
// A cell with the comment "// held up" may get the notice of a slow message, or not.

// patience is how long a scenario waits for what a goroutine is to print.
const patience = 30 * time.Second

// runScenario returns an error for each cell that shows something else.
func (e *Engine) runScenario(ctx context.Context, text []byte) error {
	steps, count := txtar.Parse(text).Files, 0
	record := &transcript{changed: make(chan struct{}, 1)}
	var deleted []string
	var faults []error
	for i, step := range steps {
		verb, id, _ := strings.Cut(step.Name, " ")
		switch verb {
		case "want":
			continue
		case "delete":
			deleted = append(deleted, id)
			continue
		case "stale":
			if got := e.staleTranscript(); got != string(step.Data) {
				faults = append(faults, fmt.Errorf("stale after cell[%d]:\n-- got --\n%s-- want --\n%s", count, got, step.Data))
			}
			continue
		case "cell", "interrupt":
		default:
			return fmt.Errorf("unknown step %q", step.Name)
		}
		want := ""
		if i+1 < len(steps) && steps[i+1].Name == "want" {
			want = string(steps[i+1].Data)
		}
		count++
		got, ok := record.run(ctx, e, Cell{Code: string(step.Data), ID: id, Count: count, Deleted: deleted}, verb == "interrupt", want)
		deleted = nil
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !ok {
			faults = append(faults, fmt.Errorf("cell[%d]:\n%s-- got --\n%s-- want --\n%s", count, step.Data, got, want))
		}
	}
	return errors.Join(faults...)
}

func (e *Engine) staleTranscript() (text string) {
	marks := e.Stale()
	for _, id := range slices.Sorted(maps.Keys(marks)) {
		text += fmt.Sprintf("%s: %s %s\n", id, marks[id].Reason, marks[id].Advice)
	}
	return text
}

type transcript struct {
	changed chan struct{}

	mu      sync.Mutex
	text    string
	current int // the count of the cell that is running
	onReady func()
}

func (t *transcript) run(ctx context.Context, e *Engine, c Cell, interrupt bool, want string) (got string, ok bool) {
	cellCtx, cancel := context.WithCancel(ctx)
	defer cancel()
	t.mu.Lock()
	t.current, t.onReady = c.Count, func() {}
	if interrupt {
		t.onReady = cancel
	}
	t.mu.Unlock()
	out := transcribed{t, c}
	if err, failed := errors.AsType[*Error](e.Execute(cellCtx, c, out)); failed {
		out.add("[error] ", strings.Join(err.Lines(), "\n")+"\n")
	}

	pattern := regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`, ".*") + "$")
	waiting, stop := context.WithTimeout(ctx, patience)
	defer stop()
	for timedOut := false; ; {
		t.mu.Lock()
		got = t.text
		enough := timedOut || strings.Count(got, "\n") >= strings.Count(want, "\n")
		if enough {
			t.text = ""
		}
		t.mu.Unlock()
		if enough {
			return got, pattern.MatchString(got)
		}
		select {
		case <-t.changed:
		case <-waiting.Done():
			timedOut = true
		}
	}
}

// transcribed is the Output of one cell of a scenario.
type transcribed struct {
	*transcript
	cell Cell
}

func (o transcribed) add(kind, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	// A message that a scenario holds up takes as long as the machine needs for the cells meanwhile.
	if strings.Contains(o.cell.Code, "// held up") && strings.Contains(text, "on one message") {
		return
	}
	if o.cell.Count != o.current {
		kind = fmt.Sprintf("[in %s] %s", o.cell.ID, kind)
	}
	for line := range strings.Lines(text) {
		if o.text == "" || strings.HasSuffix(o.text, "\n") {
			o.text += kind
		}
		o.text += line
	}
	if strings.Contains(o.text, "ready\n") {
		o.onReady()
	}
	select {
	case o.changed <- struct{}{}:
	default:
	}
}

func (o transcribed) Print(isStderr bool, text string) {
	o.add(map[bool]string{true: "[stderr] "}[isStderr], text)
}

func (o transcribed) Display(d Display) {
	kind := map[bool]string{true: "result", false: "display"}[d.Result]
	if d.Widget != "" {
		kind = "widget"
	}
	for _, format := range slices.Sorted(maps.Keys(d.Bundle)) {
		if format != "text/plain" {
			kind += " " + format
		}
	}
	if !d.Update {
		o.add("["+kind+"] ", d.Bundle["text/plain"]+"\n")
	}
}

func (o transcribed) Notice(text string) { o.add("[notice] ", text+"\n") }

func (transcribed) Progress(string) {}

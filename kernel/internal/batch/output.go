package batch

import (
	"fmt"
	"io"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

const (
	// progressPace is the least time between two lines of progress.
	progressPace = 2 * time.Second
	// maxKept is how many bytes of one cell's output are saved. All of it is printed.
	maxKept = 64 << 20

	widgetViewMIME = "application/vnd.jupyter.widget-view+json"
)

// A terminal is where all cells print.
type terminal struct {
	stdout, stderr io.Writer

	mu         sync.Mutex // also guards every output
	err        error      // of the first write to stdout that failed
	progressAt time.Time
}

func (t *terminal) print(text string) {
	if _, err := io.WriteString(t.stdout, text); err != nil && t.err == nil {
		t.err = fmt.Errorf("cannot print the notebook's output: %w", err)
	}
}

// output is the engine.Output of one cell.
type output struct {
	*terminal
	cell  *nbfile.Cell
	keeps bool

	items []*item
	size  int
	byID  map[string]*item
}

// An item is a finished output, or else text that may still grow.
type item struct {
	nbfile.Output
	isStderr bool
	text     strings.Builder
}

func (o *output) Print(isStderr bool, text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if isStderr {
		fmt.Fprint(o.stderr, text)
	} else {
		o.print(text)
	}
	if !o.admit(len(text)) {
		return
	}
	if last := len(o.items) - 1; last < 0 || o.items[last].Output != nil || o.items[last].isStderr != isStderr {
		o.items = append(o.items, &item{isStderr: isStderr})
	}
	o.items[len(o.items)-1].text.WriteString(text)
}

// Display prints a display once, as it first is. It is saved as it last is.
func (o *output) Display(d engine.Display) {
	o.mu.Lock()
	defer o.mu.Unlock()
	shown := nbfile.Display{Bundle: bundleOf(d), Metadata: d.Metadata, Result: d.Result}
	if d.Update {
		if earlier := o.byID[d.ID]; earlier != nil {
			earlier.Output = shown
		}
		return
	}
	if text := d.Bundle["text/plain"]; text != "" {
		o.print(text + "\n")
	}
	size := 0
	for _, text := range d.Bundle {
		size += len(text)
	}
	if o.admit(size) {
		if o.byID == nil {
			o.byID = map[string]*item{}
		}
		o.byID[d.ID] = &item{Output: shown}
		o.items = append(o.items, o.byID[d.ID])
	}
}

// bundleOf names a widget's model as Jupyter does. A kernel that opens the file then
// shows the still as one, and not as a picture whose buttons do nothing.
func bundleOf(d engine.Display) map[string]string {
	if d.Widget == "" {
		return d.Bundle
	}
	bundle := maps.Clone(d.Bundle)
	bundle[widgetViewMIME] = fmt.Sprintf(`{"model_id":"gamebook-saved-%s","version_major":2,"version_minor":1}`, d.ID)
	return bundle
}

func (o *output) Notice(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fmt.Fprintln(o.stderr, text)
	if o.admit(len(text)) {
		o.note(text)
	}
}

func (o *output) note(text string) {
	o.items = append(o.items, &item{Output: nbfile.Display{Bundle: map[string]string{"text/plain": text}}})
}

func (o *output) Progress(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if text != "" && time.Since(o.progressAt) >= progressPace {
		fmt.Fprintln(o.stderr, text)
		o.progressAt = time.Now()
	}
}

func (o *output) fail(err *engine.Error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fmt.Fprintln(o.stderr, strings.Join(err.Lines(), "\n"))
	o.items = append(o.items, &item{Output: nbfile.Failure{Name: err.Name, Message: err.Message, Traceback: err.Lines()}})
}

// admit reports whether size more bytes are to be saved.
func (o *output) admit(size int) bool {
	if !o.keeps || o.size > maxKept {
		return false
	}
	if o.size += size; o.size > maxKept {
		text := fmt.Sprintf("This cell's output has passed %d MiB, which is the limit. The rest is not saved.", maxKept>>20)
		fmt.Fprintln(o.stderr, text)
		o.note(text)
	}
	return o.size <= maxKept
}

func (o *output) saved() []nbfile.Output {
	o.mu.Lock()
	defer o.mu.Unlock()
	outputs := make([]nbfile.Output, len(o.items))
	for i, item := range o.items {
		outputs[i] = item.Output
		if item.Output == nil {
			outputs[i] = nbfile.Stream{IsStderr: item.isStderr, Text: item.text.String()}
		}
	}
	return outputs
}

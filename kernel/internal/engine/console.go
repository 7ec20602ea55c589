package engine

import (
	"bytes"
	"fmt"
	"slices"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	// batchTime is how long printed text waits for more. Jupyter's server drops
	// messages beyond 1,000 a second.
	batchTime = 40 * time.Millisecond
	// maxPieces is how often a batch may switch between streams or cells and
	// still keep their order exactly.
	maxPieces = 16

	// Where tabs show the output, one run of a cell gets no more than this.
	maxPrinted   = 1 << 20
	maxLines     = 20_000
	maxDisplays  = 1000
	maxDisplayed = 64 << 20
)

// A console passes what cells show to their Outputs, in order and in batches.
type console struct {
	limited bool

	mu          sync.Mutex
	cells       map[string]*cellOutput
	current     *cellOutput // of the cell that is running, or ran last
	isRunning   bool        // in the host
	inProgress  bool
	unseenDeath bool
	batch       []*piece
	timer       *time.Timer
}

type cellOutput struct {
	Output
	printed, lines, displays, displayed int
	capture                             *capture // or nil
	isCut                               bool
	seen                                map[string]bool
}

type piece struct {
	to       *cellOutput
	isStderr bool
	text     []byte
}

func newConsole(limited bool) *console {
	return &console{limited: limited, cells: map[string]*cellOutput{}}
}

func (c *console) begin(id string, deleted []string, out Output) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send(true)
	for _, id := range deleted {
		delete(c.cells, id)
	}
	c.current = &cellOutput{Output: out, seen: map[string]bool{}}
	c.cells[id] = c.current
}

func (c *console) running() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isRunning = true
}

func (c *console) end() {
	c.progress("")
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isRunning = false
	c.send(true)
}

func (c *console) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.send(true)
}

// output returns nil for a deleted cell. An empty id means the current one.
func (c *console) output(id string) *cellOutput {
	if id == "" {
		return c.current
	}
	return c.cells[id]
}

func (c *console) has(id string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.output(id) != nil
}

func (c *console) print(id string, isStderr bool, text []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	to := c.output(id)
	if to != nil && to.capture != nil {
		to.capture.write(string(text))
	}
	if to == nil || len(text) == 0 || to.isCut {
		return
	}
	if fits := to.take(text); c.limited && fits < len(text) {
		to.isCut = true
		c.add(to, isStderr, text[:fits])
		c.send(true)
		to.Notice(fmt.Sprintf("This cell has printed %d lines or %d MiB, which is the limit. The rest is left out.", maxLines, maxPrinted>>20))
		return
	}
	c.add(to, isStderr, text)
	if c.timer == nil {
		c.timer = time.AfterFunc(batchTime, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.send(false)
		})
	}
}

// take counts text against the limits, and returns how much of it fits.
func (o *cellOutput) take(text []byte) (fits int) {
	for line := range bytes.Lines(text[:min(len(text), maxPrinted-o.printed)]) {
		if o.lines == maxLines {
			break
		}
		fits, o.lines = fits+len(line), o.lines+bytes.Count(line[len(line)-1:], []byte("\n"))
	}
	o.printed += fits
	return fits
}

func (c *console) add(to *cellOutput, isStderr bool, text []byte) {
	for i, p := range slices.Backward(c.batch) {
		if p.to == to && p.isStderr == isStderr && (i == len(c.batch)-1 || len(c.batch) >= maxPieces) {
			p.text = append(p.text, text...)
			return
		}
	}
	c.batch = append(c.batch, &piece{to, isStderr, slices.Clone(text)})
}

// send passes the batch on. Unless all is set, it keeps back a character that
// has come only in part.
func (c *console) send(all bool) {
	if c.timer != nil {
		c.timer.Stop()
	}
	batch := c.batch
	c.batch, c.timer = nil, nil
	for _, p := range batch {
		whole := len(p.text)
		if !all {
			whole = wholeCharacters(p.text)
		}
		if whole > 0 {
			p.to.Print(p.isStderr, string(p.text[:whole]))
		}
		p.text = p.text[whole:]
		if len(p.text) > 0 {
			c.batch = append(c.batch, p)
		}
	}
}

func wholeCharacters(text []byte) int {
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}

func (c *console) display(id string, d Display) {
	d.takeMetadata()
	c.mu.Lock()
	defer c.mu.Unlock()
	if to := c.output(id); to != nil {
		to.capture.display(d)
		size := 0
		for _, text := range d.Bundle {
			size += len(text)
		}
		if d.Update || c.admit(to, size) {
			c.send(true)
			to.Display(d)
		}
	}
}

// admit counts one more display or notice against a cell's limits.
func (c *console) admit(to *cellOutput, size int) bool {
	fits := func() bool { return !c.limited || to.displays <= maxDisplays && to.displayed <= maxDisplayed }
	if !fits() {
		return false
	}
	to.displays, to.displayed = to.displays+1, to.displayed+size
	if !fits() {
		c.send(true)
		to.Notice(fmt.Sprintf("This cell is at its limit of %d displays or %d MiB of them. The rest are left out; a widgets.Frame can show one picture after another.",
			maxDisplays, maxDisplayed>>20))
	}
	return fits()
}

func (c *console) notice(text string) { c.noticeTo("", text) }

func (c *console) noticeTo(id, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if to := c.output(id); to != nil && c.admit(to, len(text)) {
		c.send(true)
		to.Notice(text)
	}
}

func (c *console) progress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if text != "" || c.inProgress {
		c.inProgress = text != ""
		c.current.Progress(text)
	}
}

// takeUnseenDeath reports, once, that a host ended while no cell was running.
func (c *console) takeUnseenDeath() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	unseen := c.unseenDeath
	c.unseenDeath = false
	return unseen
}

// isFirst reports whether the current run of a cell has not met key before.
func (c *console) isFirst(key string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	seen := c.current.seen[key]
	if len(c.current.seen) <= maxDisplays || !c.limited {
		c.current.seen[key] = true
	}
	return !seen
}

package hosted

import (
	"time"
	"weak"

	"github.com/gamebook/gamebook/widgets/internal/live"
)

// The pump rests after each round for the longest of these. One frame thus gets
// up to 200 pictures a second and all together 500, half of what a Jupyter
// server passes on.
const (
	restPerRound   = 5 * time.Millisecond
	restPerMessage = 2 * time.Millisecond
	restPerByte    = time.Second / (8 << 20)
)

// maxDirtyForGone keeps greetings for unknown widgets from piling up.
const maxDirtyForGone = 256

// A channel carries one widget's pictures to its views.
type channel struct {
	id     string
	widget weak.Pointer[live.Widget]

	// Guarded by mu.
	dirty   bool
	greeted bool                    // a new view needs the picture even if it is unchanged
	blank   []weak.Pointer[display] // still forms that wait for a first picture

	// Guarded by sending.
	sent      *update
	converted map[live.Picture]part
}

func (w *Widgets) greet(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.channels[id]
	if c == nil {
		if len(w.dirty) >= maxDirtyForGone {
			return
		}
		c = &channel{id: id}
	}
	c.greeted = true
	w.enqueue(c)
}

func (w *Widgets) markDirty(c *channel) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.enqueue(c)
}

func (w *Widgets) enqueue(c *channel) {
	if !c.dirty {
		c.dirty = true
		w.dirty = append(w.dirty, c)
	}
	if !w.pumping {
		w.pumping = true
		go w.pump()
	}
}

// pump publishes until nothing is dirty, so an idle notebook has no goroutine
// or timer of ours.
func (w *Widgets) pump() {
	for again := true; again; {
		began := time.Now()
		messages, bytes := w.flush()
		rest := max(restPerRound, time.Duration(messages)*restPerMessage, time.Duration(bytes)*restPerByte)
		time.Sleep(rest - time.Since(began))
		w.mu.Lock()
		again = len(w.dirty) > 0
		w.pumping = again
		w.mu.Unlock()
	}
}

// flush publishes the newest picture of each dirty channel.
func (w *Widgets) flush() (messages, bytes int) {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.mu.Lock()
	dirty := w.dirty
	w.dirty = nil
	w.mu.Unlock()
	for _, c := range dirty {
		if next := w.nextUpdate(c); next != nil {
			w.host.Publish(c.id, next.shared, next.private)
			messages++
			bytes += next.size()
		}
	}
	return messages, bytes
}

// nextUpdate returns what c's views have not seen, or nil. On the way it gives
// blank still forms their first picture.
func (w *Widgets) nextUpdate(c *channel) *update {
	w.mu.Lock()
	greeted := c.greeted
	c.dirty, c.greeted = false, false
	w.mu.Unlock()

	widget := c.widget.Value()
	if widget == nil {
		if greeted {
			return &update{shared: encodeGone()}
		}
		return nil
	}
	pictures, own := widget.Views()
	if len(pictures) > 0 {
		w.fillBlanks(c)
	}
	if !w.host.HasTabs() {
		return nil
	}
	next := w.encode(c, pictures, own)
	if !greeted && c.sent != nil && next.equal(c.sent) {
		return nil
	}
	c.sent = next
	return next
}

func (w *Widgets) fillBlanks(c *channel) {
	w.mu.Lock()
	blank := c.blank
	c.blank = nil
	w.mu.Unlock()
	for _, pointer := range blank {
		if d := pointer.Value(); d != nil {
			w.refresh(d)
		}
	}
}

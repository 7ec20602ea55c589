package hosted

import (
	"slices"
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
	sent      []part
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
		if message := w.nextMessage(c); message != nil {
			w.host.Publish(c.id, message)
			messages++
			bytes += len(message)
		}
	}
	return messages, bytes
}

// nextMessage returns what c's views have not seen, or nil. On the way it gives
// blank still forms their first picture.
func (w *Widgets) nextMessage(c *channel) []byte {
	w.mu.Lock()
	greeted := c.greeted
	c.dirty, c.greeted = false, false
	w.mu.Unlock()

	widget := c.widget.Value()
	if widget == nil {
		if greeted {
			return encodeGone()
		}
		return nil
	}
	pictures := widget.Pictures()
	if len(pictures) > 0 {
		w.fillBlanks(c)
	}
	if !w.host.HasTabs() {
		return nil
	}
	parts := w.partsOf(c, pictures)
	if !greeted && c.sent != nil && slices.Equal(parts, c.sent) {
		return nil
	}
	c.sent = parts
	return encodePicture(parts)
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

// partsOf converts the pictures for a tab. Markdown and pixels are converted
// once for as long as they stay in the frame.
func (w *Widgets) partsOf(c *channel, pictures []live.Picture) []part {
	parts := make([]part, len(pictures))
	converted := map[live.Picture]part{}
	for i, p := range pictures {
		if p.Format == live.Nested {
			w.open(p.Widget) // so that Receive still finds it once it has left the frame
		}
		if p.Format != live.Markdown && p.Format != live.Pixels {
			parts[i] = w.partOf(p)
			continue
		}
		known, ok := c.converted[p]
		if !ok {
			known = w.partOf(p)
		}
		parts[i], converted[p] = known, known
	}
	c.converted = converted
	return parts
}

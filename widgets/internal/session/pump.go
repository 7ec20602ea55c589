package session

import (
	"slices"
	"time"
	"weak"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// roundTime is the least time from one round of publishing to the next. A round
// takes the pictures of all widgets that have changed.
const roundTime = 5 * time.Millisecond

// maxQuickBytes is how much a round may have held for an actor to do the next one itself.
const maxQuickBytes = 16 << 10

// maxDirtyForGone keeps greetings for unknown widgets from piling up.
const maxDirtyForGone = 256

// A channel carries one widget's pictures to its views.
type channel struct {
	id     string
	widget weak.Pointer[tree.Widget]

	// Guarded by mu.
	dirty   bool
	greeted bool                    // a new view needs the picture even if it is unchanged
	blank   []weak.Pointer[display] // still forms that wait for a first picture

	// Guarded by sending.
	sent      picture.Picture
	encoded   map[tree.Picture]string // the pixels in that
	files     fileState
	state     tree.State // of a control, as it was last seen in any picture
	stateJSON string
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
	w.schedule()
}

// schedule sees to a round if one is needed, so an idle notebook has no goroutine or timer of ours.
func (w *Widgets) schedule() {
	if w.pumping || len(w.dirty)+len(w.passages) == 0 {
		return
	}
	w.pumping = true
	if rest := roundTime - time.Since(w.lastRound); rest > 0 {
		time.AfterFunc(rest, w.pump)
	} else {
		go w.pump()
	}
}

// publish does the round after a change itself, if one is due and they are quick.
// Waking another thread would take longer.
func (w *Widgets) publish(change func()) {
	w.mu.Lock()
	isMine := !w.pumping && w.wasQuick && time.Since(w.lastRound) >= roundTime
	w.pumping = w.pumping || isMine
	w.mu.Unlock()
	change()
	if isMine {
		w.pump()
	}
}

func (w *Widgets) pump() {
	began := time.Now()
	pictures := w.flush()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pumping, w.lastRound, w.wasQuick = false, began, isQuick(pictures)
	w.schedule()
}

// flush publishes the newest picture of each dirty channel.
func (w *Widgets) flush() (pictures []picture.Picture) {
	w.sending.Lock()
	defer w.sending.Unlock()
	w.mu.Lock()
	dirty, passages := w.dirty, w.passages
	w.dirty, w.passages = nil, nil
	w.mu.Unlock()
	if passages != nil && w.host.HasTabs() {
		pictures = append(pictures, picture.OfPassages(passages))
	}
	pictures = slices.Grow(pictures, len(dirty))
	for _, c := range dirty {
		if next, isNews := w.nextPicture(c); isNews {
			pictures = append(pictures, next)
		}
	}
	if len(pictures) > 0 {
		w.host.Publish(pictures)
	}
	return pictures
}

func isQuick(pictures []picture.Picture) bool {
	bytes := 0
	for _, p := range pictures {
		for _, view := range p.Views {
			for _, part := range view.Parts {
				if part.Kind == picture.PNG {
					return false
				}
				bytes += len(part.Data) + part.Scene.Size()
			}
		}
	}
	return bytes <= maxQuickBytes
}

// nextPicture also gives blank still forms their first picture.
func (w *Widgets) nextPicture(c *channel) (next picture.Picture, isNews bool) {
	w.mu.Lock()
	greeted := c.greeted
	c.dirty, c.greeted = false, false
	if greeted && len(w.passages) > 0 { // One of those may lead here, and need the picture after it.
		c.greeted = true
		w.enqueue(c)
	}
	w.mu.Unlock()

	widget := c.widget.Value()
	if widget == nil {
		return picture.Picture{Widget: c.id, Gone: "run the cell again to bring it back"}, greeted
	}
	shared, own := widget.Views(w.buffer)
	w.buffer = shared
	defer clear(shared)
	if len(shared) > 0 {
		w.fillBlanks(c)
	}
	if !w.host.HasTabs() || w.withholds(c, widget) {
		return next, false
	}
	if greeted { // by a page that may be new
		c.files.published = nil
	}
	last := c.sent
	c.sent = w.pictureOf(c, shared, own)
	return c.sent, greeted || !c.sent.Equal(last)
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

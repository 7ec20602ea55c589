package session

import (
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// lead tells pages that a guest sees another widget in a portal, and then sends that widget's picture.
func (w *Widgets) lead(portal *tree.Widget, origin string, to *tree.Widget) {
	passage := picture.Passage{Origin: origin, Portal: portal.ID()}
	var c *channel
	if to != nil {
		c, passage.To = w.open(to), to.ID()
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.passages = append(w.passages, passage)
	if c != nil {
		c.greeted = true
		w.enqueue(c)
	}
	w.schedule()
}

// withholds reports whether a picture must wait for its room to be saved. It then goes
// before the room's next move, or a stream of moves would keep it back for ever.
func (w *Widgets) withholds(c *channel, widget *tree.Widget) bool {
	return widget.Withholds(func() {
		w.mu.Lock()
		c.greeted = true // in case a tab is waiting for its first
		w.enqueue(c)
		w.mu.Unlock()
		w.flush()
	})
}

package session

import (
	"context"
	"runtime"
	"slices"
	"weak"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	// maxRetired displays keep their widgets after their cell's context is done,
	// because that also happens on an interrupt, which leaves the output there.
	maxRetired = 32
	maxRecent  = 1000
)

// A display is one output that shows a widget, and keeps it in memory.
type display struct {
	update func(bundle map[string]string)

	// Guarded by sending.
	widget  *tree.Widget
	version uint64 // of the still form
}

func (w *Widgets) show(p tree.Picture, result bool) {
	if p.Forms != nil {
		w.showForms(p.Forms, result)
		return
	}
	if p.Format != tree.Nested && p.Format != tree.Layout {
		w.host.Display(stillOf(p), result)
		return
	}
	widget := p.Live()
	c := w.open(widget)
	pictures, version := widget.Snapshot()
	d := &display{widget: widget, version: version}
	d.update = w.host.Display(w.bundleOf(widget, pictures), result)
	w.follow(p, widget, func(next *tree.Widget) { w.move(d, next) })

	w.mu.Lock()
	w.pinned[d] = true
	w.recent = keepLast(append(w.recent, d), maxRecent)
	if len(pictures) == 0 {
		c.blank = keepLast(append(c.blank, weak.Make(d)), maxRecent)
	}
	w.mu.Unlock()
	context.AfterFunc(w.host.Context(), func() { w.retire(d) })
	if _, now := widget.Snapshot(); now != version {
		w.markDirty(c) // the change may have been published before the display existed
	}
}

// move has a display show another widget.
func (w *Widgets) move(d *display, next *tree.Widget) {
	w.open(next)
	w.sending.Lock()
	defer w.sending.Unlock()
	pictures, version := next.Snapshot()
	d.widget, d.version = next, version
	d.update(w.bundleOf(next, pictures))
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = keepLast(append(w.recent, d), maxRecent)
}

// share keeps the widgets in memory for as long as their cell's run lives.
func (w *Widgets) share(pictures []tree.Picture) {
	widgets, ids := make([]*tree.Widget, len(pictures)), make([]string, len(pictures))
	for i, p := range pictures {
		widgets[i] = p.Live()
		ids[i] = w.open(widgets[i]).id
	}
	update := w.host.Share(slices.Clone(ids), func() { runtime.KeepAlive(widgets) })
	for i, p := range pictures {
		w.follow(p, widgets[i], func(next *tree.Widget) {
			widgets[i], ids[i] = next, w.open(next).id
			update(slices.Clone(ids))
		})
	}
}

func (w *Widgets) retire(d *display) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.pinned, d)
	w.retired = keepLast(append(w.retired, d), maxRetired)
}

func keepLast[T any](items []T, limit int) []T {
	return slices.Delete(items, 0, max(0, len(items)-limit))
}

// open returns the widget's channel, which lasts as long as the widget does.
func (w *Widgets) open(widget *tree.Widget) *channel {
	id := widget.ID()
	w.mu.Lock()
	c, exists := w.channels[id]
	if !exists {
		c = &channel{id: id, widget: weak.Make(widget)}
		w.channels[id] = c
	}
	w.mu.Unlock()
	if !exists {
		widget.Watch(func() { w.markDirty(c) })
		runtime.AddCleanup(widget, w.forget, id)
	}
	return c
}

func (w *Widgets) forget(id string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.channels, id)
}

// refresh brings a display's still form up to date. The caller holds sending.
func (w *Widgets) refresh(d *display) {
	if pictures, version := d.widget.Snapshot(); version != d.version {
		d.version = version
		d.update(w.bundleOf(d.widget, pictures))
	}
}

func (w *Widgets) bundleOf(widget *tree.Widget, pictures []tree.Picture) map[string]string {
	bundle := w.stillOfWidget(widget, pictures)
	bundle["text/plain"] = widget.Plain(pictures)
	bundle[bridge.WidgetMIME] = widget.ID()
	return bundle
}

package hosted

import (
	"context"
	"runtime"
	"slices"
	"weak"

	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/live"
)

const (
	// maxRetired displays keep their widgets after their cell's context is done,
	// because that also happens on an interrupt, which leaves the output there.
	maxRetired = 32
	maxRecent  = 1000
)

// A display is one output that shows a widget, and keeps it in memory.
type display struct {
	widget  *live.Widget
	update  func(bundle map[string]string)
	version uint64 // of the still form; guarded by sending
}

func (w *Widgets) show(p live.Picture, result bool) {
	if p.Format == live.Layout {
		p = live.Picture{Format: live.Nested, Widget: p.Live()}
	}
	if p.Format != live.Nested {
		w.host.Display(stillOf(p), result)
		return
	}
	c := w.open(p.Widget)
	pictures, version := p.Widget.Snapshot()
	d := &display{widget: p.Widget, version: version}
	d.update = w.host.Display(w.bundleOf(p.Widget, pictures), result)

	w.mu.Lock()
	w.pinned[d] = true
	w.recent = keepLast(append(w.recent, d), maxRecent)
	if len(pictures) == 0 {
		c.blank = keepLast(append(c.blank, weak.Make(d)), maxRecent)
	}
	w.mu.Unlock()
	context.AfterFunc(w.host.Context(), func() { w.retire(d) })
	if _, now := p.Widget.Snapshot(); now != version {
		w.markDirty(c) // the change may have been published before the display existed
	}
}

// share keeps the widgets in memory for as long as their link lives.
func (w *Widgets) share(widgets []*live.Widget) {
	ids := make([]string, len(widgets))
	for i, widget := range widgets {
		ids[i] = w.open(widget).id
	}
	w.host.Share(ids, func() { runtime.KeepAlive(widgets) })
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
func (w *Widgets) open(widget *live.Widget) *channel {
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

func (w *Widgets) bundleOf(widget *live.Widget, pictures []live.Picture) map[string]string {
	bundle := map[string]string{}
	switch {
	case len(pictures) == 1:
		bundle = stillOf(pictures[0])
	case !allText(pictures):
		bundle["text/html"] = w.stillOfMany(pictures)
	}
	bundle["text/plain"] = widget.Plain(pictures)
	bundle[bridge.WidgetMIME] = widget.ID()
	return bundle
}

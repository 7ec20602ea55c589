package engine

import (
	"fmt"

	"github.com/gamebook/gamebook/internal/markdown"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// hostEvents is the hostproc.Handler of one host.
type hostEvents struct {
	console *console
	tabs    Tabs
	guests  Guests
	number  int

	markdown markdown.Converter
}

func (h *hostEvents) Raw(isStderr bool, data []byte) { h.console.print("", isStderr, data) }

func (h *hostEvents) Event(host *hostproc.Process, event *protocol.Event) {
	switch {
	case event.Stdout != nil:
		h.console.print(event.Cell, false, event.Stdout)
	case event.Stderr != nil:
		h.console.print(event.Cell, true, event.Stderr)
	case event.Notice != "":
		h.console.noticeTo(event.Cell, event.Notice)
	case event.Display != nil:
		d := event.Display
		widget := d.Bundle[protocol.WidgetMIME]
		delete(d.Bundle, protocol.WidgetMIME)
		h.console.display(event.Cell, Display{ID: fmt.Sprint(h.number, "-", d.ID), Bundle: d.Bundle, Widget: widget, Result: d.Result, Update: d.Update})
	case event.Question != nil:
		host.Send(&protocol.Request{Answer: &protocol.Answer{ID: event.Question.ID, Text: markdown.ToHTML(event.Question.Text)}})
	case h.tabs == nil:
	case event.Hello != nil:
		h.tabs.Begin(event.Hello.Module)
	case event.Pictures != nil:
		h.publish(host, event.Pictures)
	case event.Share != nil && event.Share.Update:
		h.guests.Update(*event.Share)
	case event.Share != nil:
		h.share(event.Cell, *event.Share)
	}
}

func (h *hostEvents) publish(host *hostproc.Process, data []byte) {
	pictures, err := picture.Unmarshal(data)
	if err != nil {
		host.Kill(err.Error())
		return
	}
	for _, p := range pictures {
		h.markdown.Convert(p)
	}
	h.tabs.Publish(pictures)
	h.guests.Publish(pictures)
}

func (h *hostEvents) share(cell string, share Share) {
	if !h.console.has(cell) { // A goroutine has outlived its cell, and nobody could end the link.
		return
	}
	link, err := h.guests.Share(cell, share)
	if err != nil {
		h.console.print(cell, true, fmt.Appendf(nil, "Share made no link: %v\n", err))
		return
	}
	h.console.display(cell, Display{ID: fmt.Sprint(h.number, "-", share.ID), Bundle: link.Bundle, Renew: link.Renew})
}

func (h *hostEvents) Ended(death *hostproc.Death) {
	if h.tabs != nil {
		h.tabs.End(death.Cause)
	}
	h.guests.End(death.Cause)
	if !death.Ordered {
		h.console.died(death)
	}
}

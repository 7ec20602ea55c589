package engine

import (
	"fmt"
	"html"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/util"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// hostEvents is the hostproc.Handler of one host.
type hostEvents struct {
	console *console
	tabs    Tabs
	guests  Guests
	number  int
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
		host.Send(&protocol.Request{Answer: &protocol.Answer{ID: event.Question.ID, Text: MarkdownToHTML(event.Question.Text)}})
	case h.tabs == nil:
	case event.Hello != nil:
		h.tabs.Begin(event.Hello.Module)
	case event.Picture != nil:
		h.tabs.Publish(event.Picture.Widget, forTabs(event.Picture))
		h.guests.Publish(*event.Picture)
	case event.Share != nil && event.Share.Update:
		h.guests.Update(*event.Share)
	case event.Share != nil:
		h.share(event.Cell, *event.Share)
	}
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

// markdown has no parser for raw HTML, which therefore stays text.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(without(parser.DefaultBlockParsers(), parser.NewHTMLBlockParser())...),
		parser.WithInlineParsers(without(parser.DefaultInlineParsers(), parser.NewRawHTMLParser())...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
	)),
	goldmark.WithExtensions(extension.GFM),
)

func without(parsers []util.PrioritizedValue, unwanted any) []util.PrioritizedValue {
	var kept []util.PrioritizedValue
	for _, p := range parsers {
		if fmt.Sprintf("%T", p.Value) != fmt.Sprintf("%T", unwanted) {
			kept = append(kept, p)
		}
	}
	return kept
}

// MarkdownToHTML converts what a cell shows as Markdown.
func MarkdownToHTML(source string) string {
	var out strings.Builder
	if err := markdown.Convert([]byte(source), &out); err != nil {
		return "<pre>" + html.EscapeString(source) + "</pre>"
	}
	return out.String()
}

package host

import (
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Widgets is the widgets' side of the host.
type Widgets interface {
	Module() string
	Result(values ...any)
	Receive(widget string, message []byte)
	CellEnded()
}

func (h *Host) greet() { h.send(&protocol.Event{Hello: &protocol.Hello{Module: h.widgets.Module()}}) }

func (h *Host) receive(message *protocol.WidgetMessage) {
	h.widgets.Receive(message.Widget, message.JSON)
}

func (h *Host) answered(answer *protocol.Answer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.answers[answer.ID] <- answer.Text
	delete(h.answers, answer.ID)
}

// Notice shows a quiet remark in the calling goroutine's cell.
func (h *Host) Notice(text string) { h.show(&protocol.Event{Notice: text}) }

// Display shows a bundle in the calling goroutine's cell.
func (h *Host) Display(bundle map[string]string, result bool) (update func(map[string]string)) {
	id := int(h.ids.Add(1))
	first := &protocol.Event{Display: &protocol.Display{ID: id, Bundle: bundle, Result: result}}
	h.show(first)
	cell := first.Cell
	return func(bundle map[string]string) {
		if cell != "" {
			h.send(&protocol.Event{Cell: cell, Display: &protocol.Display{ID: id, Bundle: bundle, Update: true}})
		}
	}
}

// Publish sends a message to the views of a widget.
func (h *Host) Publish(widget string, message []byte) {
	h.send(&protocol.Event{Widget: &protocol.WidgetMessage{Widget: widget, JSON: message}})
}

// Markdown has the kernel convert Markdown to HTML.
func (h *Host) Markdown(source string) string {
	id, answer := int(h.ids.Add(1)), make(chan string, 1)
	h.mu.Lock()
	h.answers[id] = answer
	h.mu.Unlock()
	h.send(&protocol.Event{Question: &protocol.Question{ID: id, Text: source}})
	return <-answer
}

// HasTabs reports whether a browser tab can ever come.
func (h *Host) HasTabs() bool { return h.hasTabs }

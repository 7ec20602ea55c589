package host

import (
	"context"
	"os"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// Widgets is the widgets' side of the host.
type Widgets interface {
	Module() string
	Result(values ...any)
	Receive(widget string, message []byte)
	ReceiveFrom(origin, widget string, message []byte)
	Arrive(origin, widget string, resend bool)
	Depart(origin string)
	CellEnded()
	Busy(run func())
	Idle(wait func())
	Declared(name string, pointer any)
	Rebind(cell, name string, pointer any) (followers []string)
}

func (h *Host) greet() { h.send(&protocol.Event{Hello: &protocol.Hello{Module: h.widgets.Module()}}) }

func (h *Host) receive(m *protocol.WidgetMessage) {
	switch {
	case m.Guest == "":
		h.widgets.Receive(m.Widget, m.JSON)
	case m.Arrived:
		h.widgets.Arrive(m.Guest, m.Widget, m.Resend)
	case m.Left:
		h.widgets.Depart(m.Guest)
	default:
		h.widgets.ReceiveFrom(m.Guest, m.Widget, m.JSON)
	}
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

// Publish passes the pictures to the kernel, which knows what each tab has.
func (h *Host) Publish(pictures []picture.Picture) {
	h.publishing.Lock()
	defer h.publishing.Unlock()
	h.published = picture.Marshal(h.published[:0], pictures)
	h.send(&protocol.Event{Pictures: h.published})
}

// Share has the kernel show a link in the calling goroutine's cell.
func (h *Host) Share(widgets []string, ended func()) (update func(widgets []string)) {
	e, id := h.executionOf(task.Current()), int(h.ids.Add(1))
	h.send(&protocol.Event{Cell: e.Cell, Share: &protocol.Share{
		ID: id, Widgets: widgets, Addr: os.Getenv(protocol.AddrVariable), URL: os.Getenv(protocol.URLVariable),
	}})
	context.AfterFunc(e.life, ended)
	return func(widgets []string) {
		h.send(&protocol.Event{Share: &protocol.Share{ID: id, Widgets: widgets, Update: true}})
	}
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

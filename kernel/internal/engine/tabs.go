package engine

import "github.com/gamebook/gamebook/kernel/internal/host/protocol"

// Tabs carries messages to the views of widgets. Its methods must not block.
type Tabs interface {
	// Begin gives the widgets' browser code, before any is displayed.
	Begin(module string)
	// Publish sends JSON to every view of a widget.
	Publish(widget string, message []byte)
	// End says that all widgets so far are gone.
	End(reason string)
}

// Receive passes on JSON from a view of a widget. It does not block.
func (e *Engine) Receive(widget string, message []byte) {
	if host := e.host.Load(); host != nil {
		host.Offer(&protocol.Request{Widget: &protocol.WidgetMessage{Widget: widget, JSON: message}})
	}
}

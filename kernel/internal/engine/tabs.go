package engine

import (
	"errors"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Tabs carries messages to the views of widgets in a notebook's own tabs, which
// are trusted. Its methods must not block.
type Tabs interface {
	// Begin gives the widgets' browser code, before any is displayed.
	Begin(module string)
	// Publish gives all that some widgets now show.
	Publish([]picture.Picture)
	// End says that all widgets so far are gone.
	End(reason string)
}

// Guests carries messages to the tabs that came by a link. Its methods must not
// wait for any of them.
type Guests interface {
	// Publish gives all that some widgets now show.
	Publish([]picture.Picture)
	// Share gives a cell a link, which is one that it has on hold if that fits.
	Share(cell string, share Share) (Link, error)
	// Update changes what a link shows, if it has not ended.
	Update(Share)
	// Hold keeps a cell's links and their guests for its next run, and reports whether it has any.
	Hold(cell string) bool
	// EndHeld ends the links that a cell still has on hold.
	EndHeld(cell string)
	// End says that all widgets so far are gone. The links that Share made are then on hold.
	End(reason string)
}

// A Link is what Share has made.
type Link struct {
	// Bundle displays it.
	Bundle map[string]string
	// Renew ends the link, and returns the bundle of a new one to the same widgets.
	Renew func() (bundle map[string]string, err error)
}

// noGuests stands in where there can be no links.
type noGuests struct{}

func (noGuests) Publish([]picture.Picture) {}
func (noGuests) Share(string, Share) (Link, error) {
	return Link{}, errors.New("there is no server for guests")
}
func (noGuests) Update(Share)     {}
func (noGuests) Hold(string) bool { return false }
func (noGuests) EndHeld(string)   {}
func (noGuests) End(string)       {}

// Share is how a host asks for a link.
type Share = protocol.Share

// Receive passes on JSON from a view of a widget in a notebook's tab. Neither it
// nor the methods for guests block.
func (e *Engine) Receive(widget string, message []byte) {
	e.offer(protocol.WidgetMessage{Widget: widget, JSON: message})
}

// GuestInput passes on JSON from a guest's view of a widget, as input of origin.
func (e *Engine) GuestInput(origin, widget string, message []byte) {
	e.offer(protocol.WidgetMessage{Guest: origin, Widget: widget, JSON: message})
}

// GuestArrived says that a guest now sees a widget. resend asks for its Picture.
func (e *Engine) GuestArrived(origin, widget string, resend bool) {
	e.offer(protocol.WidgetMessage{Guest: origin, Widget: widget, Arrived: true, Resend: resend})
}

// GuestLeft lets go of all that a guest held.
func (e *Engine) GuestLeft(origin string) { e.offer(protocol.WidgetMessage{Guest: origin, Left: true}) }

func (e *Engine) offer(message protocol.WidgetMessage) {
	if host := e.host.Load(); host != nil {
		host.Offer(&protocol.Request{Widget: &message})
	}
}

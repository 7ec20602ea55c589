package jupyter

import (
	"crypto/rand"
	"encoding/json"
	"sync"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/engine"
)

// newLinkButton is the id of the only control in a link.
const newLinkButton = "button-link-"

// A link is the widget that shows what Share made, with a button that replaces
// it. To tabs it is a frame like the host's; transport.js has the messages.
type link struct {
	widget  string
	out     *output
	display engine.Display

	mu      sync.Mutex
	trouble string
}

func newLink(out *output, d engine.Display) *link {
	return &link{widget: "frame-" + rand.Text() + "-", out: out, display: d}
}

func (l *link) receive(content []byte) {
	var said struct{ Type, To string }
	if json.Unmarshal(content, &said) != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case said.Type == "click" && said.To == newLinkButton:
		l.renew()
	case said.Type != "hello":
		return
	}
	parts := []picture.Part{
		{Kind: picture.HTML, Data: l.display.Bundle["text/html"]},
		{Kind: picture.Control, Data: newLinkButton, State: `{"label":"New link"}`},
	}
	if l.trouble != "" {
		parts = append(parts, picture.Part{Kind: picture.Text, Data: l.trouble})
	}
	l.out.server.widgets.Publish([]picture.Picture{{Widget: l.widget, Views: []picture.View{{Parts: parts}}}})
}

func (l *link) renew() {
	bundle, err := l.display.Renew()
	if err != nil {
		l.trouble = "There is no new link: " + err.Error()
		return
	}
	l.display.Bundle, l.trouble = bundle, ""
	l.out.showWidget(engine.Display{ID: l.display.ID, Bundle: bundle, Widget: l.widget, Update: true}, l.receive)
}

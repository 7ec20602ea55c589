package widgets

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxCustomBytes = 1 << 20 // of the module, and of each value

	// A tab may skip any state of a widget, so each state has all that was lately sent.
	sentFreshness = time.Second
	maxSent       = 256
)

// A Message is what the module of a [Custom] has sent from a tab. A guest can send
// anything, so check what you decode.
type Message struct {
	Origin Origin
	Label  string
	JSON   string
}

// Decode stores the message in the value that into points to, as [json.Unmarshal] does.
func (m Message) Decode(into any) error { return json.Unmarshal([]byte(m.JSON), into) }

func (m Message) origin() Origin { return m.Origin }

// A Custom is a widget whose view you write in JavaScript, and a [Source] of [Message].
// Its methods never wait, and are safe for concurrent use. Make one with [NewCustom].
type Custom struct {
	widget
	source
}

type custom struct {
	mailbox.Hub
	control *tree.Widget // held so that it works while anything subscribes

	mu    sync.Mutex
	state customState
	count int // of all that were sent
}

// customState is read by custom.js. What never changes comes first, so that it is sent once.
type customState struct {
	Label  string          `json:"label"`
	Module string          `json:"module"`
	Value  json.RawMessage `json:"value,omitempty"`
	Sent   []sentValue     `json:"sent,omitempty"` // oldest first
}

type sentValue struct {
	Serial int             `json:"serial"`
	Value  json.RawMessage `json:"value"`
}

func (s *customState) Plain() string { return "[" + s.Label + "]" }

// NewCustom returns a widget that the source of an ES module draws. Each view of it
// calls the module's default export, which may return any of three functions:
//
//	export default ({element, send}) => {
//		element.onclick = () => send({clicked: true})
//		return {show(value) {}, receive(message) {}, remove() {}}
//	}
//
// NewCustom panics unless the label is one line of 1 to 200 characters, or past 1 MiB of source.
func NewCustom(label, module string) *Custom {
	if strings.TrimSpace(label) == "" || !isLine(label) {
		panic(fmt.Errorf("widgets: NewCustom needs a label of one line and 1 to %d characters, then a module, got %.40q", maxTextLength, label))
	}
	if len(module) > maxCustomBytes {
		panic(fmt.Errorf("widgets: the module of %q is past the limit of 1 MiB", label))
	}
	c := &custom{state: customState{Label: label, Module: module}}
	c.control = tree.NewControl("custom", "", c)
	c.change(func(*customState) {})
	return &Custom{tree.RefTo(c.control), mailbox.RefTo(c)}
}

// Set gives the module's show a value as JSON, in every tab and in those that come
// later. A slow tab skips to the newest. Set panics if the value is no JSON of up to 1 MiB.
func (w *Custom) Set(value any) {
	c, text := w.encode("Set", value)
	scope.Effect(func() { c.change(func(s *customState) { s.Value = text }) })
}

// Send gives the module's receive a message as JSON, in order, in every tab that is at
// most a second and 256 messages behind. It panics as Set does.
func (w *Custom) Send(message any) {
	c, text := w.encode("Send", message)
	scope.Effect(func() {
		c.change(func(s *customState) {
			c.count++
			serial := c.count
			s.Sent = append(slices.Clip(s.Sent[max(0, len(s.Sent)+1-maxSent):]), sentValue{serial, text})
			time.AfterFunc(sentFreshness, func() { c.expire(serial) })
		})
	})
}

func (w *Custom) encode(method string, value any) (*custom, json.RawMessage) {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Errorf("widgets: %s needs a value that JSON can hold: %w", method, err))
	} else if len(text) > maxCustomBytes {
		panic(fmt.Errorf("widgets: %s takes up to 1 MiB of JSON, got %d bytes", method, len(text)))
	}
	return mailbox.FeedOf(w.source).(*custom), text
}

func (c *custom) expire(serial int) {
	c.change(func(s *customState) {
		for len(s.Sent) > 0 && s.Sent[0].Serial <= serial {
			s.Sent = s.Sent[1:]
		}
	})
}

func (c *custom) change(edit func(*customState)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit(&c.state)
	state := c.state
	c.control.Set(tree.Picture{State: &state})
}

func (*custom) NeedsTab() bool { return true }

func (c *custom) Receive(in tree.Input) {
	if in.Action == tree.Change && json.Valid([]byte(in.Value)) {
		offer(&c.Hub, Message{Origin: Origin(in.Origin), Label: c.state.Label, JSON: in.Value})
	}
}

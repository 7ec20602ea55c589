package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"

	gonb "github.com/janpfeifer/gonb/gonbui/protocol"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// A GonbMessage goes between gonbui/comms and the scripts of a page.
type GonbMessage struct {
	Address string `json:"address"`
	Value   any    `json:"value"`
	// Request asks the page for the value that it has at Address.
	Request bool `json:"request,omitempty"`
}

const (
	// gonbHello is the address at which a page hears that cells listen, and answers. It is also in gonb.js.
	gonbHello = "#gamebook/hello"
	// helloTime is how long a page may take over that answer, before the cell says that there is none.
	helloTime = 10 * time.Second

	noPage = "gonbui's comms, widgets and dom need the notebook open in JupyterLab or Jupyter Notebook, with Gamebook's extension. " +
		"No such page answers, so a wait for one lasts until it is interrupted."
)

// ReceiveGonb passes on what a page has sent, if a cell listens for it.
func (e *Engine) ReceiveGonb(m GonbMessage) {
	s := e.gonb.Load()
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case m.Address == gonbHello && s.unanswered != nil:
		s.unanswered.Stop()
	case s.subscribed[m.Address]: // gonbui/comms keeps its lock for good after a value that nobody listens for.
		s.answer(m.Address, forGob(m.Value))
	}
}

// answer needs mu. One encoder writes the whole stream, so no part may be dropped.
func (s *gonbStream) answer(address string, value any) {
	if err := s.encoder.Encode(&gonb.CommValue{Address: address, Value: value}); err == nil {
		s.host.Send(&protocol.Request{Gonb: bytes.Clone(s.answers.Next(s.answers.Len()))})
	}
}

// forGob gives a list or an object of JSON one of the types that gonbui knows, or else makes it text.
func forGob(value any) any {
	switch value.(type) {
	case []any, map[string]any:
	default:
		return value
	}
	text, _ := json.Marshal(value) // It came from JSON.
	for _, decode := range []func([]byte) (any, error){decodeAs[[]float64], decodeAs[[]string], decodeAs[map[string]float64], decodeAs[map[string]string]} {
		if typed, err := decode(text); err == nil {
			return typed
		}
	}
	return string(text)
}

func decodeAs[T any](text []byte) (any, error) {
	var value T
	err := json.Unmarshal(text, &value)
	return value, err
}

func (s *gonbStream) handleComm(value gonb.CommValue) {
	s.engine.console.flush() // So that the page has the elements that a value is for.
	if value.Address == gonb.GonbuiSyncAddress {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.answer(gonb.GonbuiSyncAckAddress, value.Value)
		return
	}
	if !s.greetPage() || value.Address == gonb.GonbuiStartAddress {
		return
	}
	if _, err := json.Marshal(value.Value); err != nil {
		s.engine.console.notice(fmt.Sprintf("The value for %q cannot be sent to the page: %v", value.Address, err))
		return
	}
	s.engine.options.Gonb(GonbMessage{value.Address, value.Value, value.Request})
}

func (s *gonbStream) subscribe(subscription gonb.CommSubscription) {
	s.mu.Lock()
	if subscription.Unsubscribe {
		delete(s.subscribed, subscription.Address)
	} else {
		s.subscribed[subscription.Address] = true
	}
	s.mu.Unlock()
	if !subscription.Unsubscribe {
		s.greetPage()
	}
}

// greetPage does so once in each run of a cell, and reports whether there can be a page.
func (s *gonbStream) greetPage() bool {
	send, console := s.engine.options.Gonb, s.engine.console
	switch {
	case !console.isFirst("gonb comms"):
	case send == nil:
		console.notice(noPage)
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.unanswered != nil {
			s.unanswered.Stop()
		}
		s.unanswered = time.AfterFunc(helloTime, func() {
			if s.host.Death() == nil {
				console.notice(noPage)
			}
		})
		send(GonbMessage{Address: gonbHello})
	}
	return send != nil
}

// isListening reports whether a page can wake a cell. s may be nil.
func (s *gonbStream) isListening() bool {
	if s == nil {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.subscribed) > 0
}

package jupyter

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// A front end shows output only in the page that ran its cell. So that a page which has been
// reloaded can too, each message names its cell, and the last few can be asked for again.
// The other side is output.js in package labextension.
const (
	backlogTarget = "gamebook.backlog"
	maxBacklog    = 1 << 20 // bytes
)

// An address is in the metadata of a message, as "gamebook".
type address struct {
	Cell string `json:"cell"`
	// Serial grows, also from one kernel to the next.
	Serial int64 `json:"serial"`
}

type keptMessage struct {
	address
	Kind    string          `json:"kind"`
	Content json.RawMessage `json:"content"`
}

// A backlog is safe for concurrent use.
type backlog struct {
	mu       sync.Mutex
	messages []keptMessage
	bytes    int
	serial   int64
}

// publishTo publishes a message for the cell that request ran.
func (s *server) publishTo(cell string, request *wire.Message, kind string, content object) {
	if cell == "" {
		s.publish(request, kind, content)
		return
	}
	encoded, err := json.Marshal(content)
	if err != nil {
		s.check(kind, err)
		return
	}
	b := &s.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	b.serial = max(b.serial+1, time.Now().UnixMicro())
	m := keptMessage{address{cell, b.serial}, kind, encoded}
	b.messages, b.bytes = append(b.messages, m), b.bytes+len(encoded)
	for b.bytes > maxBacklog {
		b.bytes -= len(b.messages[0].Content)
		b.messages[0] = keptMessage{}
		b.messages = b.messages[1:]
	}
	s.check(kind, s.sockets.Publish(request, kind, object{"gamebook": m.address}, m.Content))
}

// answerBacklog closes the comm that a page has opened to ask for the messages after a serial.
// A page that names none learns only the last serial.
func (s *server) answerBacklog(request *wire.Message, comm string, after *int64) {
	b := &s.backlog
	b.mu.Lock()
	defer b.mu.Unlock()
	missed := []keptMessage{}
	for _, m := range b.messages {
		if after != nil && m.Serial > *after {
			missed = append(missed, m)
		}
	}
	s.publish(request, "comm_close", object{"comm_id": comm, "data": object{"messages": missed, "serial": b.serial}})
}

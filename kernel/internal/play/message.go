package play

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/kernel/internal/patch"
)

// A message is JSON for any number of guests. Its text never changes.
type message struct {
	text []byte

	// Only a widget's message has these.
	id     []byte // the widget's, in JSON
	serial uint64
	mu     sync.Mutex
	since  map[uint64][]byte // what to send a guest, by the serial of the message that it has
}

var serials atomic.Uint64

func widgetMessage(id, content []byte) *message {
	text := slices.Concat([]byte(`{"type":"widget","id":`), id, []byte(`,"message":`), content, []byte("}"))
	return &message{text: patch.ASCII(text), id: id, serial: serials.Add(1)}
}

// A delivery is a message on its way to one guest.
type delivery struct {
	*message
	base *message // the last that this guest got about the widget; may be nil
}

// encode returns a patch from the base if that is shorter. So a guest who has
// skipped pictures needs none of them, and can rebuild nothing but its own view.
// Guests with the same base share the work.
func (d delivery) encode() []byte {
	if d.base == nil || !patch.Enabled() {
		return d.text
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	data, known := d.since[d.base.serial]
	if !known {
		if data = patch.Between(`{"type":"patch","id":`+string(d.id)+`,"edits":`, d.base.text, d.text, "}"); len(data) >= len(d.text) {
			data = d.text
		}
		if d.since == nil {
			d.since = map[uint64][]byte{}
		}
		d.since[d.base.serial] = data
	}
	return data
}

package widgets

import (
	"errors"
	"sync"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
)

// From returns a source of the values that are sent on a channel, such as those of a
// sensor or a socket. Every subscriber gets each value, and a timeline records them like
// other messages. The channel is read only while there is a subscriber, and no faster
// than the slowest has room. Sources of one channel are the same source.
//
// Once the channel is closed it emits no more, and a [Stream] of such sources alone ends.
// From panics if ch is nil.
func From[T any](ch <-chan T) Source {
	if ch == nil {
		panic(errors.New("widgets: From needs a channel, got nil"))
	}
	return plainSource{mailbox.RefTo(channel[T](ch))}
}

type channel[T any] <-chan T

// A pump carries a channel's values to its subscribers.
type pump struct {
	mailbox.Hub
	changed chan struct{} // says that a subscriber has gone
}

var pumps = struct {
	sync.Mutex
	byChannel map[mailbox.Feed]*pump
}{byChannel: map[mailbox.Feed]*pump{}}

func (channel[T]) NeedsTab() bool { return false }

func (c channel[T]) Attach(m *mailbox.Mailbox) {
	pumps.Lock()
	defer pumps.Unlock()
	p, isRunning := pumps.byChannel[c]
	if !isRunning {
		p = &pump{changed: make(chan struct{}, 1)}
		pumps.byChannel[c] = p
		defer func() { go c.run(p) }()
	}
	p.Attach(m)
}

func (c channel[T]) Detach(m *mailbox.Mailbox) {
	pumps.Lock()
	defer pumps.Unlock()
	if p := pumps.byChannel[c]; p != nil {
		p.Detach(m)
		select {
		case p.changed <- struct{}{}:
		default:
		}
	}
}

func (c channel[T]) run(p *pump) {
	for isOpen := true; !c.ends(p, isOpen); {
		var value T
		select {
		case <-p.changed:
		case value, isOpen = <-c:
			if isOpen {
				p.send(value)
			}
		}
	}
	for _, m := range p.Subscribers() {
		if m.Ended == nil {
			deliver(m, sourceEnded{})
		}
	}
}

func (c channel[T]) ends(p *pump, isOpen bool) bool {
	pumps.Lock()
	defer pumps.Unlock()
	if isOpen && len(p.Subscribers()) > 0 {
		return false
	}
	delete(pumps.byChannel, c)
	return true
}

func (p *pump) send(value any) {
	for _, m := range p.Subscribers() {
		deliver(m, value)
	}
}

func deliver(m *mailbox.Mailbox, message any) {
	for room := m.Send(message); room != nil; room = m.Send(message) {
		select {
		case <-room:
		case <-m.Closed():
			return
		}
	}
}

// sourceEnded tells a Stream that one of its sources has no more to emit.
type sourceEnded struct{}

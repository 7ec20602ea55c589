package wire

import (
	"fmt"
	"sync"
)

// A peer is one client's connection to one socket. It has a queue of its own, so that it holds up nobody else.
type peer struct {
	link     *link
	maxQueue int

	mu        sync.Mutex
	changed   sync.Cond
	queue     [][][]byte // messages; their frames may be shared with other peers
	queued    int        // bytes
	finishing bool       // nothing more is taken; the connection closes once the queue is empty
	cause     error      // why the connection was cut, if it was
}

func newPeer(l *link, maxQueue int) *peer {
	p := &peer{link: l, maxQueue: maxQueue}
	p.changed.L = &p.mu
	return p
}

func sizeOf(frames [][]byte) (size int) {
	for _, frame := range frames {
		size += len(frame) + frameOverhead
	}
	return size
}

// send queues a message and never waits. A client that is too far behind is cut off.
func (p *peer) send(frames [][]byte) {
	p.mu.Lock()
	behind := p.queued > p.maxQueue
	if !behind && !p.finishing {
		p.queue = append(p.queue, frames)
		p.queued += sizeOf(frames)
		p.changed.Signal()
	}
	p.mu.Unlock()
	if behind {
		p.cut(fmt.Errorf("it is more than %d bytes behind", p.maxQueue))
	}
}

// writeQueue runs for the life of the connection.
func (p *peer) writeQueue() {
	for {
		frames, ok := p.next()
		if !ok {
			_ = p.link.guard.Close()
			return
		}
		if err := p.link.send(frames); err != nil {
			p.cut(err)
		}
	}
}

func (p *peer) next() (frames [][]byte, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for len(p.queue) == 0 {
		if p.finishing {
			return nil, false
		}
		p.changed.Wait()
	}
	frames, p.queue[0] = p.queue[0], nil
	p.queue = p.queue[1:]
	p.queued -= sizeOf(frames)
	return frames, true
}

// finish closes the connection once all that is queued has been written.
func (p *peer) finish() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.finishing = true
	p.changed.Signal()
}

// cut closes the connection at once.
func (p *peer) cut(cause error) {
	p.mu.Lock()
	if p.cause == nil {
		p.cause = cause
	}
	p.queue, p.queued, p.finishing = nil, 0, true
	p.changed.Signal()
	p.mu.Unlock()
	_ = p.link.guard.Close()
}

// serve hands each incoming message to receive until the connection ends, and returns why it did.
func (p *peer) serve(receive func(frames [][]byte)) error {
	var writer sync.WaitGroup
	writer.Go(p.writeQueue)
	for {
		frames, err := p.link.receive()
		if err != nil {
			p.cut(err)
			break
		}
		receive(frames)
	}
	writer.Wait()
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.cause
}

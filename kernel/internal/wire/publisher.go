package wire

import (
	"sync"
	"time"
)

const (
	// joinWindow is how much later than its first request a client's subscription may arrive.
	// ZeroMQ connects each socket on a timer of its own, up to 200 ms apart.
	joinWindow = time.Second
	maxBacklog = 8 << 20
)

// A publisher sends each message to every subscriber. Subscribers filter by topic themselves.
//
// Nothing ties a subscription to a client's other connections. So after any client's first
// request the publisher keeps a backlog for a moment, and whoever subscribes in that moment is
// served as if they had come that much earlier: in order, with no gap and nothing twice.
type publisher struct {
	mu          sync.Mutex
	subscribers map[*peer]bool
	keepUntil   time.Time
	backlog     []published
	backlogSize int
}

type published struct {
	at     time.Time
	frames [][]byte
}

func (b *publisher) role(p *peer, _ string) (receive func([][]byte), leave func()) {
	receive = func(frames [][]byte) {
		if len(frames[0]) > 0 && frames[0][0] == 1 { // 1 subscribes, 0 cancels
			b.subscribe(p, time.Now())
		}
	}
	leave = func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.subscribers, p)
	}
	return receive, leave
}

func (b *publisher) expectSubscriber(now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.trim(now)
	b.keepUntil = now.Add(joinWindow)
}

func (b *publisher) subscribe(p *peer, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.subscribers[p] {
		return
	}
	if b.subscribers == nil {
		b.subscribers = map[*peer]bool{}
	}
	b.subscribers[p] = true
	b.trim(now)
	for _, m := range b.backlog {
		p.send(m.frames)
	}
}

func (b *publisher) publish(frames [][]byte, now time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for p := range b.subscribers {
		p.send(frames)
	}
	b.backlog = append(b.backlog, published{now, frames})
	b.backlogSize += sizeOf(frames)
	b.trim(now)
}

func (b *publisher) trim(now time.Time) {
	for len(b.backlog) > 0 {
		oldest := b.backlog[0]
		if now.Before(b.keepUntil) && now.Sub(oldest.at) < joinWindow && b.backlogSize <= maxBacklog {
			return
		}
		b.backlog[0] = published{}
		b.backlog = b.backlog[1:]
		b.backlogSize -= sizeOf(oldest.frames)
	}
}

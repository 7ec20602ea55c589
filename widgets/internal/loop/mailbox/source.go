package mailbox

import (
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/gamebook/gamebook/internal/opaque"
)

// A Feed fills mailboxes. It must be comparable.
type Feed interface {
	Attach(m *Mailbox)
	Detach(m *Mailbox)
	// NeedsTab reports whether only a browser tab can make it emit.
	NeedsTab() bool
}

// A Source is a value that embeds a Ref.
type Source interface{ feed() Feed }

// A Ref makes a public type that embeds it a Source, without giving it any
// exported method.
type Ref struct {
	_ opaque.Mark
	f Feed
}

// RefTo returns the Ref of f.
func RefTo(f Feed) Ref { return Ref{f: f} }

func (r Ref) feed() Feed { return r.f }

// FeedOf returns the feed behind s. It panics if there is none.
func FeedOf(s Source) Feed {
	if v := reflect.ValueOf(s); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() || s.feed() == nil {
		panic(errors.New("widgets: a Source is nil or a zero value; make one with a function such as NewKeyboard or Interval"))
	}
	return s.feed()
}

// FeedsOf returns the feeds behind the sources.
func FeedsOf[S Source](sources []S) []Feed {
	feeds := make([]Feed, len(sources))
	for i, s := range sources {
		feeds[i] = FeedOf(s)
	}
	return feeds
}

// Subscribe attaches the feeds that are not attached yet. It panics, and attaches
// none, if one needs a View that m lacks.
func (m *Mailbox) Subscribe(feeds ...Feed) {
	for _, feed := range feeds {
		if f, ok := feed.(interface{ NeedsView() bool }); ok && f.NeedsView() && m.View == nil {
			panic(errors.New("widgets: outside an actor a pointer needs a frame, as in NewPointer(frame)"))
		}
	}
	m.subscribing.Lock()
	defer m.subscribing.Unlock()
	for _, feed := range feeds {
		if !m.isClosed() && !slices.Contains(m.feeds, feed) {
			m.feeds = append(m.feeds, feed)
			feed.Attach(m)
		}
	}
}

// Feeds returns those that are attached.
func (m *Mailbox) Feeds() []Feed {
	m.subscribing.Lock()
	defer m.subscribing.Unlock()
	return slices.Clone(m.feeds)
}

// Unsubscribe detaches a feed. Input that it has queued stays.
func (m *Mailbox) Unsubscribe(feed Feed) {
	m.subscribing.Lock()
	defer m.subscribing.Unlock()
	if i := slices.Index(m.feeds, feed); i >= 0 {
		m.feeds = slices.Delete(m.feeds, i, i+1)
		feed.Detach(m)
	}
}

// A Hub keeps the subscribers of a feed that has them in common.
type Hub struct {
	mu    sync.Mutex
	boxes []*Mailbox // replaced, never changed in place
}

// Attach adds a subscriber.
func (h *Hub) Attach(m *Mailbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.boxes = append(slices.Clip(h.boxes), m)
}

// Detach removes a subscriber.
func (h *Hub) Detach(m *Mailbox) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.boxes = slices.DeleteFunc(slices.Clone(h.boxes), func(other *Mailbox) bool { return other == m })
}

// Subscribers returns the subscribers of this moment.
func (h *Hub) Subscribers() []*Mailbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.boxes
}

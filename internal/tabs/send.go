package tabs

import (
	"encoding/binary"
	"slices"

	"github.com/gamebook/gamebook/internal/picture"
)

// An update is on its way to a tab.
type update struct {
	widget string
	sent
	old   *choice
	files []picture.File
}

// wakeUp has a goroutine send the news. A tab that is up to date has none, as a stack outweighs the rest of it.
func (t *Tab) wakeUp() {
	if t.wakeUps.Add(1) > 1 {
		return
	}
	go func() {
		// After a failure the count stays, so nothing more is tried.
		for n := t.wakeUps.Load(); n > 0 && t.Flush() == nil; {
			n = t.wakeUps.Add(-n)
		}
	}()
}

// Flush returns when the transport has taken all that is new. After Leave, nothing follows that.
func (t *Tab) Flush() error {
	t.sending.Lock()
	defer t.sending.Unlock()
	for t.collect(); len(t.waiting) > 0; t.waiting = slices.Delete(t.waiting, 0, 1) {
		if err := t.transport.Send(t.waiting[0]); err != nil {
			return err
		}
	}
	return nil
}

// catchUp sends the news, or leaves them to another goroutine if that would mean waiting.
func (t *Tab) catchUp() {
	if !t.trySend() {
		t.wakeUp()
	}
}

// trySend reports whether the tab is now up to date.
func (t *Tab) trySend() bool {
	eager, ok := t.transport.(EagerTransport)
	if !ok || !t.sending.TryLock() {
		return false
	}
	defer t.sending.Unlock()
	if len(t.waiting) > 0 {
		return false
	}
	t.collect()
	for len(t.waiting) > 0 && eager.TrySend(t.waiting[0]) {
		t.waiting = slices.Delete(t.waiting, 0, 1)
	}
	return len(t.waiting) == 0
}

func (t *Tab) collect() {
	messages, updates := t.news(make([]update, 0, 2))
	t.waiting = append(t.waiting, messages...)
	if len(updates) > 0 {
		t.waiting = append(t.waiting, messageOf(updates))
	}
}

// news returns what t has yet to get, in the memory of updates, and counts it as sent.
func (t *Tab) news(updates []update) (messages []Message, _ []update) {
	p := t.page
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ended || p.tabs[t.origin] != t {
		return nil, nil
	}
	for _, text := range t.remarks {
		messages = append(messages, Message{Data: []byte(text)})
	}
	if p.layout.version > t.version {
		messages = append(messages, Message{Data: p.layout.text})
	}
	for _, s := range p.sections {
		if s.version > t.version {
			messages = append(messages, Message{Data: s.text})
		}
	}
	t.remarks, t.version = nil, p.version
	for id, s := range t.sent {
		if _, shows := p.widgets[id]; !shows {
			delete(t.sent, id)
			updates = append(updates, update{id, sent{s.handle, s.number + 1, nil}, nil, nil})
		}
	}
	for id, choices := range p.widgets {
		if choices == nil {
			continue
		}
		if t.sent[id] == nil {
			t.lastHandle++
			t.sent[id] = &sent{handle: t.lastHandle, picture: nothing}
		}
		s, next := t.sent[id], p.through(choices.of(t.origin), t.origin)
		old := s.picture
		if old == next {
			continue
		}
		files, isReady := t.filesFor(next)
		if !isReady {
			continue
		}
		s.picture = next
		if len(files) > 0 || !old.Equal(next.Picture) {
			s.number++
			updates = append(updates, update{id, *s, old, files})
		}
	}
	return messages, updates
}

// messageOf puts all updates in one message, so that their number meets no limit.
func messageOf(updates []update) (m Message) {
	for _, u := range updates {
		for _, f := range u.files {
			m.Data = appendFile(m.Data, f)
		}
		var id string
		var difference []byte
		switch {
		case u.picture == nil:
		case u.old == nothing || !Differences():
			id, difference = u.widget, u.picture.difference(nothing)
		default:
			difference = u.picture.difference(u.old)
		}
		m.Data = slices.Grow(m.Data, 12+len(id)+len(difference))
		for _, count := range [...]uint64{u.handle, u.number, uint64(len(difference)), uint64(len(id))} {
			m.Data = binary.AppendUvarint(m.Data, count)
		}
		m.Data, m.Widgets = append(append(m.Data, id...), difference...), append(m.Widgets, u.widget)
	}
	return m
}

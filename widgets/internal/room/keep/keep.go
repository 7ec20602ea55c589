// Package keep holds saved rooms, as bytes under keys, and says which process runs each.
// The backends that need a library are in packages of their own, so that cells do not link them.
package keep

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
)

// The limits of every backend.
const (
	MaxRooms = 100_000
	// Unused is how long a room is kept after it was last saved.
	Unused = 30 * 24 * time.Hour
)

// Expires reports whether a key is that of a hall's room, NOTEBOOK/HALL/CODE. Others are kept for good.
func Expires(key string) bool { return strings.Count(key, "/") == 2 }

// leisure is how long a write that nobody waits for gathers others.
const leisure = 250 * time.Millisecond

// The ways in which Take is refused.
var (
	ErrNoRoom = errors.New("there is no such room")
	ErrExists = errors.New("the room exists")
	ErrFull   = errors.New("the limit of rooms is reached")
	// ErrNotNow says that another try may work.
	ErrNotNow = errors.New("the rooms are out of reach")
)

// Elsewhere is the error of Take for a room that another process runs.
type Elsewhere struct {
	Addr    string          // where it takes relayed guests
	Context context.Context // done once it has lost its lease
}

func (*Elsewhere) Error() string { return "another process runs the room" }

// A Mode says whether Take makes a room.
type Mode int

// The modes.
const (
	Old Mode = iota
	New
	OldOrNew
)

// Check returns the error of a Take, if it has one, given whether the room exists and how many do.
func (m Mode) Check(exists bool, rooms int) error {
	switch {
	case exists && m == New:
		return ErrExists
	case !exists && m == Old:
		return ErrNoRoom
	case !exists && rooms >= MaxRooms:
		return ErrFull
	}
	return nil
}

// A Lease is the right to run a room.
type Lease struct {
	Key, Holder string
	// Context is done once the right is lost.
	Context context.Context
}

// A Backend is safe for concurrent use.
type Backend interface {
	// Take returns what was last written for a room, which is empty for a new one.
	Take(key string, mode Mode) (Lease, []byte, error)
	// Write returns once the rooms would survive a kill. It ends a lease under which it refuses one.
	Write(rooms map[Lease][]byte) error
	// Release lets another process take a room.
	Release(Lease)
}

// A Store puts the writes of many rooms together. It is safe for concurrent use.
type Store struct {
	Backend

	writing sync.Mutex // keeps batches in order; taken before mu
	mu      sync.Mutex
	next    *Batch
}

// A Batch is some writes that go together.
type Batch struct {
	store *Store
	rooms map[Lease][]byte
	done  chan struct{}
	err   error
}

// Put queues a write, which begins within a quarter of a second. A later one for the room never lands before it.
func (s *Store) Put(lease Lease, data []byte) *Batch {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		s.next = &Batch{store: s, rooms: map[Lease][]byte{}, done: make(chan struct{})}
		time.AfterFunc(leisure, s.next.write)
	}
	s.next.rooms[lease] = data
	return s.next
}

func (b *Batch) write() {
	s := b.store
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	isDue := s.next == b
	if isDue {
		s.next = nil
	}
	s.mu.Unlock()
	if isDue {
		b.err = s.Write(b.rooms)
		b.rooms = nil
		close(b.done)
	}
}

// Hurry writes the batch now.
func (b *Batch) Hurry() error {
	b.write()
	return b.err
}

// Wait returns once the batch has been written in its own time.
func (b *Batch) Wait() error {
	<-b.done
	return b.err
}

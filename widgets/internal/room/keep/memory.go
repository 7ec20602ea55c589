package keep

import (
	"context"
	"maps"
	"sync"
	"time"
)

// Memory is a Backend that ends with its process. The zero value is empty.
type Memory struct {
	mu    sync.Mutex
	rooms map[string]remembered
	swept time.Time
}

type remembered struct {
	data []byte
	at   time.Time
}

// Take also drops unused rooms, now and then.
func (m *Memory) Take(key string, mode Mode) (Lease, []byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.rooms == nil {
		m.rooms = map[string]remembered{}
	}
	if time.Since(m.swept) > time.Hour {
		m.swept = time.Now()
		maps.DeleteFunc(m.rooms, func(_ string, r remembered) bool { return time.Since(r.at) > Unused })
	}
	old, exists := m.rooms[key]
	if err := mode.Check(exists, len(m.rooms)); err != nil {
		return Lease{}, nil, err
	}
	m.rooms[key] = remembered{old.data, time.Now()}
	return Lease{Key: key, Context: context.Background()}, old.data, nil
}

// Write never fails.
func (m *Memory) Write(rooms map[Lease][]byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	for lease, data := range rooms {
		m.rooms[lease.Key] = remembered{data, time.Now()}
	}
	return nil
}

// Release does nothing, as there is no other process.
func (*Memory) Release(Lease) {}

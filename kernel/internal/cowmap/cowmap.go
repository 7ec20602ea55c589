// Package cowmap has a map whose copies cost the same however large it is.
package cowmap

import (
	"hash/maphash"
	"iter"
	"maps"
)

const shardCount = 256

var seed = maphash.MakeSeed()

// A Map shares its memory with its clones until one of them changes. The zero Map is empty.
// Once a Map has been cloned, only the clone may be changed.
type Map[V any] struct {
	shards [shardCount]map[string]V
	isOwn  [shardCount]bool
}

func shardOf(key string) uint64 { return maphash.String(seed, key) % shardCount }

// Clone returns a copy.
func (m *Map[V]) Clone() *Map[V] { return &Map[V]{shards: m.shards} }

// Get returns the zero value for a key that is not there.
func (m *Map[V]) Get(key string) V { return m.shards[shardOf(key)][key] }

// Lookup also reports whether the key is there.
func (m *Map[V]) Lookup(key string) (V, bool) {
	value, ok := m.shards[shardOf(key)][key]
	return value, ok
}

func (m *Map[V]) writable(key string) map[string]V {
	i := shardOf(key)
	if !m.isOwn[i] {
		own := make(map[string]V, len(m.shards[i])+1)
		maps.Copy(own, m.shards[i])
		m.shards[i], m.isOwn[i] = own, true
	}
	return m.shards[i]
}

// Set adds an entry, or replaces one.
func (m *Map[V]) Set(key string, value V) { m.writable(key)[key] = value }

// Delete removes an entry, if it is there.
func (m *Map[V]) Delete(key string) { delete(m.writable(key), key) }

// All yields the entries in no order.
func (m *Map[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for i := range m.shards {
			for key, value := range m.shards[i] {
				if !yield(key, value) {
					return
				}
			}
		}
	}
}

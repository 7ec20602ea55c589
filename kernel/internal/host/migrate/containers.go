package migrate

import (
	"fmt"
	"reflect"
	"unsafe"
)

func (m *mover) moveMap(dst, src reflect.Value, place string) {
	from, to, old := src.Type(), dst.Type(), copyOf(src)
	id := m.asCopied(identity{src.UnsafePointer(), reflect.MapOf(to.Key(), to.Elem()), 0})
	if m.underLock && m.surveying {
		m.replaced[id.address] = true
	}
	if m.same(from, to) && !m.replaced[id.address] {
		m.keep(dst, src)
		if !m.visited[id] && !m.hasScalarEntries(from) {
			m.visited[id] = true
			m.later(func() { m.moveEntries(view(old, to), old, place) })
		}
		return
	}
	moved, ok := m.copies[id]
	if !ok {
		moved = reflect.MakeMap(to)
		m.copies[id] = moved
		// A survey comes before locks are taken, and has nothing to find among plain entries.
		if !m.surveying || !m.hasScalarEntries(from) {
			m.later(func() { m.moveEntries(moved, old, place) })
		}
	}
	if m.oldCodeRuns && m.same(from, to) && !m.separates {
		m.losses[place] = newMap
	}
	m.set(dst, moved.Convert(to))
}

const newMap = "is a new map, as its keys have changed; a goroutine that holds the old one keeps it"

func (m *mover) hasScalarEntries(t reflect.Type) bool {
	return m.scalars.only(t.Key()) && m.scalars.only(t.Elem())
}

// moveEntries fills one map from another, which may be the same. In that case it touches only
// the entries that change, so that a loop over the map is not upset.
func (m *mover) moveEntries(dst, src reflect.Value, place string) {
	var oldKeys, keys, values []reflect.Value
	inPlace := dst.UnsafePointer() == src.UnsafePointer()
	for entry := src.MapRange(); entry.Next(); {
		key, keyDiffers := m.converted(entry.Key(), dst.Type().Key(), place)
		value, valueDiffers := m.converted(entry.Value(), dst.Type().Elem(), place)
		if !key.Comparable() {
			m.losses[place] = "cannot move, as its keys would no longer be comparable"
			return
		}
		if inPlace && keyDiffers {
			oldKeys = append(oldKeys, entry.Key())
		}
		if !inPlace || keyDiffers || valueDiffers && key.Equal(key) {
			keys, values = append(keys, key), append(values, value)
		}
	}
	if m.surveying {
		m.replaced[src.UnsafePointer()] = m.replaced[src.UnsafePointer()] || len(oldKeys) > 0 && m.oldCodeRuns && len(m.held) == 0
		return
	}
	length := src.Len()
	for _, key := range oldKeys {
		dst.SetMapIndex(key, reflect.Value{})
	}
	for i, key := range keys {
		dst.SetMapIndex(key, values[i])
		if !inPlace {
			m.pace()
		}
	}
	if merged := length - dst.Len(); merged > 0 {
		m.losses[place] = fmt.Sprintf("lost %d of %d entries, whose keys have become equal", merged, length)
	}
}

// channelHeader is the start of the runtime's hchan.
type channelHeader struct {
	length, capacity uint
	buffer           unsafe.Pointer
}

// moveChannel replaces a channel whose elements have a new layout.
func (m *mover) moveChannel(dst, src reflect.Value, place string) {
	if m.same(src.Type().Elem(), dst.Type().Elem()) {
		m.keep(dst, src)
		if header := (*channelHeader)(src.UnsafePointer()); src.Len() > 0 {
			buffer := reflect.SliceAt(src.Type().Elem(), header.buffer, src.Cap())
			m.visitAll(buffer, dst.Type().Elem(), place)
		}
		return
	}
	old := copyOf(view(src, reflect.ChanOf(reflect.BothDir, src.Type().Elem())))
	id := identity{src.UnsafePointer(), reflect.ChanOf(reflect.BothDir, dst.Type().Elem()), 0}
	moved, ok := m.copies[id]
	if !ok {
		moved = copyOf(reflect.MakeChan(id.as, old.Cap()))
		m.copies[id] = moved
		m.losses[place] = "is a new channel with the same buffer; goroutines that hold the old one keep it, with the old type"
		if !m.surveying {
			m.later(func() { m.moveBuffer(moved, old, place) })
		}
	}
	m.set(dst, view(moved, dst.Type()))
}

func (m *mover) moveBuffer(dst, src reflect.Value, place string) {
	for range src.Len() {
		if value, ok := src.TryRecv(); ok {
			value, _ = m.converted(value, dst.Type().Elem(), place)
			dst.TrySend(value)
		}
	}
	if src.Len() > 0 {
		return
	}
	// Only a receive tells whether a channel is closed, and it may meet a waiting sender.
	if value, ok := src.TryRecv(); ok {
		value, _ = m.converted(value, dst.Type().Elem(), place)
		go func() {
			defer func() { _ = recover() }() // The channel was closed first.
			dst.Send(value)
		}()
	} else if value.IsValid() {
		dst.Close()
	}
}

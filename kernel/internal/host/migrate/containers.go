package migrate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
)

func (m *mover) moveMap(dst, src reflect.Value, place string) {
	from, to, old := src.Type(), dst.Type(), copyOf(src)
	id := identity{src.UnsafePointer(), reflect.MapOf(to.Key(), to.Elem()), 0}
	if m.layouts.same(from, to) {
		if m.keep(dst, src); !m.visited[id] && !(m.scalars.only(from.Key()) && m.scalars.only(from.Elem())) {
			m.visited[id] = true
			m.later(func() { m.moveEntries(view(old, to), old, place) })
		}
		return
	}
	moved, ok := m.copies[id]
	if !ok {
		moved = reflect.MakeMapWithSize(to, src.Len())
		m.copies[id] = moved
		m.later(func() { m.moveEntries(moved, old, place) })
	}
	m.set(dst, moved.Convert(to))
}

// moveEntries fills one map from another, which may be the same.
func (m *mover) moveEntries(dst, src reflect.Value, place string) {
	var keys, values []reflect.Value
	changed := dst.UnsafePointer() != src.UnsafePointer()
	for entry := src.MapRange(); entry.Next(); {
		key, keyDiffers := m.converted(entry.Key(), dst.Type().Key(), place)
		value, valueDiffers := m.converted(entry.Value(), dst.Type().Elem(), place)
		keys, values, changed = append(keys, key), append(values, value), changed || keyDiffers || valueDiffers
	}
	if !changed || m.surveying {
		return
	}
	if slices.ContainsFunc(keys, func(key reflect.Value) bool { return !key.Comparable() }) {
		m.losses[place] = "cannot move, as its keys would no longer be comparable"
		return
	}
	dst.Clear()
	for i, key := range keys {
		dst.SetMapIndex(key, values[i])
	}
	if merged := len(keys) - dst.Len(); merged > 0 {
		m.losses[place] = fmt.Sprintf("lost %d of %d entries, whose keys have become equal", merged, len(keys))
	}
}

// moveChannel replaces a channel whose elements have a new layout.
func (m *mover) moveChannel(dst, src reflect.Value, place string) {
	if m.layouts.same(src.Type().Elem(), dst.Type().Elem()) {
		m.keep(dst, src)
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

var syncMapType = reflect.TypeFor[sync.Map]()

// isWaitedOn reports whether goroutines wait on a t at its address.
func isWaitedOn(t reflect.Type) bool {
	return t.PkgPath() == "sync" && slices.Contains([]string{"Mutex", "RWMutex", "WaitGroup", "Cond"}, t.Name())
}

func isAtomicPointer(t reflect.Type) bool {
	return t.PkgPath() == "sync/atomic" && strings.HasPrefix(t.Name(), "Pointer[")
}

// isOpaque reports whether a struct is a library's that must not be looked
// into, since goroutines of its own may be using it.
func isOpaque(t reflect.Type) bool {
	switch root, _, _ := strings.Cut(t.PkgPath(), "/"); {
	case root == "" || mentionsOwn(t) || t.PkgPath() == "sync/atomic" && t.Name() == "Value":
		return false
	case slices.Contains([]string{"sync", "runtime", "reflect", "internal", "os", "time", "net", "testing", "context"}, root),
		strings.Contains(t.PkgPath(), "/gamebook/widgets/internal/"):
		return true
	}
	for f := range t.Fields() {
		if kind := f.Type.Kind(); kind == reflect.Chan || kind == reflect.UnsafePointer || strings.HasPrefix(strings.TrimPrefix(f.Type.String(), "*"), "sync.") {
			return true
		}
	}
	return false
}

// moveConcurrent moves the containers of package sync, which hide their
// contents from reflection, and reports whether src is one.
func (m *mover) moveConcurrent(dst, src reflect.Value, place string) bool {
	switch t := src.Type(); {
	case isAtomicPointer(t):
		// Its first field is a [0]*T, and its last the pointer.
		pointer := func(v reflect.Value) reflect.Value { return view(v.Field(t.NumField()-1), v.Field(0).Type().Elem()) }
		m.move(pointer(dst), pointer(src), place)
	case isWaitedOn(t):
		// Whoever holds it will release the old one, so a copy would stay held for ever.
		if locker, isCond := t.FieldByName("L"); isCond {
			m.move(field(dst, locker.Index[0]), field(src, locker.Index[0]), place)
		} else if addressOf(dst) != addressOf(src) && !src.IsZero() {
			m.losses[place] = "was in use, and starts afresh"
		}
	case t == syncMapType:
		from, entries := (*sync.Map)(addressOf(src)), map[any]any{}
		for key, value := range from.Range {
			entries[key] = value
		}
		m.moveEntries(reflect.ValueOf(entries), reflect.ValueOf(entries), place)
		if !m.surveying {
			refill((*sync.Map)(addressOf(dst)), entries)
		}
	default:
		return false
	}
	return true
}

func refill(dst *sync.Map, entries map[any]any) {
	for key := range dst.Range {
		if _, kept := entries[key]; !kept {
			dst.Delete(key)
		}
	}
	for key, value := range entries {
		dst.Store(key, value)
	}
}

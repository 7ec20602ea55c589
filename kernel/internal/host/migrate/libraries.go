package migrate

import (
	"fmt"
	"reflect"
	"slices"
	"time"
	"unsafe"
)

// A library's struct may point to the user's values, while goroutines of its own use it.
// One with a lock is moved under that lock. One that seems to have goroutines is only
// inspected, so that the user hears of what it keeps.

const (
	lockPatience = 20 * time.Millisecond
	maxInspected = 100_000
)

// isActive reports whether a struct is a library's, and has the means to talk to goroutines.
func isActive(t reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.PkgPath() == "" || mentionsOwn(t) {
		return false
	}
	for f := range t.Fields() {
		if f.Type.Kind() == reflect.Pointer {
			f.Type = f.Type.Elem()
		}
		if kind := f.Type.Kind(); kind == reflect.Chan || kind == reflect.UnsafePointer || isWaitedOn(f.Type) && !isLock(f.Type) {
			return true
		}
	}
	return false
}

// locksOf returns those that are fields of a struct, or that its fields point to.
func locksOf(v reflect.Value) (locks []tryLocker) {
	for i := range v.NumField() {
		if f := reflect.Indirect(field(v, i)); f.IsValid() && isLock(f.Type()) {
			locks = append(locks, f.Addr().Interface().(tryLocker))
		}
	}
	return locks
}

// moveLibrary reports whether src is a library's struct that needs care, which it has then had.
func (m *mover) moveLibrary(dst, src reflect.Value, place string) bool {
	t := src.Type()
	inPlace, locks := addressOf(dst) == addressOf(src), locksOf(src)
	switch {
	case isActive(t):
		if !inPlace && len(locks) > 0 && hasHiddenMap(src) {
			m.obstacle = fmt.Sprintf("%s is a %s that is in use, and cannot be copied. Keep a pointer to it there", place, t)
		}
		m.keep(dst, src)
		m.inspect(src, place)
	case inPlace && len(locks) > 0:
		if !m.whileLocked(locks, func() { m.moveFields(dst, src, place) }) {
			m.inspect(src, place)
		}
	default:
		return false
	}
	return true
}

func hasHiddenMap(v reflect.Value) bool {
	for about, f := range v.Fields() {
		if !about.IsExported() && f.Kind() == reflect.Map && !f.IsNil() {
			return true
		}
	}
	return false
}

// whileLocked does work and all that follows from it, unless a lock cannot be had.
func (m *mover) whileLocked(locks []tryLocker, work func()) (isDone bool) {
	outer, before := m.pending, len(m.held)
	defer func() {
		for _, l := range m.held[before:] {
			l.Unlock()
		}
		m.pending, m.held = outer, m.held[:before]
	}()
	for _, l := range locks {
		if slices.Contains(m.held, l) {
			continue
		}
		for start := time.Now(); !l.TryLock(); time.Sleep(lockPatience / 100) {
			if time.Since(start) > lockPatience {
				return false
			}
		}
		m.held = append(m.held, l)
	}
	m.pending = nil
	work()
	m.finish()
	return true
}

// inspect names holder if anything that it leads to is out of date. It writes nothing,
// and enters a map only under the lock of the struct that has it.
func (m *mover) inspect(holder reflect.Value, place string) {
	queue := []reflect.Value{holder}
	reach := func(v reflect.Value) {
		id := identity{addressOf(v), v.Type(), inspected}
		if !m.visited[id] {
			m.visited[id] = true
			queue = append(queue, v)
		}
	}
	for count := 0; len(queue) > 0 && count < maxInspected; count++ {
		v := queue[0]
		queue = queue[1:]
		if old := m.inspectOne(v, reach); old != nil {
			m.losses[place] = fmt.Sprintf("is a %s, which keeps the old %s; make it again to use the new", title(holder.Type()), title(old))
		}
	}
}

// inspectOne returns the type of an old value that v refers to, or else passes on what v leads to.
func (m *mover) inspectOne(v reflect.Value, reach func(reflect.Value)) (old reflect.Type) {
	switch v.Kind() {
	case reflect.Pointer, reflect.UnsafePointer, reflect.Slice:
		v = settled(v)
		if r := m.regionAt(v.UnsafePointer(), 1); r != nil {
			return r.from
		}
		if v.Kind() == reflect.Pointer && !v.IsNil() {
			reach(v.Elem())
		} else if v.Kind() == reflect.Slice && !m.scalars.only(v.Type().Elem()) {
			for _, element := range v.Seq2() {
				reach(element)
			}
		}
	case reflect.Interface:
		v = settled(v)
		if !v.IsNil() {
			m.met(v.Elem().Type())
			if m.types.isOutdated(v.Elem().Type()) {
				return v.Elem().Type()
			}
			reach(copyOf(v.Elem()))
		}
	case reflect.Func:
		m.noteCode(v)
	case reflect.Struct:
		if !isSealed(v.Type()) {
			m.inspectFields(v, reach)
		}
	default:
	}
	return nil
}

func (m *mover) inspectFields(v reflect.Value, reach func(reflect.Value)) {
	for i := range v.NumField() {
		f := field(v, i)
		if f.Kind() != reflect.Map {
			reach(f)
		} else if locks := locksOf(v); len(locks) > 0 && !(m.scalars.only(f.Type().Key()) && m.scalars.only(f.Type().Elem())) {
			m.whileLocked(locks, func() {
				for key, value := range f.Seq2() {
					reach(copyOf(key))
					reach(copyOf(value))
				}
			})
		}
	}
}

// settled copies a value of several words that another goroutine may be assigning.
func settled(v reflect.Value) reflect.Value {
	bits := func(v reflect.Value) string { return unsafe.String((*byte)(addressOf(v)), v.Type().Size()) }
	for {
		if copied := copyOf(v); bits(copied) == bits(v) {
			return copied
		}
	}
}

package migrate

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"
	"weak"
)

// isSpecial reports whether t is one of the standard containers that hide their contents from reflection.
func isSpecial(t reflect.Type) bool {
	return isWaitedOn(t) || slices.Contains([]string{"sync.Map", "sync.Pool", "sync/atomic.Pointer", "weak.Pointer", "unique.Handle", "reflect.Value"}, genericName(t))
}

func genericName(t reflect.Type) string {
	name, _, _ := strings.Cut(t.Name(), "[")
	return t.PkgPath() + "." + name
}

func (m *mover) moveSpecial(dst, src reflect.Value, place string) {
	// An atomic or a weak pointer starts with a [0]*T, and ends with the pointer.
	pointerType := func(v reflect.Value) reflect.Type { return v.Field(0).Type().Elem() }
	switch genericName(src.Type()) {
	case "sync/atomic.Pointer":
		pointer := func(v reflect.Value) reflect.Value { return view(v.Field(v.NumField()-1), pointerType(v)) }
		m.move(pointer(dst), pointer(src), place)
	case "weak.Pointer":
		// Its representation is the same whatever it points to.
		target := unsafe.Pointer((*weak.Pointer[byte])(addressOf(src)).Value())
		moved, differs := m.converted(reflect.NewAt(pointerType(src), unsafe.Pointer(&target)).Elem(), pointerType(dst), place)
		if differs || addressOf(dst) != addressOf(src) {
			m.set(dst, view(copyOf(reflect.ValueOf(weak.Make((*byte)(moved.UnsafePointer())))), dst.Type()))
		}
	case "unique.Handle":
		if src.Type() == dst.Type() {
			m.keep(dst, src)
			m.inspect(src, place)
		} else if !src.IsZero() {
			m.move(field(dst, 0), field(src, 0), place)
			m.losses[place] = "has its value, but equals no handle that is made from now on"
		}
	case "reflect.Value":
		m.keep(dst, src)
		if v := *(*reflect.Value)(addressOf(src)); v.IsValid() && m.types.isOutdated(v.Type()) {
			m.losses[place] = fmt.Sprintf("is a reflect.Value, which keeps the old %s", title(v.Type()))
		}
	case "sync.Pool":
		m.hasPool = true
		maker := func(v reflect.Value) reflect.Value { return v.FieldByName("New") }
		m.move(maker(dst), maker(src), place)
	case "sync.Map":
		m.moveSyncMap((*sync.Map)(addressOf(dst)), (*sync.Map)(addressOf(src)), place)
	default:
		m.moveWaitedOn(dst, src, place)
	}
}

func (m *mover) moveSyncMap(dst, src *sync.Map, place string) {
	type entry struct{ oldKey, key, value any }
	var changed []entry
	for key, value := range src.Range {
		e, before := entry{key, key, value}, m.writes
		for _, part := range []*any{&e.key, &e.value} {
			moved, _ := m.converted(reflect.ValueOf(part).Elem(), reflect.TypeFor[any](), place)
			*part = moved.Interface()
		}
		if m.writes != before || dst != src {
			changed = append(changed, e)
		}
	}
	for _, e := range changed {
		if m.surveying {
			return
		}
		dst.Store(e.key, e.value)
		if e.key != e.oldKey {
			dst.Delete(e.oldKey)
		}
	}
}

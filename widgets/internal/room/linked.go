package room

import (
	"reflect"
	"unsafe"
)

// linkedTypes yields the named types of the program, those of newer cells later. A new process
// has no other way to know the type of a saved timer's message, or of what an interface held.
func linkedTypes(yield func(reflect.Type) bool) {
	sections, offsets := typelinks()
	for i, section := range sections {
		for _, offset := range offsets[i] {
			var value any
			(*[2]unsafe.Pointer)(unsafe.Pointer(&value))[0] = unsafe.Add(section, offset)
			// The list has no named types, but a pointer to each.
			if t := reflect.TypeOf(value); t.Kind() == reflect.Pointer && t.Elem().Name() != "" && !yield(t.Elem()) {
				return
			}
		}
	}
}

//go:linkname typelinks reflect.typelinks
func typelinks() (sections []unsafe.Pointer, offsets [][]int32)

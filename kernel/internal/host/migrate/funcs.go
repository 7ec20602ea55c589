package migrate

import (
	"path"
	"reflect"
	"regexp"
	"runtime"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

var closureName = regexp.MustCompile(`\.func\d+|-fm$`)

// moveFunc keeps a function value, which is old code. If its signature has a
// new layout, its arguments are converted back at each call.
func (m *mover) moveFunc(dst, src reflect.Value, place string) {
	if fn := runtime.FuncForPC(src.Pointer()); fn != nil && closureName.MatchString(fn.Name()) {
		if file, _ := fn.FileLine(src.Pointer()); strings.HasPrefix(path.Base(file), protocol.CellFilePrefix) {
			m.closureFiles[path.Base(file)] = true
		}
	}
	if m.layouts.same(src.Type(), dst.Type()) {
		m.keep(dst, src)
		return
	}
	m.losses[place] = "is a function value that keeps working with the old type; assign it again to use the new"
	m.set(dst, adapt(copyOf(src), dst.Type()))
}

func adapt(old reflect.Value, to reflect.Type) reflect.Value {
	call := old.Call
	if to.IsVariadic() {
		call = old.CallSlice
	}
	return reflect.MakeFunc(to, func(arguments []reflect.Value) []reflect.Value {
		back := newMover(newVersions())
		olds := make([]reflect.Value, len(arguments))
		for i, argument := range arguments {
			olds[i], _ = back.converted(argument, old.Type().In(i), "")
		}
		back.finish()
		results := call(olds)

		// What the function changed through a pointer or slice goes back where it came from.
		forth := newMover(newVersions())
		for _, pair := range back.pairs {
			forth.pairBack(pair)
		}
		for i, result := range results {
			results[i], _ = forth.converted(result, to.Out(i), "")
		}
		forth.finish()
		return results
	})
}

// A copyPair is a pointer or slice, with the copy that a move made of what it points to.
type copyPair struct{ original, copied reflect.Value }

// pairBack makes the original the destination of its copy.
func (m *mover) pairBack(pair copyPair) {
	original, copied := pair.original, pair.copied
	if original.Kind() == reflect.Pointer {
		m.copies[identity{copied.UnsafePointer(), original.Type(), 0}] = original
		m.later(func() { m.move(original.Elem(), copied.Elem(), "") })
	} else {
		m.copies[identity{copied.UnsafePointer(), original.Type().Elem(), copied.Cap() + 1}] = original
		m.later(func() { m.moveElements(original, copied, "") })
	}
}

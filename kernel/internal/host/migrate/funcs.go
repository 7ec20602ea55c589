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
	m.noteCode(src)
	if m.same(src.Type(), dst.Type()) {
		m.keep(dst, src)
		return
	}
	m.losses[place] = "is a function value that keeps working with the old type; assign it again to use the new"
	m.set(dst, adapt(copyOf(src), dst.Type(), m.types.numberingsOnly()))
}

// noteCode notes where a function value comes from.
func (m *mover) noteCode(f reflect.Value) {
	fn := runtime.FuncForPC(f.Pointer())
	if fn == nil {
		return
	}
	file, _ := fn.FileLine(f.Pointer())
	closure := closureName.FindStringIndex(fn.Name())
	switch file = path.Base(file); {
	case closure == nil:
		m.names[strings.TrimPrefix(fn.Name(), "main.")] = true
	case strings.HasPrefix(file, protocol.CellFilePrefix):
		m.closureFiles[file], m.names[file] = true, true
	default:
		m.libraryClosures[path.Ext(fn.Name()[:closure[0]])] = true // Inlining changes the rest.
	}
}

func adapt(old reflect.Value, to reflect.Type, types *versions) reflect.Value {
	call := old.Call
	if to.IsVariadic() {
		call = old.CallSlice
	}
	return reflect.MakeFunc(to, func(arguments []reflect.Value) []reflect.Value {
		back := newMover(types)
		olds := make([]reflect.Value, len(arguments))
		for i, argument := range arguments {
			olds[i], _ = back.converted(argument, old.Type().In(i), "")
		}
		back.finish()
		results := call(olds)

		// What the function changed through a pointer or slice goes back where it came from.
		forth := newMover(types)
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

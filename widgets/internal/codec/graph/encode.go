package graph

import (
	"encoding"
	"encoding/hex"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strconv"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/rewind/clone"
)

// A place is some memory, seen as a type.
type place struct {
	address unsafe.Pointer
	typ     reflect.Type
}

func target(pointer reflect.Value) place {
	return place{pointer.UnsafePointer(), pointer.Type().Elem()}
}

// isKept reports whether a value of type t is left for the reader to supply.
func isKept(t reflect.Type) bool {
	if t.Kind() == reflect.Map {
		t = t.Elem()
	}
	return !clone.IsData(t) && t != reflect.TypeFor[time.Time]()
}

// isGenerator reports whether t is a source of random numbers, whose fields are
// not a promise.
func isGenerator(t reflect.Type) bool {
	return t == reflect.TypeFor[rand.PCG]() || t == reflect.TypeFor[rand.ChaCha8]()
}

type encoder struct {
	*Codec
	plain codec.Encoder
	// The first pass finds what pointers lead to. A second is needed if any of that lies within another value.
	surveying bool
	ids       map[place]json.Number
	within    map[place]bool
	written   map[place]bool
	// next says how the next value is reached.
	next struct{ byPointer, asItIs bool }
}

// Encode returns the tree of what pointer points to, which clone must be able to copy.
func (c *Codec) Encode(pointer any) (tree any, err error) {
	e := &encoder{Codec: c, surveying: true, ids: map[place]json.Number{}, within: map[place]bool{}, written: map[place]bool{}}
	e.plain.Special = e.special
	tree, err = e.plain.Encode(reflect.ValueOf(pointer).Elem())
	for _, inner := range c.inner {
		if _, isTarget := e.ids[inner]; isTarget {
			e.within[inner] = true
		}
	}
	clear(c.inner)
	c.inner = c.inner[:0]
	if err != nil || len(e.within) == 0 {
		return tree, err
	}
	e.surveying, e.written = false, map[place]bool{}
	return e.plain.Encode(reflect.ValueOf(pointer).Elem())
}

func (e *encoder) special(v reflect.Value) (tree any, taken bool, err error) {
	next := e.next
	e.next.byPointer, e.next.asItIs = false, false
	if next.asItIs {
		return nil, false, nil
	}
	here := target(v.Addr())
	if e.surveying && !next.byPointer && v.Type().Size() > 0 {
		e.inner = append(e.inner, here)
	}
	tree, err = e.content(v)
	if id, isTarget := e.ids[here]; isTarget {
		tree = map[string]any{"@id": id, "@value": tree}
	}
	return tree, true, err
}

func (e *encoder) content(v reflect.Value) (any, error) {
	switch kind := v.Kind(); {
	case kind >= reflect.Chan && kind <= reflect.Slice && v.IsNil():
		return nil, nil
	case isKept(v.Type()), kind == reflect.Interface && isKept(v.Elem().Type()):
		return map[string]any{"@is": "kept"}, nil
	case isGenerator(v.Type()):
		data, err := v.Addr().Interface().(encoding.BinaryMarshaler).MarshalBinary()
		return hex.EncodeToString(data), err
	case kind == reflect.Func:
		name := e.functionName(v)
		e.functions[name] = reflect.ValueOf(v.Interface())
		return map[string]any{"@func": name}, nil
	case kind == reflect.Interface:
		e.learnType(v.Elem().Type())
		tree, err := e.plain.Encode(v.Elem())
		return map[string]any{"@type": e.name(v.Elem().Type()), "@value": tree}, err
	case kind == reflect.Pointer:
		return e.pointer(v)
	}
	e.next.asItIs = true
	defer func() { e.next.asItIs = false }()
	tree, err := e.plain.Encode(v)
	if object, ok := tree.(map[string]any); ok && v.Kind() == reflect.Map && hasMark(object) {
		tree = map[string]any{"@map": object}
	}
	return tree, err
}

// hasMark reports whether a map's own keys could be taken for those of this package.
func hasMark(object map[string]any) bool {
	for key := range object {
		if key != "" && key[0] == '@' {
			return true
		}
	}
	return false
}

func (e *encoder) pointer(v reflect.Value) (any, error) {
	to := target(v)
	if to.address == unsafe.Pointer(e.random) {
		return map[string]any{"@is": "Rand"}, nil
	}
	if to.typ.Size() > 0 {
		if _, known := e.ids[to]; !known {
			e.ids[to] = json.Number(strconv.Itoa(len(e.ids) + 1))
		}
		if e.written[to] || !e.surveying && e.within[to] {
			return map[string]any{"@ref": e.ids[to]}, nil
		}
		e.written[to] = true
	}
	e.next.byPointer = true
	tree, err := e.plain.Encode(v.Elem())
	return map[string]any{"@to": tree}, err
}

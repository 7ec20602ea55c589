package clone

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"

	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// Diff returns a codec.FieldError about the first part of got that is not as in
// want, or nil. Any two handles or functions count as the same, and so do the
// entries of maps whose keys hold pointers.
func Diff(got, want any) error {
	return new(comparison).diff(reflect.ValueOf(&got).Elem(), reflect.ValueOf(&want).Elem())
}

// A comparison walks two values side by side.
type comparison struct{ seen map[visit]bool }

type visit struct {
	a, b   unsafe.Pointer
	length int
	typ    reflect.Type
}

// isNew notes a pair of pointers, slices or maps.
func (c *comparison) isNew(a, b reflect.Value) bool {
	v := visit{a: a.UnsafePointer(), b: b.UnsafePointer(), typ: a.Type()}
	if a.Kind() == reflect.Slice {
		v.length = a.Len()
	}
	if c.seen[v] {
		return false
	}
	if c.seen == nil {
		c.seen = map[visit]bool{}
	}
	c.seen[v] = true
	return true
}

func differs(got, want reflect.Value) error {
	describe := func(v reflect.Value) string { return pretty.Cut(pretty.Value(v.Interface()), 80) }
	return codec.Problem("is %s, and was %s", describe(got), describe(want))
}

func (c *comparison) diff(got, want reflect.Value) error {
	same := true
	switch kind := got.Kind(); {
	case got.CanFloat():
		same = got.Float() == want.Float() || got.Float() != got.Float() && want.Float() != want.Float()
	case kind <= reflect.Complex128, kind == reflect.String:
		same = got.Equal(want)
	case got.Type() == reflect.TypeFor[time.Time]():
		same = got.Interface().(time.Time).Equal(want.Interface().(time.Time))
	case !IsData(got.Type()):
	case kind == reflect.Struct:
		got, want = codec.Addressable(got), codec.Addressable(want)
		for i := range got.NumField() {
			if err := c.diff(codec.Field(got, i), codec.Field(want, i)); err != nil {
				return codec.Within("."+got.Type().Field(i).Name, err)
			}
		}
	case kind == reflect.Array, kind == reflect.Slice, kind == reflect.Map:
		return c.diffCollections(got, want)
	case kind != reflect.Pointer && kind != reflect.Interface:
	case got.IsNil() || want.IsNil():
		same = got.IsNil() == want.IsNil()
	case got.Elem().Type() != want.Elem().Type():
		same = false
	case kind == reflect.Interface || got.UnsafePointer() != want.UnsafePointer() && c.isNew(got, want):
		return c.diff(got.Elem(), want.Elem())
	}
	if !same {
		return differs(got, want)
	}
	return nil
}

func (c *comparison) diffCollections(got, want reflect.Value) error {
	switch {
	case got.Len() != want.Len():
		return codec.Problem("has %d elements, and had %d", got.Len(), want.Len())
	case got.Len() == 0, got.Kind() != reflect.Array && !c.isNew(got, want):
	case got.Kind() == reflect.Slice && sameBytes(got.UnsafePointer(), want.UnsafePointer(), uintptr(got.Len())*got.Type().Elem().Size()):
	case got.Kind() == reflect.Map:
		for key, value := range entries(got) {
			if other := want.MapIndex(key); other.IsValid() {
				if err := c.diff(value, other); err != nil {
					return codec.Within(keyStep(key), err)
				}
			} else if key.Equal(key) && !holdsPointer(key) {
				return codec.Within(keyStep(key), codec.Problem("is there, and was not"))
			}
		}
	default:
		for i := range got.Len() {
			if err := c.diff(got.Index(i), want.Index(i)); err != nil {
				return codec.Within(fmt.Sprintf("[%d]", i), err)
			}
		}
	}
	return nil
}

func holdsPointer(key reflect.Value) (holds bool) {
	switch key.Kind() {
	case reflect.Interface:
		return holdsPointer(key.Elem())
	case reflect.Struct:
		for i := range key.NumField() {
			holds = holds || holdsPointer(key.Field(i))
		}
	case reflect.Array:
		for i := range key.Len() {
			holds = holds || holdsPointer(key.Index(i))
		}
	default:
	}
	return holds || key.Kind() == reflect.Pointer
}

// Patch gives what state points to the parts of after that are not as in before.
// It does nothing unless all three are pointers of one type.
func Patch(state, before, after any) {
	if t := reflect.TypeOf(state); t.Kind() == reflect.Pointer && t == reflect.TypeOf(before) && t == reflect.TypeOf(after) {
		new(comparison).patch(reflect.ValueOf(state), reflect.ValueOf(before), reflect.ValueOf(after))
	}
}

func (c *comparison) patch(state, before, after reflect.Value) {
	switch kind := state.Kind(); {
	case new(comparison).diff(after, before) == nil:
	case kind == reflect.Struct && IsData(state.Type()):
		for i := range state.NumField() {
			c.patch(codec.Field(state, i), codec.Field(before, i), codec.Field(after, i))
		}
	case (kind == reflect.Array || kind == reflect.Slice) && state.Len() == before.Len() && state.Len() == after.Len():
		for i := range state.Len() {
			c.patch(state.Index(i), before.Index(i), after.Index(i))
		}
	case kind == reflect.Pointer && !state.IsNil() && !before.IsNil() && !after.IsNil():
		if c.isNew(state, after) {
			c.patch(state.Elem(), before.Elem(), after.Elem())
		}
	default:
		state.Set(after)
	}
}

// Counterpart finds the number that variable points to within a, and returns a
// pointer to the same place in b. It returns nil if either has no such place.
func Counterpart(variable, a, b any) any {
	return new(comparison).counterpart(reflect.ValueOf(variable), reflect.ValueOf(a), reflect.ValueOf(b))
}

func (c *comparison) counterpart(variable, a, b reflect.Value) (found any) {
	if !a.IsValid() || !b.IsValid() || a.Type() != b.Type() {
		return nil
	}
	switch kind := a.Kind(); {
	case kind <= reflect.Complex128:
		if a.CanAddr() && b.CanAddr() && address(a) == variable.UnsafePointer() {
			return b.Addr().Interface()
		}
	case !IsData(a.Type()):
	case kind == reflect.Interface, kind == reflect.Pointer && c.isNew(a, b):
		return c.counterpart(variable, a.Elem(), b.Elem())
	case kind == reflect.Struct:
		a, b = codec.Addressable(a), codec.Addressable(b)
		for i := 0; i < a.NumField() && found == nil; i++ {
			found = c.counterpart(variable, codec.Field(a, i), codec.Field(b, i))
		}
	case kind == reflect.Array, kind == reflect.Slice && c.isNew(a, b):
		for i := 0; i < min(a.Len(), b.Len()) && found == nil; i++ {
			found = c.counterpart(variable, a.Index(i), b.Index(i))
		}
	case kind == reflect.Map && c.isNew(a, b):
		for entry := a.MapRange(); found == nil && entry.Next(); {
			found = c.counterpart(variable, entry.Value(), b.MapIndex(entry.Key()))
		}
	}
	return found
}

package actor

import (
	"fmt"
	"reflect"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/internal/readable"
)

// mistakesOf describes what is wrong with a handler's type although it compiles.
func mistakesOf(t reflect.Type) []string {
	base := t
	if t.Kind() == reflect.Pointer {
		base = t.Elem()
	}
	name, pointer := readable.Type(base), reflect.PointerTo(base)
	var found []string
	optional := func(method string, exists bool, wanted reflect.Type, signature string) {
		switch {
		case !exists || t.Implements(wanted):
		case pointer.Implements(wanted):
			found = append(found, fmt.Sprintf("%s.%s is never called, because it needs a pointer. Start the actor with &%[1]s{…}.", name, method))
		default:
			found = append(found, fmt.Sprintf("%s.%s is never called, because its signature is not %s.", name, method, signature))
		}
	}
	// Constant names let the linker go on dropping other unused methods.
	_, hasInit := pointer.MethodByName("Init")
	optional("Init", hasInit, reflect.TypeFor[Initializer](), "Init(c *actor.Context)")
	_, hasView := pointer.MethodByName("View")
	optional("View", hasView, reflect.TypeFor[Viewer](), "View() any")

	if losesChanges(base, reflect.TypeFor[Handler]()) {
		found = append(found, copyMistake(base, "Handle"))
	}
	visitTypes(t, map[reflect.Type]bool{}, func(part reflect.Type) {
		if losesChanges(part, reflect.TypeFor[scene.Animation]()) {
			found = append(found, copyMistake(part, "Step"))
		}
	})
	return found
}

func copyMistake(t reflect.Type, method string) string {
	return fmt.Sprintf("%s.%s works on a copy, so any change that it makes to the fields is lost. Give it the receiver *%[1]s.",
		readable.Type(t), method)
}

// losesChanges reports whether t is a struct that has the interface's method on
// its value, and has state but nowhere that such a method could keep a change.
func losesChanges(t, iface reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.Size() > 0 && t.Implements(iface) && isSelfContained(t)
}

func isSelfContained(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			if !isSelfContained(t.Field(i).Type) {
				return false
			}
		}
		return true
	case reflect.Array:
		return isSelfContained(t.Elem())
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Chan, reflect.Func, reflect.Interface, reflect.UnsafePointer:
		return false
	default:
		return true
	}
}

// visitTypes visits t and the types of which it is made.
func visitTypes(t reflect.Type, seen map[reflect.Type]bool, visit func(reflect.Type)) {
	if seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	switch t.Kind() {
	case reflect.Struct:
		for i := range t.NumField() {
			visitTypes(t.Field(i).Type, seen, visit)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		visitTypes(t.Elem(), seen, visit)
	}
}

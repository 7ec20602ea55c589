package actor

import (
	"fmt"
	"reflect"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

// mistakesOf describes what is wrong with a handler's type although it compiles.
func mistakesOf(t reflect.Type) []string {
	base := t
	if t.Kind() == reflect.Pointer {
		base = t.Elem()
	}
	name, pointer := pretty.Type(base), reflect.PointerTo(base)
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
	_, hasViewFor := pointer.MethodByName("ViewFor")
	optional("ViewFor", hasViewFor, reflect.TypeFor[PrivateViewer](), "ViewFor(widgets.Origin) any")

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
		pretty.Type(t), method)
}

// losesChanges reports whether t is a struct that has the interface's method on
// its value, although it seems to hold state: a number, a bool, or nothing but
// plain data. What the method assigns cannot be seen from here.
func losesChanges(t, iface reflect.Type) bool {
	if t.Kind() != reflect.Struct || t.Size() == 0 || !t.Implements(iface) {
		return false
	}
	for field := range t.Fields() {
		if field.Anonymous && field.Type.Implements(iface) && !losesChanges(field.Type, iface) {
			return false // the method may be this field's
		}
	}
	return holds(t, isNumberOrBool) || !holds(t, isReference)
}

// holds reports whether a copy of a t includes a value of such a kind.
func holds(t reflect.Type, matches func(reflect.Kind) bool) bool {
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			if holds(field.Type, matches) {
				return true
			}
		}
		return false
	case reflect.Array:
		return holds(t.Elem(), matches)
	default:
		return matches(t.Kind())
	}
}

func isNumberOrBool(k reflect.Kind) bool { return reflect.Bool <= k && k <= reflect.Complex128 }

func isReference(k reflect.Kind) bool { return k != reflect.String && !isNumberOrBool(k) }

// visitTypes visits t and the types of which it is made.
func visitTypes(t reflect.Type, seen map[reflect.Type]bool, visit func(reflect.Type)) {
	if seen[t] {
		return
	}
	seen[t] = true
	visit(t)
	switch t.Kind() {
	case reflect.Struct:
		for field := range t.Fields() {
			visitTypes(field.Type, seen, visit)
		}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
		visitTypes(t.Elem(), seen, visit)
	}
}

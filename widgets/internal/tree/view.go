package tree

import (
	"reflect"
	"slices"
)

// viewOf returns what v chooses to be shown as, which is v if it has no View.
// A view of a type that has been asked already is shown as it is, so a View may
// return its own receiver.
func viewOf(v any) any {
	var asked []reflect.Type
	for {
		viewer, ok := v.(interface{ View() any })
		r := reflect.ValueOf(v)
		if !ok || r.Kind() == reflect.Pointer && r.IsNil() || slices.Contains(asked, r.Type()) {
			return v
		}
		asked = append(asked, r.Type())
		v = viewer.View()
	}
}

// Package shape has helpers for reflection that the host and the widgets share.
package shape

import "reflect"

// Parts lists the types that t is directly made of.
func Parts(t reflect.Type) []reflect.Type {
	var found []reflect.Type
	switch t.Kind() {
	case reflect.Map:
		found = []reflect.Type{t.Key(), t.Elem()}
	case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Chan:
		found = []reflect.Type{t.Elem()}
	case reflect.Struct:
		for field := range t.Fields() {
			found = append(found, field.Type)
		}
	case reflect.Interface:
		for method := range t.Methods() {
			found = append(found, method.Type)
		}
	case reflect.Func:
		for in := range t.Ins() {
			found = append(found, in)
		}
		for out := range t.Outs() {
			found = append(found, out)
		}
	default:
	}
	return found
}

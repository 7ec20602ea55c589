package migrate

import (
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// versions tells the current version of each of the notebook's types.
type versions struct {
	current map[string]reflect.Type // by name
	known   map[reflect.Type]bool   // which leaves out types local to a function
}

func newVersions() *versions {
	return &versions{map[string]reflect.Type{}, map[reflect.Type]bool{}}
}

var ownName = regexp.MustCompile(`(^|[^\w/.])main\.`)

// mentionsOwn reports whether t is, or is made from, a type of the notebook.
func mentionsOwn(t reflect.Type) bool { return ownName.MatchString(t.String()) }

// title is a type's name as the user writes it.
func title(t reflect.Type) string { return ownName.ReplaceAllString(t.String(), "$1") }

// register makes t and the types in it current, and reports whether any of
// them replaces another.
func (v *versions) register(t reflect.Type) (replaced bool) {
	if !mentionsOwn(t) {
		return false
	}
	// A struct's name does not tell the versions of its fields apart, but it has
	// a new version whenever they do.
	previous := v.current[t.String()]
	if previous == t {
		return false
	}
	v.current[t.String()], v.known[t] = t, true
	replaced = previous != nil
	for _, part := range parts(t) {
		replaced = v.register(part) || replaced
	}
	return replaced
}

// alias makes t the successor of a type that had this name, and reports whether that is new.
func (v *versions) alias(name string, t reflect.Type) (replaced bool) {
	previous := v.current["main."+name]
	if previous != nil {
		v.current["main."+name] = t
	}
	return previous != nil && previous != t
}

// parts lists the types that t is directly made of.
func parts(t reflect.Type) []reflect.Type {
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

// successor returns the current version of t, or t if it has none.
func (v *versions) successor(t reflect.Type) reflect.Type {
	if !mentionsOwn(t) {
		return t
	}
	if t.Name() == "" {
		switch t.Kind() {
		case reflect.Pointer:
			return reflect.PointerTo(v.successor(t.Elem()))
		case reflect.Slice:
			return reflect.SliceOf(v.successor(t.Elem()))
		case reflect.Array:
			return reflect.ArrayOf(t.Len(), v.successor(t.Elem()))
		case reflect.Chan:
			return reflect.ChanOf(t.ChanDir(), v.successor(t.Elem()))
		case reflect.Map:
			if key := v.successor(t.Key()); key.Comparable() {
				return reflect.MapOf(key, v.successor(t.Elem()))
			}
		default:
		}
	}
	isLocal := t.Name() != "" && !v.known[t] && !strings.Contains(t.Name(), "[")
	if current := v.current[t.String()]; current != nil && !isLocal {
		return current
	}
	return t
}

// isOutdated reports whether t is made from a type that has been replaced.
func (v *versions) isOutdated(t reflect.Type) bool {
	seen := map[reflect.Type]bool{}
	var visit func(t reflect.Type) bool
	visit = func(t reflect.Type) bool {
		if seen[t] || !mentionsOwn(t) {
			return false
		}
		seen[t] = true
		return v.known[t] && v.current[t.String()] != t || slices.ContainsFunc(parts(t), visit)
	}
	return visit(t)
}

type typePair struct{ from, to reflect.Type }

// layouts remembers which pairs of types lay their values out alike.
type layouts map[typePair]bool

// same reports whether memory of one type, and all that it points to, can be
// read as the other.
func (l layouts) same(from, to reflect.Type) bool {
	if from == to {
		return true
	}
	result, ok := l[typePair{from, to}]
	if !ok {
		result = alike(from, to, map[typePair]bool{})
		l[typePair{from, to}] = result
	}
	return result
}

func alike(a, b reflect.Type, assumed map[typePair]bool) bool {
	if a == b || assumed[typePair{a, b}] {
		return true
	}
	assumed[typePair{a, b}] = true
	partsOfA, partsOfB := parts(a), parts(b)
	if a.Kind() != b.Kind() || a.Size() != b.Size() || a.String() != b.String() || len(partsOfA) != len(partsOfB) {
		return false
	}
	if a.Kind() == reflect.Func && (a.NumIn() != b.NumIn() || a.IsVariadic() != b.IsVariadic()) || a.Kind() == reflect.Array && a.Len() != b.Len() {
		return false
	}
	for i := range partsOfA {
		if a.Kind() == reflect.Struct && a.Field(i).Name != b.Field(i).Name ||
			a.Kind() == reflect.Interface && a.Method(i).Name != b.Method(i).Name ||
			!alike(partsOfA[i], partsOfB[i], assumed) {
			return false
		}
	}
	return true
}

// related reports whether a value of one type may have a place in the other.
// The versions of a named type are judged part by part, as values are met.
func related(from, to reflect.Type) bool {
	kind := from.Kind()
	switch {
	case from == to || isNumber(from) && isNumber(to):
		return true
	case kind != to.Kind():
		return false
	case kind == reflect.String || kind == reflect.Bool || kind == reflect.Interface:
		return true
	case kind == reflect.Func && (from.NumIn() != to.NumIn() || from.NumOut() != to.NumOut() || from.IsVariadic() != to.IsVariadic()):
		return false
	case from.Name() != "" && to.Name() != "":
		return from.String() == to.String()
	}
	return kind == reflect.Struct || slices.EqualFunc(parts(from), parts(to), related)
}

// scalars remembers which types hold nothing that a move could change in place.
type scalars map[reflect.Type]bool

func (s scalars) only(t reflect.Type) bool {
	result, ok := s[t]
	if ok {
		return result
	}
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func:
	case reflect.Array:
		result = t.Len() == 0 || s.only(t.Elem())
	case reflect.Struct:
		result = !isAtomicPointer(t) && !isWaitedOn(t) && t != syncMapType
		if !isOpaque(t) {
			for field := range t.Fields() {
				result = result && s.only(field.Type)
			}
		}
	default:
		result = true
	}
	s[t] = result
	return result
}

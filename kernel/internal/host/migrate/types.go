package migrate

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/internal/opaque"
	"github.com/gamebook/gamebook/internal/shape"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// versions tells the current version of each of the notebook's types.
type versions struct {
	current map[string]reflect.Type // by name
	base    *versions               // of a draft, for the names that it lacks

	// A draft shares these with its base, since they hold whether or not it is committed.
	known     map[reflect.Type]bool // which leaves out types local to a function
	numbering map[reflect.Type]int  // how many of its renumberings an enumeration has had

	renumberings map[string][]protocol.Renumbering // by the name of the enumeration
}

func newVersions() *versions {
	return &versions{current: map[string]reflect.Type{}, known: map[reflect.Type]bool{}, numbering: map[reflect.Type]int{}}
}

// draft returns versions to change, which v takes over when they are committed.
func (v *versions) draft(renumberings map[string][]protocol.Renumbering) *versions {
	d := *v
	d.current, d.base = map[string]reflect.Type{}, v
	if renumberings != nil {
		d.renumberings = renumberings
	}
	return &d
}

func (v *versions) commit() {
	maps.Copy(v.base.current, v.current)
	v.base.renumberings = v.renumberings
}

func (v *versions) named(name string) reflect.Type {
	if t := v.current[name]; t != nil || v.base == nil {
		return t
	}
	return v.base.current[name]
}

var ownName = regexp.MustCompile(`(^|[^\w/.])main\.`)

var typeNames sync.Map

// nameOf is t.String(), for which the runtime searches all modules each time.
func nameOf(t reflect.Type) string {
	name, ok := typeNames.Load(t)
	if !ok {
		name, _ = typeNames.LoadOrStore(t, t.String())
	}
	return name.(string)
}

// mentionsOwn reports whether t is, or is made from, a type of the notebook.
func mentionsOwn(t reflect.Type) bool { return ownName.MatchString(nameOf(t)) }

// title is a type's name as the user writes it.
func title(t reflect.Type) string { return ownName.ReplaceAllString(nameOf(t), "$1") }

// register makes t and the types in it current, and reports whether any of
// them replaces another.
func (v *versions) register(t reflect.Type) (replaced bool) {
	if !mentionsOwn(t) {
		return false
	}
	// A struct's name does not tell the versions of its fields apart, but it has
	// a new version whenever they do.
	previous := v.named(nameOf(t))
	if previous == t {
		return false
	}
	v.current[nameOf(t)], v.known[t] = t, true
	if isNumber(t) && t.PkgPath() == "main" && v.renumberings[t.Name()] != nil {
		v.numbering[t] = len(v.renumberings[t.Name()])
	}
	replaced = previous != nil
	for _, part := range shape.Parts(t) {
		replaced = v.register(part) || replaced
	}
	return replaced
}

// alias makes t the successor of a type that had this name, and reports whether that is new.
func (v *versions) alias(name string, t reflect.Type) (replaced bool) {
	previous := v.named("main." + name)
	if previous != nil {
		v.current["main."+name] = t
	}
	return previous != nil && previous != t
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
	if current := v.named(nameOf(t)); current != nil && !isLocal {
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
		return v.known[t] && v.named(nameOf(t)) != t || slices.ContainsFunc(shape.Parts(t), visit)
	}
	return visit(t)
}

type typePair struct{ from, to reflect.Type }

// same reports whether memory of one type, and all that it points to, can be
// read as the other.
func (m *mover) same(from, to reflect.Type) bool {
	if from == to {
		return true
	}
	result, ok := m.layouts[typePair{from, to}]
	if !ok {
		result = m.types.alike(from, to, map[typePair]bool{})
		m.layouts[typePair{from, to}] = result
	}
	return result
}

// fits is like same, but lets either be a conversion of the other.
func (m *mover) fits(a, b reflect.Type) bool {
	return m.same(a, b) || !m.types.isRenumbered(a, b) && a.Kind() == b.Kind() && a.Size() == b.Size() && a.ConvertibleTo(b)
}

func (v *versions) alike(a, b reflect.Type, assumed map[typePair]bool) bool {
	if a == b || assumed[typePair{a, b}] {
		return true
	}
	assumed[typePair{a, b}] = true
	partsOfA, partsOfB := shape.Parts(a), shape.Parts(b)
	if a.Kind() != b.Kind() || a.Size() != b.Size() || nameOf(a) != nameOf(b) || v.isRenumbered(a, b) || len(partsOfA) != len(partsOfB) {
		return false
	}
	if a.Kind() == reflect.Func && (a.NumIn() != b.NumIn() || a.IsVariadic() != b.IsVariadic()) || a.Kind() == reflect.Array && a.Len() != b.Len() {
		return false
	}
	for i := range partsOfA {
		if a.Kind() == reflect.Struct && a.Field(i).Name != b.Field(i).Name ||
			a.Kind() == reflect.Interface && a.Method(i).Name != b.Method(i).Name ||
			!v.alike(partsOfA[i], partsOfB[i], assumed) {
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
		return nameOf(from) == nameOf(to)
	}
	return kind == reflect.Struct || slices.EqualFunc(shape.Parts(from), shape.Parts(to), related)
}

// scalars remembers which types hold nothing that a move could change in place.
type scalars map[reflect.Type]bool

func (s scalars) only(t reflect.Type) bool {
	result, ok := s[t]
	if ok {
		return result
	}
	s[t] = false // for a channel of itself
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.UnsafePointer:
	case reflect.Array, reflect.Chan:
		result = t.Size() == 0 || s.only(t.Elem())
	case reflect.Struct:
		result = !isSpecial(t)
		if !isSealed(t) {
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

// isSealed reports whether a struct's insides are not for moving to look into.
func isSealed(t reflect.Type) bool {
	class := opaque.Of(t)
	return class == opaque.Handle || class == opaque.Runtime || slices.Contains([]string{"sync", "reflect", "time", "regexp"}, t.PkgPath()) ||
		strings.Contains(t.PkgPath(), "/gamebook/kernel/") || strings.Contains(t.PkgPath(), "/gamebook/widgets/internal/") && t.Name() != "Arrangement"
}

package migrate

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
)

// holdsBack reports whether v is an interface whose value must keep its type for now.
func (m *mover) holdsBack(v reflect.Value) bool {
	if len(m.incomplete) == 0 || v.Kind() != reflect.Interface || v.IsNil() {
		return false
	}
	t := v.Elem().Type()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if name, _, _ := strings.Cut(t.Name(), "["); t.PkgPath() != "main" || !m.incomplete[name] {
		return false
	}
	if v.Elem().Kind() == reflect.Pointer {
		m.heldBack = append(m.heldBack, copyOf(v.Elem()))
	}
	return true
}

var ownTypeName = regexp.MustCompile(`main\.(\pL[\pL\pN_]*|_[\pL\pN_]+)`)

// met notes the notebook's names in a type.
func (m *mover) met(t reflect.Type) {
	for _, match := range ownTypeName.FindAllStringSubmatch(t.String(), -1) {
		m.names[match[1]] = true
	}
}

func (m *mover) successor(from reflect.Type, place string) reflect.Type {
	to, ok := m.successors[from]
	if !ok {
		m.met(from)
		to = m.types.successor(from)
		m.successors[from] = to
		if m.types.isOutdated(to) {
			m.losses[place] = fmt.Sprintf("holds a %s, which no cell can name, so it keeps the old types", title(from))
		}
	}
	return to
}

func (m *mover) moveInterface(dst, src reflect.Value, place string) {
	value, differs := src.Elem(), false
	from := value.Type()
	switch to := m.successor(from, place); {
	case to == from && m.scalars.only(from), to != from && m.holdsBack(src):
	case !related(from, to) || !to.Implements(dst.Type()) && from.Implements(dst.Type()):
		m.losses[place] = fmt.Sprintf("holds the old %s, since the new one does not fit there", title(from))
	default:
		value, differs = m.converted(value, to, place)
	}
	switch fits := value.Type().Implements(dst.Type()); {
	case fits && (differs || value.Type() != from || dst.Type() != src.Type() || addressOf(dst) != addressOf(src)):
		m.set(dst, value)
	case fits:
	case addressOf(dst) == addressOf(src):
		m.losses[place] = fmt.Sprintf("holds the old %s, which is no longer a %s", title(from), title(dst.Type()))
	case m.temporaries > 0:
		m.losses[place] = fmt.Sprintf("dropped, as %s is no longer a %s", title(from), title(dst.Type()))
	default:
		m.parked = append(m.parked, &parked{dst.Addr().Interface(), value.Interface()})
		m.losses[place] = fmt.Sprintf("is nil until %s is a %s again", title(from), title(dst.Type()))
	}
}

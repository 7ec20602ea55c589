package migrate

import (
	"reflect"

	"github.com/gamebook/gamebook/internal/opaque"
)

// A structMove is how the values of one version of a struct move to another.
type structMove struct {
	fields                       []fieldMove
	isSpecial, isLibrary, guards bool
}

// fieldMove pairs a field with its namesake in the new version, or with -1.
type fieldMove struct {
	from, to int
	place    string
}

func (m *mover) structMove(from, to reflect.Type, place string) *structMove {
	if known := m.structs[typePair{from, to}]; known != nil {
		return known
	}
	m.met(from)
	s := &structMove{isSpecial: isSpecial(from), isLibrary: from.PkgPath() != "" && from.PkgPath() != "main" && from == to}
	s.guards = hasLock(from) && m.hasReferences(from)
	if from.Name() != "" {
		place = title(from)
	}
	indexes := map[string]int{}
	for i := range to.NumField() {
		indexes[to.Field(i).Name] = i + 1
	}
	for i := range from.NumField() {
		if name := from.Field(i).Name; name != "_" {
			s.fields = append(s.fields, fieldMove{i, indexes[name] - 1, place + "." + name})
		}
	}
	m.structs[typePair{from, to}] = s
	return s
}

func (m *mover) moveStruct(dst, src reflect.Value, place string) {
	switch s := m.structMove(src.Type(), dst.Type(), place); {
	case s.isSpecial:
		m.moveSpecial(dst, src, place)
	case m.onlyData && opaque.Of(src.Type()) != opaque.Data && s.isLibrary:
		m.keep(dst, src)
	case s.isLibrary && m.moveLibrary(dst, src, place):
	default:
		outer := m.underLock
		if s.guards && addressOf(dst) != addressOf(src) {
			m.metLock, m.underLock = true, m.separates
		}
		m.moveFields(dst, src, place)
		m.underLock = outer
	}
}

func (m *mover) moveFields(dst, src reflect.Value, place string) {
	s := m.structMove(src.Type(), dst.Type(), place)
	for _, f := range s.fields {
		switch {
		case f.to < 0:
			m.losses[f.place] = "dropped with its field"
		case s.isLibrary: // The user knows the holder, and not its insides.
			m.move(field(dst, f.to), field(src, f.from), place)
		default:
			m.move(field(dst, f.to), field(src, f.from), f.place)
		}
	}
}

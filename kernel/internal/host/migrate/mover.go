package migrate

import (
	"fmt"
	"reflect"
	"unsafe"
)

// A mover makes one pass over a graph of values.
type mover struct {
	types      *versions
	incomplete map[string]bool // types with an exported method set aside
	originals  map[unsafe.Pointer]reflect.Value

	isShallow bool // it leaves alone what stays in place, which others may be using
	surveying bool // it collects regions, and changes nothing
	regions   []*region

	layouts    layouts
	scalars    scalars
	structs    map[typePair][]fieldMove
	successors map[reflect.Type]reflect.Type
	visited    map[identity]bool          // memory that stays in place
	copies     map[identity]reflect.Value // pointers, slices, maps and channels that were replaced
	pairs      []copyPair
	pending    []func() // in place of recursion, which a long list would overflow
	writes     int

	temporaries  int // how deep it is in values that have no place of their own
	parked       []*parked
	heldBack     []reflect.Value // pointers
	losses       losses
	closureFiles map[string]bool
}

// identity is some memory, seen as a type.
type identity struct {
	address unsafe.Pointer
	as      reflect.Type
	length  int
}

func newMover(types *versions) *mover {
	return &mover{
		types: types, layouts: layouts{}, scalars: scalars{}, structs: map[typePair][]fieldMove{},
		successors: map[reflect.Type]reflect.Type{}, visited: map[identity]bool{}, copies: map[identity]reflect.Value{},
		losses: losses{}, closureFiles: map[string]bool{},
	}
}

func (m *mover) later(work func()) { m.pending = append(m.pending, work) }

func (m *mover) finish() {
	for len(m.pending) > 0 {
		work := m.pending[len(m.pending)-1]
		m.pending = m.pending[:len(m.pending)-1]
		m.guarded(work)
	}
}

// guarded confines a failure, such as a key that can no longer be hashed.
func (m *mover) guarded(work func()) {
	defer func() {
		if recovered := recover(); recovered != nil {
			m.losses["a value"] = fmt.Sprint(recovered)
		}
	}()
	work()
}

func addressOf(v reflect.Value) unsafe.Pointer { return v.Addr().UnsafePointer() }

// view returns the memory of v as a t, with no restriction on unexported fields.
func view(v reflect.Value, t reflect.Type) reflect.Value {
	return reflect.NewAt(t, addressOf(v)).Elem()
}

func field(v reflect.Value, i int) reflect.Value {
	f := v.Field(i)
	return view(f, f.Type())
}

// copyOf returns v in a variable of its own.
func copyOf(v reflect.Value) reflect.Value {
	variable := reflect.New(v.Type()).Elem()
	variable.Set(v)
	return variable
}

func (m *mover) set(dst, value reflect.Value) {
	if m.writes++; !m.surveying {
		dst.Set(value)
	}
}

// keep gives dst the bits of src, which has the same layout.
func (m *mover) keep(dst, src reflect.Value) {
	if addressOf(dst) != addressOf(src) {
		m.set(dst, view(src, dst.Type()))
	}
}

// visit moves, once, what memory that stays in place holds.
func (m *mover) visit(v reflect.Value, as reflect.Type, place string) {
	if id := (identity{addressOf(v), as, 0}); !m.scalars.only(as) && !m.visited[id] {
		m.visited[id] = true
		m.later(func() { m.move(view(v, as), v, place) })
	}
}

// converted returns src as a t, and whether that differs from its bits.
func (m *mover) converted(src reflect.Value, t reflect.Type, place string) (result reflect.Value, differs bool) {
	m.temporaries++
	defer func() { m.temporaries-- }()
	src = copyOf(src)
	if !m.layouts.same(src.Type(), t) {
		result = reflect.New(t).Elem()
		m.move(result, src, place)
		return result, true
	}
	before := m.writes
	result = view(src, t)
	m.move(result, src, place)
	return result, m.writes != before
}

// move fills dst from src. They may be the same memory, if they have the same
// layout. What has no source stays as it is in dst. place names them to the user.
func (m *mover) move(dst, src reflect.Value, place string) {
	from, to := src.Type(), dst.Type()
	same := m.layouts.same(from, to)
	switch {
	case same && (m.scalars.only(from) || m.isShallow && from.Kind() != reflect.Interface):
		m.keep(dst, src)
		return
	case !same && !related(from, to):
		m.losses[place] = fmt.Sprintf("dropped, as it was %s and is now %s", describe(from, to), describe(to, from))
		return
	case canBeNil(from.Kind()) && src.IsNil():
		if !dst.IsNil() {
			m.set(dst, reflect.Zero(to))
		}
		return
	case isNumber(from):
		if !convertNumber(dst, src, !m.surveying) {
			m.losses[place] = fmt.Sprintf("dropped where it does not fit %s, such as %v", to.Kind(), number(src))
		}
		return
	}
	switch from.Kind() {
	case reflect.Struct:
		m.moveStruct(dst, src, place)
	case reflect.Array:
		m.moveElements(dst, src, place)
	case reflect.Pointer:
		m.movePointer(dst, src, place)
	case reflect.Slice:
		m.moveSlice(dst, src, place)
	case reflect.Map:
		m.moveMap(dst, src, place)
	case reflect.Interface:
		m.moveInterface(dst, src, place)
	case reflect.Chan:
		m.moveChannel(dst, src, place)
	case reflect.Func:
		m.moveFunc(dst, src, place)
	default: // Strings and booleans, under another name.
		m.keep(dst, src)
	}
}

func canBeNil(kind reflect.Kind) bool { return reflect.Chan <= kind && kind <= reflect.Slice }

// describe names t so that it differs from other.
func describe(t, other reflect.Type) string {
	if t.String() == other.String() {
		return "of kind " + t.Kind().String()
	}
	return title(t)
}

func (m *mover) moveElements(dst, src reflect.Value, place string) {
	if src.Len() > dst.Len() {
		m.losses[place] = fmt.Sprintf("only the first %d elements are kept", dst.Len())
	}
	for i := range min(src.Len(), dst.Len()) {
		m.move(dst.Index(i), src.Index(i), place)
	}
}

// fieldMove pairs a field with its namesake in the new version, or with -1.
type fieldMove struct {
	from, to int
	place    string
}

func (m *mover) fieldMoves(from, to reflect.Type, place string) []fieldMove {
	moves, ok := m.structs[typePair{from, to}]
	if ok {
		return moves
	}
	if from.Name() != "" {
		place = title(from)
	}
	indexes := map[string]int{}
	for i := range to.NumField() {
		indexes[to.Field(i).Name] = i + 1
	}
	for i := range from.NumField() {
		if name := from.Field(i).Name; name != "_" {
			moves = append(moves, fieldMove{i, indexes[name] - 1, place + "." + name})
		}
	}
	m.structs[typePair{from, to}] = moves
	return moves
}

func (m *mover) moveStruct(dst, src reflect.Value, place string) {
	if m.moveConcurrent(dst, src, place) {
		return
	}
	for _, f := range m.fieldMoves(src.Type(), dst.Type(), place) {
		if f.to < 0 {
			m.losses[f.place] = "dropped with its field"
		} else {
			m.move(field(dst, f.to), field(src, f.from), f.place)
		}
	}
}

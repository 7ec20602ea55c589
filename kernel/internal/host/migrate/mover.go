package migrate

import (
	"fmt"
	"reflect"
	"time"
	"unsafe"
)

// sliceTime is how long a mover works before it lets others have a moment.
const sliceTime = 15 * time.Millisecond

// A mover makes one pass over a graph of values.
type mover struct {
	types      *versions
	incomplete map[string]bool // types with an exported method set aside
	originals  map[unsafe.Pointer]reflect.Value

	isShallow   bool // it leaves alone what stays in place, which others may be using
	onlyData    bool // it leaves alone the working parts of libraries
	surveying   bool // it notes regions, and changes nothing
	oldCodeRuns bool
	separates   bool // a copy shares nothing that a lock in it guards; see locks.go

	noted     []*region
	regions   []*region               // merged, from the survey
	variables []*region               // where the notebook's are, if it separates
	replaced  map[unsafe.Pointer]bool // maps that are copied although their layout is the same
	locks     map[unsafe.Pointer]lock

	layouts    map[typePair]bool
	scalars    scalars
	structs    map[typePair]*structMove
	successors map[reflect.Type]reflect.Type
	visited    map[identity]bool          // memory that stays in place
	copies     map[identity]reflect.Value // pointers, slices, maps and channels that were replaced
	pairs      []copyPair
	pending    []job // in place of recursion, which a long list would overflow
	writes     int

	temporaries int         // how deep it is in values that have no place of their own
	underLock   bool        // it has come by way of a copy that has a lock
	held        []tryLocker // of libraries
	inHolder    bool
	runAside    func(work func())
	steps       int
	sliceBegan  time.Time

	findings
}

// findings are what a pass has met.
type findings struct {
	parked   []*parked
	heldBack []reflect.Value // pointers
	losses   losses
	obstacle string
	// names are the notebook's types, functions and cells.
	names                         map[string]bool
	closureFiles, libraryClosures map[string]bool
	metLock, hasPool              bool
}

// identity is some memory, seen as a type.
type identity struct {
	address unsafe.Pointer
	as      reflect.Type
	length  int
}

// inspected is the length in the identity of what was only looked at.
const inspected = -1

// asCopied returns the identity under which a copy is kept. A survey goes through a value
// once more if it finds it under a lock.
func (m *mover) asCopied(id identity) identity {
	if m.surveying && m.underLock {
		id.length = inspected - 1 - id.length
	}
	return id
}

type job struct {
	do        func()
	underLock bool
}

func newMover(types *versions) *mover {
	return &mover{
		types: types, incomplete: map[string]bool{}, layouts: map[typePair]bool{}, scalars: scalars{}, structs: map[typePair]*structMove{},
		successors: map[reflect.Type]reflect.Type{}, visited: map[identity]bool{}, copies: map[identity]reflect.Value{},
		replaced: map[unsafe.Pointer]bool{}, locks: map[unsafe.Pointer]lock{}, sliceBegan: time.Now(),
		findings: findings{losses: losses{}, names: map[string]bool{}, closureFiles: map[string]bool{}, libraryClosures: map[string]bool{}},
	}
}

// reaches reports whether the pass has met an affected name that matches.
func (f *findings) reaches(affected map[string]bool, matches func(name string) bool) bool {
	for name := range f.names {
		if _, isAffected := affected[name]; isAffected && matches(name) {
			return true
		}
	}
	return false
}

func (m *mover) later(work func()) { m.pending = append(m.pending, job{work, m.underLock}) }

func (m *mover) finish() {
	outer := m.underLock
	for len(m.pending) > 0 {
		next := m.pending[len(m.pending)-1]
		m.pending, m.underLock = m.pending[:len(m.pending)-1], next.underLock
		m.guarded(next.do)
	}
	m.underLock = outer
}

// aside does work while games that the change does not concern go on.
func (m *mover) aside(work func()) {
	if m.runAside == nil {
		work()
		return
	}
	m.runAside(work)
	m.sliceBegan = time.Now()
}

// pace lets those games have a moment now and then, unless they might wait for a lock that the mover holds.
func (m *mover) pace() {
	m.steps++
	if m.steps%256 == 0 && m.runAside != nil && len(m.held) == 0 && !m.inHolder && time.Since(m.sliceBegan) > sliceTime {
		m.aside(func() { time.Sleep(time.Millisecond) })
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
	m.writes++
	if !m.surveying {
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
	m.checkLeftBehind(addressOf(v), v.Type().Size(), place)
	if id := (identity{addressOf(v), as, 0}); !m.scalars.only(as) && !m.visited[id] {
		m.visited[id] = true
		m.pending = append(m.pending, job{do: func() { m.move(view(v, as), v, place) }})
	}
}

// converted returns src as a t, and whether that differs from its bits.
func (m *mover) converted(src reflect.Value, t reflect.Type, place string) (result reflect.Value, differs bool) {
	m.temporaries++
	defer func() { m.temporaries-- }()
	src = copyOf(src)
	if !m.same(src.Type(), t) {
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
	m.pace()
	from, to := src.Type(), dst.Type()
	same := m.same(from, to)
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
		if m.types.isRenumbered(from, to) && (src.CanInt() || src.CanUint()) {
			src = m.renumbered(src, to, place)
		}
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
	case reflect.UnsafePointer:
		m.checkLeftBehind(src.UnsafePointer(), 1, place)
		m.keep(dst, src)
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

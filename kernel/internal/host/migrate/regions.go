package migrate

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"
)

// A region is values side by side that are copied to a new place as one, so
// that pointers and slices into them can follow.
type region struct {
	start    unsafe.Pointer
	count    int
	from, to reflect.Type // of each value
	place    string

	target  unsafe.Pointer // set at once for a variable, else when first needed
	started bool
}

func (r *region) begin() uintptr { return uintptr(r.start) }
func (r *region) end() uintptr   { return r.begin() + uintptr(r.count)*r.from.Size() }

// merge sorts regions, and leaves none that overlaps another.
func merge(regions []*region) []*region {
	slices.SortStableFunc(regions, func(a, b *region) int {
		// Variables were noted first, and a struct can be as large as its one field.
		return cmp.Or(cmp.Compare(a.begin(), b.begin()), cmp.Compare(b.end(), a.end()), cmp.Compare(depth(b.from), depth(a.from)))
	})
	var merged []*region
	for _, r := range regions {
		if len(merged) == 0 || merged[len(merged)-1].end() <= r.begin() {
			merged = append(merged, r)
		} else if last := merged[len(merged)-1]; last.end() < r.end() && last.from == r.from && last.target == nil {
			last.count = int((r.end() - last.begin()) / r.from.Size())
		}
	}
	return merged
}

// depth is how deeply values are nested within one of type t.
func depth(t reflect.Type) (deepest int) {
	if t.Kind() == reflect.Struct || t.Kind() == reflect.Array {
		for _, part := range parts(t) {
			deepest = max(deepest, 1+depth(part))
		}
	}
	return deepest
}

// note adds a region during the survey.
func (m *mover) note(r *region) {
	if m.surveying && r.from.Size() > 0 && r.count > 0 {
		m.regions = append(m.regions, r)
	}
}

// relocate moves a variable to another. Both arguments are pointers.
func (m *mover) relocate(from, to reflect.Value, name string) {
	r := &region{start: from.UnsafePointer(), count: 1, from: from.Type().Elem(), to: to.Type().Elem(), place: name, target: to.UnsafePointer(), started: true}
	m.note(r)
	m.copies[identity{r.start, to.Type(), 0}] = to
	if m.surveying {
		to = reflect.New(r.to)
	}
	to.Elem().SetZero() // It may hold a value from when the type was last like this.
	m.later(func() { m.move(to.Elem(), from.Elem(), name) })
}

// locate returns the new place of a value that lies in a region, and how many
// values of its type follow from there, itself included.
func (m *mover) locate(address unsafe.Pointer, from, to reflect.Type) (target unsafe.Pointer, count int) {
	if m.surveying || from.Size() == 0 {
		return nil, 0
	}
	i := sort.Search(len(m.regions), func(i int) bool { return m.regions[i].end() > uintptr(address) })
	if i == len(m.regions) || m.regions[i].begin() > uintptr(address) {
		return nil, 0
	}
	r := m.regions[i]
	offset := uintptr(address) - r.begin()
	index := offset / r.from.Size()
	within, count := m.follow(typePair{r.from, r.to}, offset%r.from.Size(), r.count-int(index), typePair{from, to})
	if count == 0 {
		return nil, 0
	}
	if !r.started {
		moved := reflect.MakeSlice(reflect.SliceOf(r.to), r.count, r.count)
		r.target, r.started = moved.UnsafePointer(), true
		m.later(func() { m.moveElements(moved, reflect.SliceAt(r.from, r.start, r.count), r.place) })
	}
	return unsafe.Add(r.target, index*r.to.Size()+within), count
}

// follow finds, in the new version of outer, the part that lay at offset in
// the old. count is zero if there is none of the wanted type.
func (m *mover) follow(outer typePair, offset uintptr, siblings int, wanted typePair) (moved uintptr, count int) {
	switch {
	case offset == 0 && m.layouts.same(outer.from, wanted.from) && m.layouts.same(outer.to, wanted.to):
		return 0, siblings
	case outer.from.Kind() != outer.to.Kind() || !related(outer.from, outer.to):
	case outer.from.Kind() == reflect.Array:
		elements := typePair{outer.from.Elem(), outer.to.Elem()}
		index := offset / elements.from.Size()
		if left := min(outer.from.Len(), outer.to.Len()) - int(index); left > 0 {
			moved, count = m.follow(elements, offset%elements.from.Size(), left, wanted)
			return index*elements.to.Size() + moved, count
		}
	case outer.from.Kind() == reflect.Struct:
		for _, f := range m.fieldMoves(outer.from, outer.to, "") {
			if from := outer.from.Field(f.from); f.to >= 0 && from.Offset <= offset && offset < from.Offset+from.Type.Size() {
				to := outer.to.Field(f.to)
				moved, count = m.follow(typePair{from.Type, to.Type}, offset-from.Offset, 1, wanted)
				return to.Offset + moved, count
			}
		}
	}
	return 0, 0
}

func (m *mover) movePointer(dst, src reflect.Value, place string) {
	pointer, to := src, dst.Type().Elem()
	if original, ok := m.originals[src.UnsafePointer()]; ok && original.Type().Elem().String() == to.String() {
		pointer = original
	}
	address, from := pointer.UnsafePointer(), pointer.Type().Elem()
	id := identity{address, reflect.PointerTo(to), 0}
	moved, ok := m.copies[id]
	if !ok {
		if target, _ := m.locate(address, from, to); target != nil {
			moved = reflect.NewAt(to, target)
		} else if m.layouts.same(from, to) {
			if m.visit(pointer.Elem(), to, place); address == src.UnsafePointer() {
				m.keep(dst, src)
				return
			}
			moved = reflect.NewAt(to, address)
		} else {
			m.note(&region{start: address, count: 1, from: from, to: to, place: place})
			moved = reflect.New(to)
			old := pointer.Elem()
			m.pairs = append(m.pairs, copyPair{old.Addr(), moved})
			m.later(func() { m.move(moved.Elem(), old, place) })
		}
		m.copies[id] = moved
	}
	m.set(dst, moved.Convert(dst.Type()))
}

func (m *mover) moveSlice(dst, src reflect.Value, place string) {
	address, from, to := src.UnsafePointer(), src.Type().Elem(), dst.Type().Elem()
	length, capacity := src.Len(), src.Cap()
	if capacity > 0 {
		if target, count := m.locate(address, from, to); target != nil && count >= length {
			m.set(dst, reflect.SliceAt(to, target, min(count, capacity)).Slice(0, length).Convert(dst.Type()))
			return
		}
	}
	id, all := identity{address, to, capacity + 1}, reflect.SliceAt(from, address, capacity)
	if m.layouts.same(from, to) {
		if m.keep(dst, src); !m.scalars.only(from) && !m.visited[id] {
			m.visited[id] = true
			m.later(func() { m.moveElements(reflect.SliceAt(to, address, capacity), all, place) })
		}
		return
	}
	moved, ok := m.copies[id]
	if !ok {
		m.note(&region{start: address, count: capacity, from: from, to: to, place: place})
		moved = reflect.MakeSlice(reflect.SliceOf(to), capacity, capacity)
		m.copies[id], m.pairs = moved, append(m.pairs, copyPair{all, moved})
		m.later(func() { m.moveElements(moved, all, place) })
	}
	m.set(dst, moved.Slice(0, length).Convert(dst.Type()))
}

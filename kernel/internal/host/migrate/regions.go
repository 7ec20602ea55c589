package migrate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/gamebook/gamebook/internal/shape"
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
		if a.begin() != b.begin() {
			return cmp.Compare(a.begin(), b.begin())
		}
		return cmp.Or(cmp.Compare(b.end(), a.end()), cmp.Compare(depth(b.from), depth(a.from)))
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
		for _, part := range shape.Parts(t) {
			deepest = max(deepest, 1+depth(part))
		}
	}
	return deepest
}

// note adds a region during the survey.
func (m *mover) note(r *region) {
	if m.surveying && r.from.Size() > 0 && r.count > 0 {
		m.noted = append(m.noted, r)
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

// overlapping returns the first of the sorted regions that has a part of some memory, or nil.
func overlapping(regions []*region, address unsafe.Pointer, size uintptr) *region {
	i := sort.Search(len(regions), func(i int) bool { return regions[i].end() > uintptr(address) })
	if i == len(regions) || size == 0 || regions[i].begin() >= uintptr(address)+size {
		return nil
	}
	return regions[i]
}

func (m *mover) regionAt(address unsafe.Pointer, size uintptr) *region {
	return overlapping(m.regions, address, size)
}

func (m *mover) isVariable(address unsafe.Pointer) bool {
	return overlapping(m.variables, address, 1) != nil
}

// checkLeftBehind tells of a reference that stays with memory which others have left.
func (m *mover) checkLeftBehind(address unsafe.Pointer, size uintptr, place string) {
	if r := m.regionAt(address, size); r != nil {
		m.losses[place] = fmt.Sprintf("stays with the old %s, as its type does not fit the new", title(r.from))
	}
}

// locate returns the new place of a value that lies in a region, and how many
// values of its type follow from there, itself included.
func (m *mover) locate(address unsafe.Pointer, from, to reflect.Type) (target unsafe.Pointer, count int) {
	r := m.regionAt(address, min(1, from.Size()))
	if r == nil {
		return nil, 0
	}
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
	case offset == 0 && m.fits(outer.from, wanted.from) && m.fits(outer.to, wanted.to):
		return 0, siblings
	case offset == 0 && isRun(wanted, siblings) && m.fits(outer.from, wanted.from.Elem()) && m.fits(outer.to, wanted.to.Elem()):
		return 0, 1
	case outer.from.Kind() != outer.to.Kind() || !related(outer.from, outer.to):
	case outer.from.Kind() == reflect.Array:
		elements := typePair{outer.from.Elem(), outer.to.Elem()}
		index := offset / elements.from.Size()
		if left := min(outer.from.Len(), outer.to.Len()) - int(index); left > 0 {
			moved, count = m.follow(elements, offset%elements.from.Size(), left, wanted)
			return index*elements.to.Size() + moved, count
		}
	case outer.from.Kind() == reflect.Struct:
		for _, f := range m.structMove(outer.from, outer.to, "").fields {
			if from := outer.from.Field(f.from); f.to >= 0 && from.Offset <= offset && offset < from.Offset+from.Type.Size() {
				to := outer.to.Field(f.to)
				moved, count = m.follow(typePair{from.Type, to.Type}, offset-from.Offset, 1, wanted)
				return to.Offset + moved, count
			}
		}
	}
	return 0, 0
}

// isRun reports whether both types are arrays that so many values side by side can fill.
func isRun(t typePair, count int) bool {
	return t.from.Kind() == reflect.Array && t.to.Kind() == reflect.Array && max(t.from.Len(), t.to.Len()) <= count
}

func (m *mover) movePointer(dst, src reflect.Value, place string) {
	pointer, to := src, dst.Type().Elem()
	if original, ok := m.originals[src.UnsafePointer()]; ok && original.Type().Elem().String() == to.String() {
		pointer = original
	}
	address, from := pointer.UnsafePointer(), pointer.Type().Elem()
	id := m.asCopied(identity{address, reflect.PointerTo(to), 0})
	moved, ok := m.copies[id]
	if !ok {
		if target, _ := m.locate(address, from, to); target != nil {
			moved = reflect.NewAt(to, target)
		} else if m.same(from, to) && !m.isGuarded(address, from) {
			m.visit(pointer.Elem(), to, place)
			if address == src.UnsafePointer() {
				m.keep(dst, src)
				return
			}
			moved = reflect.NewAt(to, address)
		} else {
			m.checkLeftBehind(address, from.Size(), place)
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
	id, all := m.asCopied(identity{address, to, capacity + 1}), reflect.SliceAt(from, address, capacity)
	m.checkLeftBehind(address, uintptr(length)*from.Size(), place)
	if m.same(from, to) && !m.isGuarded(address, reflect.TypeFor[byte]()) {
		m.keep(dst, src)
		m.visitAll(all, to, place)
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

// visitAll is visit for the elements of a slice.
func (m *mover) visitAll(all reflect.Value, as reflect.Type, place string) {
	if id := (identity{all.UnsafePointer(), as, all.Len() + 1}); !m.scalars.only(as) && !m.visited[id] {
		m.visited[id] = true
		m.pending = append(m.pending, job{do: func() { m.moveElements(reflect.SliceAt(as, id.address, all.Len()), all, place) }})
	}
}

// Package clone copies and compares a game's state, whatever its type.
//
// A copy has the shape of the original: pointers that were equal still are, and
// pointers and slices that led into another value lead into its copy.
package clone

import (
	"cmp"
	"reflect"
	"slices"
	"sort"
	"unsafe"

	"github.com/gamebook/gamebook/widgets/internal/codec"
)

// A Copier makes deep copies. It is not safe for concurrent use.
type Copier struct {
	// Share lets a copy have parts in common with the one before, where those have
	// not changed. Nobody may change such copies.
	Share bool
	// Keep picks pointers and slices whose target is not to be copied.
	Keep func(target unsafe.Pointer, via reflect.Type) bool

	plans     map[reflect.Type]*plan
	lastType  reflect.Type
	lastPlan  *plan
	functions map[uintptr]bool

	blocks, lastBlocks []block
	maps, lastMaps     map[unsafe.Pointer]reflect.Value // the copy of each
	seen               map[extent]bool
	retained           []unsafe.Pointer
	retainedCount      int
	depth, bytes       int
}

// Detach makes the variable that pointer points to independent, by putting copies
// in place of all that it refers to. It returns about how many bytes those take.
// If it fails, with a codec.FieldError, nothing has changed.
func (c *Copier) Detach(pointer any) (bytes int, err error) { return c.DetachInto(pointer, nil, nil) }

// DetachInto is like Detach, but if from and into are pointers of one type, the
// copy of what from points to is made where into points.
func (c *Copier) DetachInto(pointer, from, into any) (bytes int, err error) {
	root := reflect.ValueOf(pointer)
	of := c.planOf(root.Type().Elem())
	c.blocks, c.bytes, c.retainedCount = c.blocks[:0], 0, 0
	clear(c.seen)
	clear(c.maps)
	if err := c.survey(root.UnsafePointer(), of); err != nil {
		return 0, err
	}
	c.merge()
	if from != nil && reflect.TypeOf(from) == reflect.TypeOf(into) {
		c.pin(reflect.ValueOf(from), reflect.ValueOf(into))
	}
	for i := range c.blocks {
		c.allocate(&c.blocks[i])
	}
	for i := range c.blocks {
		b := &c.blocks[i]
		c.redirectElements(b.copied, b.elem, int(b.size/b.elem.size))
	}
	c.redirect(root.UnsafePointer(), of)
	c.blocks, c.lastBlocks, c.maps, c.lastMaps = c.lastBlocks, c.blocks, c.lastMaps, c.maps
	return c.bytes, nil
}

// merge sorts the blocks, and leaves none that overlaps another.
func (c *Copier) merge() {
	slices.SortFunc(c.blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(uintptr(a.start), uintptr(b.start)), cmp.Compare(b.size, a.size))
	})
	merged := c.blocks[:0]
	for _, b := range c.blocks {
		if len(merged) == 0 || merged[len(merged)-1].end() <= uintptr(b.start) {
			merged = append(merged, b)
		} else if last := &merged[len(merged)-1]; last.end() < b.end() {
			// Only runs of one array's elements can overlap in part.
			if last.via.Kind() == reflect.Pointer {
				last.via = reflect.SliceOf(last.via.Elem().Elem())
				last.elem = c.planOf(last.via.Elem())
			}
			last.size = b.end() - uintptr(last.start)
		}
	}
	c.blocks = merged
}

// find returns the sorted block that holds p, or nil.
func find(blocks []block, p unsafe.Pointer) *block {
	i := sort.Search(len(blocks), func(i int) bool { return blocks[i].end() > uintptr(p) })
	if i == len(blocks) || uintptr(blocks[i].start) > uintptr(p) {
		return nil
	}
	return &blocks[i]
}

func (c *Copier) pin(from, into reflect.Value) {
	if from.Kind() != reflect.Pointer {
		return
	}
	if b := find(c.blocks, from.UnsafePointer()); b != nil && b.start == from.UnsafePointer() && b.size == from.Type().Elem().Size() {
		into.Elem().Set(from.Elem())
		b.copied = into.UnsafePointer()
	}
}

func (c *Copier) allocate(b *block) {
	if b.copied != nil {
		return
	}
	if c.Share && b.elem.flat {
		last := find(c.lastBlocks, b.start)
		if last != nil && last.start == b.start && last.size == b.size && last.elem == b.elem && sameBytes(b.start, last.copied, b.size) {
			b.copied = last.copied
			return
		}
	}
	c.bytes += int(b.size+b.size/8) + 8 // the allocator rounds up
	if t := b.via.Elem(); b.via.Kind() == reflect.Pointer {
		copied := reflect.New(t)
		copied.Elem().Set(reflect.NewAt(t, b.start).Elem())
		b.copied = copied.UnsafePointer()
		return
	}
	count := int(b.size / b.elem.size)
	copied := reflect.MakeSlice(b.via, count, count)
	reflect.Copy(copied, reflect.NewAt(b.via, unsafe.Pointer(&sliceHeader{b.start, count, count})).Elem())
	b.copied = copied.UnsafePointer()
}

func (c *Copier) redirectElements(p unsafe.Pointer, elem *plan, count int) {
	for i := 0; i < count && !elem.flat; i++ {
		c.redirect(unsafe.Add(p, uintptr(i)*elem.size), elem)
	}
}

// redirect makes the value at p, which has the bits of an original, refer to copies.
func (c *Copier) redirect(p unsafe.Pointer, of *plan) {
	for i := range of.slots {
		s := &of.slots[i]
		at := unsafe.Add(p, s.offset)
		switch first := (*unsafe.Pointer)(at); {
		case s.kind == reflect.Array:
			c.redirectElements(at, s.elem, s.typ.Len())
		case *first == nil:
		case s.kind == reflect.Pointer, s.kind == reflect.Slice:
			if b := find(c.blocks, *first); b != nil {
				*first = unsafe.Add(b.copied, uintptr(*first)-uintptr(b.start))
			}
		case s.kind == reflect.Map:
			*first = c.copyMap(reflect.NewAt(s.typ, at).Elem()).UnsafePointer()
		case s.kind == reflect.Interface:
			c.redirectInterface(at, s)
		}
	}
}

func (c *Copier) redirectInterface(at unsafe.Pointer, s *slot) {
	value := dynamic(at, s.typ)
	switch of := c.planOf(value.Type()); {
	case of.flat:
	case value.Kind() == reflect.Pointer:
		c.redirect(unsafe.Pointer(dataWord(at)), of)
	default:
		value = codec.Addressable(value)
		c.redirect(address(value), of)
		reflect.NewAt(s.typ, at).Elem().Set(value)
	}
}

func (c *Copier) copyMap(m reflect.Value) reflect.Value {
	if copied := c.maps[m.UnsafePointer()]; copied.IsValid() {
		return copied
	}
	copied := reflect.MakeMapWithSize(m.Type(), m.Len())
	c.maps[m.UnsafePointer()] = copied
	keyPlan, valuePlan := c.planOf(m.Type().Key()), c.planOf(m.Type().Elem())
	for key, value := range entries(m) {
		c.redirect(address(key), keyPlan)
		c.redirect(address(value), valuePlan)
		copied.SetMapIndex(key, value)
	}
	return copied
}

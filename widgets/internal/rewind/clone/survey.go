package clone

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gamebook/gamebook/widgets/internal/codec"
	"github.com/gamebook/gamebook/widgets/internal/pretty"
)

const (
	maxDepth = 100_000
	// fewBlocks is how many are quicker to search than to hash.
	fewBlocks = 16
	// entryOverhead is about what a map spends on an entry beyond its content.
	entryOverhead = 16
)

// isClosure goes by the names that the compiler gives, as in main.f.func1 and main.T.M-fm.
func isClosure(name string) bool {
	isNumbered := func(rest string) bool { return rest != "" && '0' <= rest[0] && rest[0] <= '9' }
	return slices.ContainsFunc(strings.Split(name, ".func")[1:], isNumbered) || strings.HasSuffix(name, "-fm") || strings.HasPrefix(name, "reflect.")
}

// A block is the memory that one pointer or slice reaches.
type block struct {
	start unsafe.Pointer
	size  uintptr
	elem  *plan
	via   reflect.Type // the pointer or slice

	copied unsafe.Pointer
}

func (b *block) end() uintptr { return uintptr(b.start) + b.size }

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// dataWord is where an interface keeps its pointer.
func dataWord(iface unsafe.Pointer) *unsafe.Pointer { return &(*[2]unsafe.Pointer)(iface)[1] }

// survey finds the blocks that the value at p leads to, and what cannot be copied.
func (c *Copier) survey(p unsafe.Pointer, of *plan) error {
	for i := range of.slots {
		s := &of.slots[i]
		at := unsafe.Add(p, s.offset)
		if s.kind != reflect.Array && *(*unsafe.Pointer)(at) == nil {
			continue
		}
		if err := c.surveySlot(at, s); err != nil {
			return codec.Within(s.path, err)
		}
	}
	return nil
}

func (c *Copier) surveySlot(at unsafe.Pointer, s *slot) error {
	switch s.kind {
	case reflect.String:
		c.retain(*(*unsafe.Pointer)(at), len(*(*string)(at)))
		return nil
	case reflect.Array:
		return c.surveyElements(at, s.elem, s.typ.Len())
	case reflect.Pointer:
		return c.surveyBlock(*(*unsafe.Pointer)(at), s.typ, c.elemOf(s), 1)
	case reflect.Slice:
		header := (*sliceHeader)(at)
		return c.surveyBlock(header.data, s.typ, c.elemOf(s), header.cap)
	case reflect.Map:
		return c.surveyMap(reflect.NewAt(s.typ, at).Elem())
	case reflect.Interface:
		return c.surveyInterface(at, s)
	case reflect.Func:
		if !c.isDeclared(reflect.NewAt(s.typ, at).Elem().Pointer()) {
			return codec.Problem("is a closure, whose variables are out of reach; a function declared at the top level would do")
		}
		return nil
	default:
		return codec.Problem("is a %s, which cannot be copied", pretty.Type(s.typ))
	}
}

func (c *Copier) isDeclared(code uintptr) bool {
	declared, known := c.functions[code]
	if !known {
		if c.functions == nil {
			c.functions = map[uintptr]bool{}
		}
		declared = !isClosure(runtime.FuncForPC(code).Name())
		c.functions[code] = declared
	}
	return declared
}

// retain counts memory that never changes, and so is shared with the original,
// unless the last copy had it in the same place.
func (c *Copier) retain(data unsafe.Pointer, size int) {
	if size == 0 {
		return
	}
	if i := c.retainedCount; i >= len(c.retained) {
		c.retained = append(c.retained, data)
	} else if c.retained[i] != data {
		c.retained[i] = data
	} else if c.Share {
		size = 0
	}
	c.retainedCount++
	c.bytes += size
}

func (c *Copier) surveyElements(p unsafe.Pointer, elem *plan, count int) error {
	if len(elem.slots) == 0 {
		return nil
	}
	for i := range count {
		if err := c.survey(unsafe.Add(p, uintptr(i)*elem.size), elem); err != nil {
			return codec.Within(fmt.Sprintf("[%d]", i), err)
		}
	}
	return nil
}

func (c *Copier) surveyBlock(start unsafe.Pointer, via reflect.Type, elem *plan, count int) error {
	b := block{start: start, size: elem.size * uintptr(count), elem: elem, via: via}
	if b.size == 0 || c.Keep != nil && c.Keep(start, via) || !c.add(b) {
		return nil
	}
	if c.depth >= maxDepth {
		return codec.Problem("is nested more than %d deep", maxDepth)
	}
	c.depth++
	defer func() { c.depth-- }()
	if via.Kind() == reflect.Pointer {
		return c.survey(start, elem)
	}
	return c.surveyElements(start, elem, count)
}

// add reports whether the block is new.
func (c *Copier) add(b block) bool {
	for i := range min(len(c.blocks), fewBlocks) {
		if known := &c.blocks[i]; known.start == b.start && known.size == b.size {
			return false
		}
	}
	if len(c.blocks) >= fewBlocks {
		if c.seen == nil {
			c.seen = map[extent]bool{}
		}
		if c.seen[extent{b.start, b.size}] {
			return false
		}
		c.seen[extent{b.start, b.size}] = true
	}
	c.blocks = append(c.blocks, b)
	return true
}

type extent struct {
	start unsafe.Pointer
	size  uintptr
}

func (c *Copier) surveyInterface(at unsafe.Pointer, s *slot) error {
	value := dynamic(at, s.typ)
	t := value.Type()
	of := c.planOf(t)
	switch {
	case len(of.slots) > 0 && t.Kind() == reflect.Pointer:
		return c.survey(unsafe.Pointer(dataWord(at)), of)
	case of.flat:
		c.retain(*dataWord(at), int(of.size))
	default:
		c.bytes += int(of.size)
	}
	if len(of.slots) == 0 {
		return nil
	}
	return c.survey(codec.Addressable(value).Addr().UnsafePointer(), of)
}

// dynamic returns what the interface at that address holds.
func dynamic(at unsafe.Pointer, iface reflect.Type) reflect.Value {
	if iface.NumMethod() == 0 {
		return reflect.ValueOf(*(*any)(at))
	}
	return reflect.NewAt(iface, at).Elem().Elem()
}

func (c *Copier) surveyMap(m reflect.Value) error {
	if _, seen := c.maps[m.UnsafePointer()]; seen {
		return nil
	}
	if c.maps == nil {
		c.maps = map[unsafe.Pointer]reflect.Value{}
	}
	c.maps[m.UnsafePointer()] = reflect.Value{}
	keyPlan, valuePlan := c.planOf(m.Type().Key()), c.planOf(m.Type().Elem())
	if keyPlan.flat && valuePlan.flat {
		if last := c.lastMaps[m.UnsafePointer()]; c.Share && last.IsValid() && sameEntries(m, last) {
			c.maps[m.UnsafePointer()] = last
			return nil
		}
	}
	c.bytes += (m.Len() + 8) * int(keyPlan.size+valuePlan.size+entryOverhead)
	if len(keyPlan.slots)+len(valuePlan.slots) == 0 {
		return nil
	}
	for key, value := range entries(m) {
		if err := c.survey(address(key), keyPlan); err != nil {
			return codec.Within("[a key]", err)
		}
		if err := c.survey(address(value), valuePlan); err != nil {
			return codec.Within(keyStep(key), err)
		}
	}
	return nil
}

func keyStep(key reflect.Value) string {
	return "[" + pretty.Cut(pretty.Value(key.Interface()), 40) + "]"
}

func address(v reflect.Value) unsafe.Pointer { return v.Addr().UnsafePointer() }

// entries yields each entry of a map in the same two variables.
func entries(m reflect.Value) func(yield func(key, value reflect.Value) bool) {
	return func(yield func(key, value reflect.Value) bool) {
		key, value := reflect.New(m.Type().Key()).Elem(), reflect.New(m.Type().Elem()).Elem()
		for entry := m.MapRange(); entry.Next(); {
			key.SetIterKey(entry)
			if value.SetIterValue(entry); !yield(key, value) {
				return
			}
		}
	}
}

func sameEntries(a, b reflect.Value) bool {
	if a.Len() != b.Len() {
		return false
	}
	other := reflect.New(a.Type().Elem()).Elem()
	for key, value := range entries(a) {
		found := b.MapIndex(key)
		if !found.IsValid() {
			return false
		}
		if other.Set(found); !sameBytes(address(value), address(other), value.Type().Size()) {
			return false
		}
	}
	return true
}

func sameBytes(a, b unsafe.Pointer, size uintptr) bool {
	return unsafe.String((*byte)(a), size) == unsafe.String((*byte)(b), size)
}

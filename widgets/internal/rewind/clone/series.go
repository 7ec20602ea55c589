package clone

import (
	"reflect"
	"unsafe"
)

const (
	// Copies of a state of up to smallState bytes are allocated a batch at a time.
	smallState = 1024
	batch      = 16
)

// A Series copies one state again and again. Most messages change only numbers that
// lie in the state itself, and then it need not look for what the state refers to.
type Series struct {
	Copier

	source reflect.Value // the pointer of which the next copy may be quick
	slots  []slotBits
	spare  reflect.Value // a slice of unused copies
	used   int
}

// slotBits are a slot of the last source, and its first word in the copy.
type slotBits struct {
	offset uintptr
	size   uintptr
	bits   [3]uintptr
	copied unsafe.Pointer
}

// Detach is that of a Copier that shares, for a root that holds state and more.
func (s *Series) Detach(root any) (bytes int, err error) {
	s.source, s.Share = reflect.Value{}, true
	return s.Copier.Detach(root)
}

// Learn says that the last Detach made copied of state, and had nothing else to copy.
func (s *Series) Learn(state, copied any) {
	source, made := reflect.ValueOf(state), reflect.ValueOf(copied)
	if source.Kind() != reflect.Pointer || len(s.lastMaps) > 0 {
		return
	}
	root := find(s.lastBlocks, source.UnsafePointer())
	if root == nil || root.via != source.Type() || root.start != source.UnsafePointer() {
		return
	}
	for i := range s.lastBlocks {
		if b := &s.lastBlocks[i]; b != root && !b.elem.flat {
			return
		}
	}
	s.slots = s.slots[:0]
	if s.learnSlots(root, made.UnsafePointer(), 0, root.elem) {
		s.source = source
	}
}

func (s *Series) learnSlots(root *block, made unsafe.Pointer, offset uintptr, of *plan) bool {
	for i := range of.slots {
		slot := &of.slots[i]
		at := offset + slot.offset
		if slot.kind == reflect.Array {
			for j := range uintptr(slot.typ.Len()) {
				if !s.learnSlots(root, made, at+j*slot.elem.size, slot.elem) {
					return false
				}
			}
			continue
		}
		from, to := unsafe.Add(root.start, at), unsafe.Add(made, at)
		bits := slotBits{offset: at, size: slot.typ.Size(), copied: *(*unsafe.Pointer)(to)}
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&bits.bits)), bits.size), unsafe.Slice((*byte)(from), bits.size))
		if find(s.lastBlocks, *(*unsafe.Pointer)(from)) == root || slot.kind == reflect.Interface && !sameBytes(from, to, bits.size) {
			return false
		}
		s.slots = append(s.slots, bits)
	}
	return true
}

// Quick returns a copy of state, or nil if more has changed than it can deal with.
func (s *Series) Quick(state any) (copied any, bytes int) {
	source := reflect.ValueOf(state)
	if !s.source.IsValid() || source.Type() != s.source.Type() || source.UnsafePointer() != s.source.UnsafePointer() {
		return nil, 0
	}
	start := source.UnsafePointer()
	for i := range s.slots {
		if slot := &s.slots[i]; !sameBytes(unsafe.Add(start, slot.offset), unsafe.Pointer(&slot.bits), slot.size) {
			return nil, 0
		}
	}
	for i := range s.lastBlocks {
		if b := &s.lastBlocks[i]; b.start != start && !sameBytes(b.start, b.copied, b.size) {
			return nil, 0
		}
	}
	made := s.allocateLike(source.Type().Elem())
	made.Set(source.Elem())
	pointer := made.Addr()
	for i := range s.slots {
		*(*unsafe.Pointer)(unsafe.Add(pointer.UnsafePointer(), s.slots[i].offset)) = s.slots[i].copied
	}
	size := int(made.Type().Size())
	return pointer.Interface(), size + size/8
}

func (s *Series) allocateLike(t reflect.Type) reflect.Value {
	if t.Size() > smallState || t.Name() == "" {
		return reflect.New(t).Elem()
	}
	if !s.spare.IsValid() || s.used == batch || s.spare.Type().Elem() != t {
		s.spare, s.used = reflect.MakeSlice(reflect.SliceOf(t), batch, batch), 0
	}
	s.used++
	return s.spare.Index(s.used - 1)
}

package linker

import (
	"encoding/binary"

	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

// The layout of a type's descriptor, from internal/abi.
const (
	typeSizeAt     = 0
	typePointersAt = 8 // how many bytes at the start may hold pointers
	typeFlagsAt    = 20
	typeKindAt     = 23
	typeMaskAt     = 32
	typeNameAt     = 40
	arrayElementAt = 48
	structFieldsAt = 56
	fieldSize      = 24 // a name, a type, an offset

	flagExtraStar = 1 << 1
	flagNoMask    = 1 << 4 // The type is so large that the runtime works its mask out.
	typeArray     = 17
	typeStruct    = 25

	// maxScanned bounds the variables with pointers whose mask is spelled out bit by bit.
	maxScanned = 64 << 20
)

func uint64At(data []byte, at int) int { return int(binary.LittleEndian.Uint64(data[at:])) }

// descriptor returns the content of a type's symbol, with the zeros at its end.
func descriptor(t *symbol) []byte {
	data := make([]byte, t.Size)
	copy(data, t.content())
	return data
}

// pointerProgram tells the collector which words of a section are pointers.
func (k *link) pointerProgram(of *section) (program []byte) {
	if of.size > maxScanned {
		refuse("the variables with pointers take %d bytes", of.size)
	}
	mask := make([]byte, of.size/wordSize/8+1)
	for _, s := range k.copies {
		if s.copied.section == of {
			t := k.definitionOf(k.resolve(s.in, s.in.Aux(s.index, objfile.AuxType)[0]))
			for _, word := range k.pointersIn(t) {
				word += s.copied.offset / wordSize
				mask[word/8] |= 1 << (word % 8)
			}
		}
	}
	// Each instruction is a count of bits, and those bits. Zero ends the program.
	const maxBits = 120
	for left := of.size / wordSize; left > 0; left -= maxBits {
		bits := min(left, maxBits)
		program = append(append(program, byte(bits)), mask[:(bits+7)/8]...)
		mask = mask[bits/8:]
	}
	return append(program, 0)
}

// pointersIn lists the words of a type that are pointers.
func (k *link) pointersIn(t *symbol) (words []int) {
	about := descriptor(t)
	include := func(part []int, offset int) {
		for _, word := range part {
			words = append(words, offset/wordSize+word)
		}
	}
	switch extent := uint64At(about, typePointersAt); {
	case extent == 0:
	case about[typeFlagsAt]&flagNoMask == 0:
		mask := descriptor(k.pointee(t, typeMaskAt))
		for word := range extent / wordSize {
			if mask[word/8]>>(word%8)&1 != 0 {
				words = append(words, word)
			}
		}
	case about[typeKindAt] == typeArray:
		element := k.pointee(t, arrayElementAt)
		part, step := k.pointersIn(element), uint64At(descriptor(element), typeSizeAt)
		for offset := 0; offset < extent; offset += step {
			include(part, offset)
		}
	case about[typeKindAt] == typeStruct:
		for r := range t.in.Relocs(t.index) {
			if r.Offset == structFieldsAt { // The fields follow, in the same symbol.
				for i := range uint64At(about, structFieldsAt+wordSize) {
					field := r.Addend + i*fieldSize
					include(k.pointersIn(k.pointee(t, field+wordSize)), uint64At(about, field+2*wordSize))
				}
			}
		}
	default:
		refuse("%s has no mask", t.name)
	}
	return words
}

// typeString is what reflect calls a type.
func (k *link) typeString(t *symbol) string {
	record := descriptor(k.pointee(t, typeNameAt))
	length, width := binary.Uvarint(record[1:])
	name := string(record[1+width:][:length])
	if descriptor(t)[typeFlagsAt]&flagExtraStar != 0 {
		return name[1:]
	}
	return name
}

package linker

import (
	"encoding/binary"
)

const (
	wordSize     = 8
	sectionAlign = 256
)

// A section is a stretch of the plugin's memory.
type section struct {
	content  []byte // nil if isZeroed
	size     int
	isZeroed bool
	address  int // known once all sections are whole
}

type place struct {
	section *section
	offset  int
}

// add appends size bytes that start with content.
func (s *section) add(content []byte, size, align int) place {
	if align > sectionAlign || len(content) > size || s.isZeroed && len(content) > 0 {
		refuse("a symbol does not fit its section")
	}
	at := roundUp(s.size, align)
	s.size = at + size
	if !s.isZeroed {
		s.content = append(s.content, make([]byte, s.size-len(s.content))...)
		copy(s.content[at:], content)
	}
	return place{s, at}
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

func (s *section) start() place { return place{s, 0} }
func (s *section) end() place   { return place{s, s.size} }

func (p place) plus(offset int) place { return place{p.section, p.offset + offset} }
func (p place) address() int          { return p.section.address + p.offset }

func (p place) putUint32(value int) {
	binary.LittleEndian.PutUint32(p.section.content[p.offset:], uint32(value))
}

// A target is a place in the plugin, or else a name for the dynamic loader to find.
type target struct {
	place
	external string
}

// A pointer is a word that the dynamic loader fills in.
type pointer struct {
	at     place
	to     target
	addend int
}

// A displacement is the last four bytes of an instruction, which count from its end.
type displacement struct{ at, to place }

// An image is the plugin's memory, before addresses are known.
type image struct {
	constants, frames   *section // can only be read
	text, stubs         *section
	types, tables       *section // have pointers for the loader, but none to the heap
	data, plainData     *section // variables with pointers, and without
	zeroed, plainZeroed *section

	pointers      []pointer
	displacements []displacement
	slots         map[target]place
	stubOf        map[string]place
	exports       []export
	// firsts are exports that no other module has. The loader would search them all to find that out.
	firsts map[string]place
}

type export struct {
	name string
	*symbol
}

func newImage() *image {
	m := &image{
		constants: &section{}, frames: &section{}, text: &section{}, stubs: &section{}, types: &section{}, tables: &section{},
		data: &section{}, plainData: &section{}, zeroed: &section{isZeroed: true}, plainZeroed: &section{isZeroed: true},
		slots: map[target]place{}, stubOf: map[string]place{}, firsts: map[string]place{},
	}
	m.types.add(nil, wordSize, wordSize) // Offset 0 stands for no type.
	return m
}

func (m *image) point(at place, to target, addend int) {
	m.pointers = append(m.pointers, pointer{at, to, addend})
}

func (m *image) relative(at, to place) {
	m.displacements = append(m.displacements, displacement{at, to})
}

func (m *image) export(name string, s *symbol) { m.exports = append(m.exports, export{name, s}) }

// slot returns a word that holds the address of a target.
func (m *image) slot(to target) place {
	if _, ok := m.slots[to]; !ok {
		m.slots[to] = m.tables.add(nil, wordSize, wordSize)
		m.point(m.slots[to], to, 0)
	}
	return m.slots[to]
}

// stub returns code that jumps to a function of another module.
func (m *image) stub(external string) place {
	if _, ok := m.stubOf[external]; !ok {
		m.stubOf[external] = m.stubs.add([]byte{0xff, 0x25}, 6, wordSize) // jmp [slot]
		m.relative(m.stubOf[external].plus(2), m.slot(target{external: external}))
	}
	return m.stubOf[external]
}

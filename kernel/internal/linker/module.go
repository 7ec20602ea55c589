package linker

import (
	"cmp"
	"slices"
)

const (
	moduleSize   = 592
	nextModuleAt = moduleSize - wordSize
	lastModule   = "runtime.lastmoduledatap"
	threadLocal  = "runtime.tlsg"
)

// A record is a struct that is written field by field.
type record struct {
	*image
	next place
}

func (r *record) skip(words int) { r.next = r.next.plus(words * wordSize) }

func (r *record) numbers(values ...int) {
	for _, v := range values {
		r.next.putUint32(v)
		r.skip(1)
	}
}

func (r *record) pointers(to ...place) {
	for _, p := range to {
		r.point(r.next, target{place: p}, 0)
		r.skip(1)
	}
}

func (r *record) slice(start place, length int) {
	r.pointers(start)
	r.numbers(length, length)
}

func (r *record) bounds(sections ...*section) {
	for _, s := range sections {
		r.pointers(s.start(), s.end())
	}
}

// describeModule writes the runtime's moduledata, and returns the code that
// adds it to the runtime's list. index is the table of the plugin's exports.
func (k *link) describeModule(index *symbol) (register place) {
	constant := func(content []byte) place { return k.constants.add(content, len(content), wordSize) }
	functions := k.tabulateFunctions()
	typeLinks, itabs, itabCount := k.listTypes()
	for _, s := range []*section{k.data, k.zeroed} {
		s.add(nil, 0, wordSize)
	}
	module := k.tables.add(nil, moduleSize, wordSize)
	r := &record{k.image, module}

	r.pointers(constant(functions.header()))
	r.slice(constant(functions.names), len(functions.names))
	r.slice(constant(functions.fileIndex), len(functions.fileIndex)/4)
	r.slice(constant(functions.files), len(functions.files))
	r.slice(constant(functions.values), len(functions.values))
	records := constant(functions.records)
	r.slice(records, len(functions.records))
	r.slice(records, len(functions.functions)+1)
	r.pointers(constant(functions.buckets()))

	r.bounds(k.text, k.text, k.plainData, k.data, k.zeroed, k.plainZeroed)
	r.pointers(k.plainZeroed.end(), k.plainZeroed.end(), k.plainZeroed.end()) // No counters of coverage, and the end.
	r.pointers(constant(k.pointerProgram(k.data)), constant(k.pointerProgram(k.zeroed)))
	r.bounds(k.types)
	r.pointers(k.types.start())
	r.bounds(k.frames)

	r.skip(3) // The code is in one section.
	r.slice(constant(typeLinks), len(typeLinks)/4)
	r.slice(itabs, itabCount)
	r.slice(index.copied, index.Size/8)
	r.pointers(constant([]byte(k.Name)))
	r.numbers(len(k.Name))
	// The rest stays zero: no hashes of packages, since the engine compares
	// build ids, and no initialisers.

	register = k.stubs.add([]byte{
		0x48, 0x8d, 0x3d, 0, 0, 0, 0, // lea rdi, [module]
		0x48, 0x8b, 0x05, 0, 0, 0, 0, // mov rax, [the slot of lastModule]
		0x48, 0x8b, 0x08, // mov rcx, [rax]
		0x48, 0x89, 0xb9, nextModuleAt & 0xff, nextModuleAt >> 8, 0, 0, // mov [rcx+nextModuleAt], rdi
		0x48, 0x89, 0x38, // mov [rax], rdi
		0xc3, // ret
	}, 28, 16)
	k.relative(register.plus(3), module)
	k.relative(register.plus(10), k.slot(target{external: lastModule}))
	return register
}

// listTypes returns the unnamed types, which reflect searches by name and the
// runtime matches with earlier ones, and the method tables.
func (k *link) listTypes() (typeLinks []byte, itabs place, itabCount int) {
	var unnamed []*symbol
	names := map[*symbol]string{}
	itabs = k.tables.add(nil, 0, wordSize)
	for _, s := range k.copies {
		if s.IsTypelink {
			unnamed, names[s] = append(unnamed, s), k.typeString(s)
		} else if s.IsItab {
			k.point(k.tables.add(nil, wordSize, wordSize), s.target(), 0)
			itabCount++
		}
	}
	slices.SortStableFunc(unnamed, func(a, b *symbol) int { return cmp.Compare(names[a], names[b]) })
	for _, s := range unnamed {
		typeLinks = appendUint32(typeLinks, s.copied.offset)
	}
	return typeLinks, itabs, itabCount
}

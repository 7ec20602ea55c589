package linker

const (
	lastModule  = "runtime.lastmoduledatap"
	threadLocal = "runtime.tlsg"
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
func (k *link) describeModule(index *symbol, types typeLayout) (module, register place) {
	constant := func(content []byte) place { return k.constants.add(content, len(content), wordSize) }
	functions := k.tabulateFunctions()
	for _, s := range []*section{k.data, k.zeroed} {
		s.add(nil, 0, wordSize)
	}
	module = k.tables.add(nil, k.moduleSize, wordSize)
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
	if k.hasTypeLists {
		r.bounds(k.types)
	} else {
		r.pointers(k.types.start())
		r.numbers(types.unnamedEnd)
		r.pointers(k.types.end())
		r.numbers(types.itabsStart, k.types.size-types.itabsStart)
	}
	r.pointers(k.types.start())
	r.bounds(k.frames)

	r.skip(3) // The code is in one section.
	if k.hasTypeLists {
		offsets, itabs := k.listTypes(types)
		r.slice(constant(offsets), len(types.unnamed))
		r.slice(itabs, len(types.itabs))
	}
	r.slice(index.copied, index.Size/8)
	r.pointers(constant([]byte(k.Name)))
	r.numbers(len(k.Name))
	// The rest stays zero: no hashes of packages, since the engine compares
	// build ids, and no initialisers.

	register = k.stubs.add([]byte{
		0x48, 0x8d, 0x3d, 0, 0, 0, 0, // lea rdi, [module]
		0x48, 0x8b, 0x05, 0, 0, 0, 0, // mov rax, [the slot of lastModule]
		0x48, 0x8b, 0x08, // mov rcx, [rax]
		0x48, 0x89, 0xb9, 0, 0, 0, 0, // mov [rcx+the offset of the next module], rdi
		0x48, 0x89, 0x38, // mov [rax], rdi
		0xc3, // ret
	}, 28, 16)
	k.relative(register.plus(3), module)
	k.relative(register.plus(10), k.slot(target{external: lastModule}))
	register.plus(20).putUint32(k.moduleSize - wordSize)
	return module, register
}

// listTypes returns the offsets of the unnamed types, and pointers to the method tables.
func (k *link) listTypes(types typeLayout) (offsets []byte, itabs place) {
	for _, s := range types.unnamed {
		offsets = appendUint32(offsets, s.copied.offset)
	}
	itabs = k.tables.add(nil, 0, wordSize)
	for _, s := range types.itabs {
		k.point(k.tables.add(nil, wordSize, wordSize), s.target(), 0)
	}
	return offsets, itabs
}

// pairTypes lists each type that the plugin has with the first definition of it, for host/load.
func (k *link) pairTypes(types typeLayout) place {
	pairs := k.tables.add(nil, 2*wordSize*len(types.unnamed), wordSize)
	for i, s := range types.unnamed {
		k.point(pairs.plus(2*wordSize*i), target{place: s.copied}, 0)
		k.point(pairs.plus(2*wordSize*i+wordSize), s.target(), 0)
	}
	return pairs
}

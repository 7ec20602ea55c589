package linker

import (
	"encoding/binary"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

// From the runtime's symtab.go, and internal/abi.
const (
	tableMagic       = 0xfffffff1
	bucketSize       = 4096
	subBuckets       = 16
	inlineValuesAt   = 2 // among a function's tables of values
	inlineTreeAt     = 3 // among its funcData
	noFuncData       = 1<<32 - 1
	inlinedCallSize  = 24 // in a FuncInfo
	funcInfoFilesAt  = 16
	funcInfoLineAt   = 12
	funcInfoIDAt     = 8
	funcInfoFlagsAt  = 9
	functionTableRow = 8
)

// functionTables are what the runtime reads to walk a stack.
type functionTables struct {
	*link
	functions []*symbol // in the order of their addresses

	names, files, values []byte
	fileIndex            []byte // for each object, the offsets of its files
	firstFile            map[*object]int
	records              []byte // a row for each function and one for the end, then a record for each
}

func appendUint32(to []byte, values ...int) []byte {
	for _, v := range values {
		to = binary.LittleEndian.AppendUint32(to, uint32(v))
	}
	return to
}

func uint32At(data []byte, at int) int { return int(binary.LittleEndian.Uint32(data[at:])) }

func (k *link) tabulateFunctions() *functionTables {
	// Offset 0 stands for no name and no table.
	t := &functionTables{link: k, names: []byte{0}, values: []byte{0}, firstFile: map[*object]int{}}
	t.functions = slices.DeleteFunc(slices.Clone(k.copies), func(s *symbol) bool { return !s.isText })
	var rows []byte
	t.records = make([]byte, functionTableRow*(len(t.functions)+1))
	for _, f := range t.functions {
		t.records = append(t.records, make([]byte, -len(t.records)&7)...)
		rows = appendUint32(rows, f.copied.offset, len(t.records))
		t.describe(f)
	}
	copy(t.records, appendUint32(rows, k.text.size))
	return t
}

// describe appends the runtime's _func.
func (t *functionTables) describe(f *symbol) {
	info := f.in.FuncInfo(f.index)
	valuesOf := func(kind byte) (offsets []int) {
		for _, ref := range f.in.Aux(f.index, kind) {
			offsets = append(offsets, t.addValues(f.in.Data(ref.Index)))
		}
		return offsets
	}
	values := valuesOf(objfile.AuxPCData)
	var data []int
	for _, table := range t.funcData(f) {
		if table == nil {
			data = append(data, noFuncData)
		} else {
			data = append(data, table.copied.offset)
		}
	}
	if tree := t.inlineTree(f, info); tree != nil {
		values = setAt(values, inlineValuesAt, valuesOf(objfile.AuxInline)[0], 0)
		data = setAt(data, inlineTreeAt, t.frames.add(tree, len(tree), 4).offset, noFuncData)
	}
	t.records = appendUint32(t.records, f.copied.offset, t.addName(f.name), uint32At(info, 0), t.deferReturn(f),
		valuesOf(objfile.AuxStack)[0], valuesOf(objfile.AuxFile)[0], valuesOf(objfile.AuxLine)[0],
		len(values), t.addFiles(f.in), uint32At(info, funcInfoLineAt))
	t.records = append(t.records, info[funcInfoIDAt], info[funcInfoFlagsAt], 0, byte(len(data)))
	t.records = appendUint32(appendUint32(t.records, values...), data...)
}

func setAt(list []int, index, value, padding int) []int {
	for len(list) <= index {
		list = append(list, padding)
	}
	list[index] = value
	return list
}

func (t *functionTables) addValues(table []byte) (offset int) {
	if len(table) == 0 {
		return 0
	}
	t.values = append(t.values, table...)
	return len(t.values) - len(table)
}

func (t *functionTables) addName(name string) (offset int) {
	offset = len(t.names)
	t.names = append(append(t.names, mark.Clean(name)...), 0)
	return offset
}

func (t *functionTables) addFiles(o *object) (first int) {
	if _, ok := t.firstFile[o]; !ok {
		t.firstFile[o] = len(t.fileIndex) / 4
		for _, file := range o.Files() {
			t.fileIndex = appendUint32(t.fileIndex, len(t.files))
			t.files = append(append(t.files, file...), 0)
		}
	}
	return t.firstFile[o]
}

// deferReturn finds the instruction at which a function goes on after a recovered panic.
func (t *functionTables) deferReturn(f *symbol) (offset int) {
	for r := range f.in.Relocs(f.index) {
		if r.Kind == relocCall && t.resolve(f.in, r.Target).linkName == (linkName{"runtime.deferreturn", abiInternal}) {
			return r.Offset - 1
		}
	}
	return 0
}

// inlineTree returns the runtime's inlinedCall for each call that f has absorbed.
func (t *functionTables) inlineTree(f *symbol, info []byte) (tree []byte) {
	calls := info[funcInfoFilesAt+4+4*uint32At(info, funcInfoFilesAt):]
	for i := range uint32At(calls, 0) {
		call := calls[4+i*inlinedCallSize:] // a parent, a file, a line, the function, an offset
		callee := t.definitionOf(t.resolve(f.in, f.in.RefAt(call[12:])))
		about := callee.in.FuncInfo(callee.index)
		tree = appendUint32(tree, int(about[funcInfoIDAt]), t.addName(callee.name), uint32At(call, 20), uint32At(about, funcInfoLineAt))
	}
	return tree
}

// buckets tell the runtime from which function on to search for an address.
func (t *functionTables) buckets() (buckets []byte) {
	index := 0
	functionAt := func(offset int) int {
		for index+1 < len(t.functions) && t.functions[index+1].copied.offset <= offset {
			index++
		}
		return index
	}
	for start := 0; start < t.text.size; start += bucketSize {
		first := functionAt(start)
		buckets = appendUint32(buckets, first)
		for i := range subBuckets { // At most 128 functions fit, since each is aligned.
			buckets = append(buckets, byte(functionAt(start+i*bucketSize/subBuckets)-first))
		}
	}
	return buckets
}

// header returns the runtime's pcHeader, of which it reads only the start.
func (t *functionTables) header() []byte {
	const minInstructionSize, size = 1, 72
	header := appendUint32(append(appendUint32(nil, tableMagic), 0, 0, minInstructionSize, wordSize), len(t.functions))
	return append(header, make([]byte, size-len(header))...)
}

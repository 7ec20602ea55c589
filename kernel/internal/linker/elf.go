package linker

import (
	"debug/elf"
	"encoding/binary"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const (
	pageSize       = 4096
	fileHeaderSize = 64
	segmentSize    = 56
	segmentCount   = 5 // three to load, the dynamic table, the stack
	symbolSize     = 24
	relocationSize = 24
	dynamicSize    = 10 * 16
	// maxSize is as far as a displacement reaches.
	maxSize = 1 << 31
)

// dynamicSymbols are the names that a plugin defines, then those that it needs.
type dynamicSymbols struct {
	index   map[string]int
	entries []elf.Sym64
	names   []byte
}

func (d *dynamicSymbols) add(name string) {
	if d.index[name] != 0 {
		return
	}
	kind := elf.STT_NOTYPE
	if name == threadLocal {
		kind = elf.STT_TLS
	}
	d.index[name] = len(d.entries)
	d.entries = append(d.entries, elf.Sym64{Name: uint32(len(d.names)), Info: elf.ST_INFO(elf.STB_GLOBAL, kind)})
	d.names = append(append(d.names, name...), 0)
}

// hashTable is System V's, for the exports.
func (d *dynamicSymbols) hashTable(exports []export) []byte {
	buckets, chains := make([]int, 4*len(exports)+1), make([]int, len(d.entries))
	for _, e := range exports {
		var hash uint32
		for _, c := range []byte(e.name) {
			hash = hash<<4 + uint32(c)
			hash = (hash ^ hash>>24&0xf0) & 0x0fffffff
		}
		bucket, i := &buckets[int(hash)%len(buckets)], d.index[e.name]
		chains[i], *bucket = *bucket, i
	}
	return appendUint32(appendUint32(appendUint32(nil, len(buckets), len(chains)), buckets...), chains...)
}

// write returns the image as a shared object that runs init when it is loaded.
// Each address is also an offset in the file.
func (m *image) write(init place) *Plugin {
	symbols := &dynamicSymbols{index: map[string]int{}, entries: make([]elf.Sym64, 1), names: []byte{0}}
	for _, e := range m.exports {
		if symbols.index[e.name] != 0 {
			refuse("%s has two definitions", e.name)
		}
		symbols.add(e.name)
	}
	for _, p := range m.pointers {
		if p.to.external != "" {
			symbols.add(p.to.external)
		}
	}
	head, hashes := &section{}, symbols.hashTable(m.exports)
	head.add(nil, fileHeaderSize+segmentCount*segmentSize, wordSize)
	hashesAt, namesAt := head.add(hashes, len(hashes), wordSize), head.add(symbols.names, len(symbols.names), 1)
	symbolsAt := head.add(nil, len(symbols.entries)*symbolSize, wordSize)
	relocationsAt := head.add(nil, len(m.pointers)*relocationSize, wordSize)
	dynamicAt := m.tables.add(nil, dynamicSize, wordSize)

	sections := [][]*section{{head, m.constants, m.frames}, {m.text, m.stubs}, {m.types, m.tables, m.plainData, m.data, m.zeroed, m.plainZeroed}}
	segments := arrange(sections, []elf.ProgFlag{elf.PF_R, elf.PF_R | elf.PF_X, elf.PF_R | elf.PF_W})
	last := segments[len(segments)-1]
	plugin := &Plugin{Content: make([]byte, last.Off+last.Filesz), Exports: Exports{}}
	plugin.Size = last.Vaddr + last.Memsz
	if plugin.Size >= maxSize {
		refuse("the plugin takes %d bytes", plugin.Size)
	}

	for _, d := range m.displacements {
		d.at.putUint32(d.to.address() - d.at.plus(4).address())
	}
	for _, e := range m.exports {
		entry := &symbols.entries[symbols.index[e.name]]
		entry.Value, entry.Size, entry.Shndx = uint64(e.copied.address()), uint64(e.Size), 1 // Any section but none.
		plugin.Exports[e.name] = e.isText
	}
	encode(symbolsAt, symbols.entries)
	encode(relocationsAt, m.relocations(symbols, plugin))
	tag := func(tag elf.DynTag, value int) elf.Dyn64 { return elf.Dyn64{Tag: int64(tag), Val: uint64(value)} }
	encode(dynamicAt, []elf.Dyn64{
		tag(elf.DT_INIT, init.address()), tag(elf.DT_HASH, hashesAt.address()),
		tag(elf.DT_STRTAB, namesAt.address()), tag(elf.DT_STRSZ, len(symbols.names)),
		tag(elf.DT_SYMTAB, symbolsAt.address()), tag(elf.DT_SYMENT, symbolSize),
		tag(elf.DT_RELA, relocationsAt.address()), tag(elf.DT_RELASZ, len(m.pointers)*relocationSize), tag(elf.DT_RELAENT, relocationSize),
	})
	writeHeaders(head, segments, uint64(dynamicAt.address()))
	for _, group := range sections {
		for _, s := range group {
			if !s.isZeroed {
				copy(plugin.Content[s.address:], s.content)
			}
		}
	}
	return plugin
}

// arrange gives sections their addresses, and returns a segment for each group.
func arrange(groups [][]*section, access []elf.ProgFlag) (segments []elf.Prog64) {
	end := 0
	for i, group := range groups {
		start := roundUp(end, pageSize)
		end = start
		stored := start
		for _, s := range group {
			s.address = roundUp(end, sectionAlign)
			end = s.address + s.size
			if !s.isZeroed {
				stored = end
			}
		}
		segments = append(segments, elf.Prog64{
			Type: uint32(elf.PT_LOAD), Flags: uint32(access[i]), Off: uint64(start), Vaddr: uint64(start),
			Filesz: uint64(stored - start), Memsz: uint64(end - start), Align: pageSize,
		})
	}
	return segments
}

// relocations lists the pointers for the loader, and those to types and method tables for the host.
func (m *image) relocations(symbols *dynamicSymbols, plugin *Plugin) (list []elf.Rela64) {
	for _, p := range m.pointers {
		if s := p.at.section; s == m.text || s == m.constants || s == m.frames {
			refuse("a pointer lies in memory that cannot be written")
		}
		kind, symbol, addend := elf.R_X86_64_64, symbols.index[p.to.external], p.addend
		switch {
		case p.to.external == "":
			kind, addend = elf.R_X86_64_RELATIVE, p.to.address()+p.addend
		case p.to.external == threadLocal:
			kind = elf.R_X86_64_TPOFF64
		default:
			plugin.Note(p.to.external, protocol.Relocation{Offset: uint64(p.at.address()), Addend: uint64(addend)})
			if first, ok := m.firsts[p.to.external]; ok {
				kind, symbol, addend = elf.R_X86_64_RELATIVE, 0, first.address()+p.addend
			}
		}
		list = append(list, elf.Rela64{Off: uint64(p.at.address()), Info: elf.R_INFO(uint32(symbol), uint32(kind)), Addend: int64(addend)})
	}
	return list
}

func writeHeaders(head *section, segments []elf.Prog64, dynamic uint64) {
	header := elf.Header64{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_X86_64), Version: uint32(elf.EV_CURRENT),
		Phoff: fileHeaderSize, Ehsize: fileHeaderSize, Phentsize: segmentSize, Phnum: segmentCount,
	}
	copy(header.Ident[:], append([]byte(elf.ELFMAG), byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)))
	encode(head.start(), header)
	const writable = uint32(elf.PF_R | elf.PF_W)
	encode(head.start().plus(fileHeaderSize), append(segments,
		elf.Prog64{Type: uint32(elf.PT_DYNAMIC), Flags: writable, Off: dynamic, Vaddr: dynamic, Filesz: dynamicSize, Memsz: dynamicSize, Align: wordSize},
		elf.Prog64{Type: uint32(elf.PT_GNU_STACK), Flags: writable})) // Without it, the loader would make stacks executable.
}

func encode(at place, value any) {
	if _, err := binary.Encode(at.section.content[at.offset:], binary.LittleEndian, value); err != nil {
		panic(err)
	}
}

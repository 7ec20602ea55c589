package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// Finish edits a linked plugin in place, and tells the host what it needs to
// know to load it.
func Finish(data []byte, plugin *protocol.Plugin) error {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	for _, segment := range file.Progs {
		plugin.Size = max(plugin.Size, segment.Vaddr+segment.Memsz)
	}
	if err := notePointers(file, data, plugin); err != nil {
		return err
	}
	return cleanFunctionNames(file, data)
}

func contents(section *elf.Section, data []byte) []byte { return data[section.Offset:][:section.Size] }

func notePointers(file *elf.File, data []byte, plugin *protocol.Plugin) error {
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return err
	}
	section := file.Section(".rela.dyn")
	if section == nil {
		section = file.Section(".rela")
	}
	if section == nil {
		return errors.New("the plugin has no relocations")
	}
	const entrySize = 24 // an offset, a symbol and kind, an addend
	for table := contents(section, data); len(table) >= entrySize; table = table[entrySize:] {
		// DynamicSymbols leaves out the null symbol, which has index 0.
		if index := elf.R_SYM64(binary.LittleEndian.Uint64(table[8:])); index > 0 {
			plugin.Note(symbols[index-1].Name, protocol.Relocation{Offset: binary.LittleEndian.Uint64(table), Addend: binary.LittleEndian.Uint64(table[16:])})
		}
	}
	return nil
}

// cleanFunctionNames cuts the marks from the names that stack traces and
// runtime.FuncForPC read.
func cleanFunctionNames(file *elf.File, data []byte) error {
	section := file.Section(".gopclntab")
	if section == nil {
		section = file.Section(".data.rel.ro.gopclntab")
	}
	if section == nil {
		return errors.New("the plugin has no table of functions")
	}
	// The table's header gives the offset of the names, then of what follows them.
	const namesAt = 8 + 3*8
	table := contents(section, data)
	start, end := binary.LittleEndian.Uint64(table[namesAt:]), binary.LittleEndian.Uint64(table[namesAt+8:])
	if start > end || end > section.Size {
		return errFormat
	}
	for name := range bytes.SplitSeq(table[start:end], []byte{0}) {
		if bytes.Contains(name, []byte(mark.Open)) {
			copy(name, mark.Clean(string(name))+"\x00")
		}
	}
	return nil
}

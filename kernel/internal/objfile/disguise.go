package objfile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// StubTag starts the tag of a function that Disguise hides.
const StubTag = "stub"

// WrapperSample is Go source that a package must hold for Disguise: it makes
// the compiler write a wrapper, whose kind is then copied.
var WrapperSample = fmt.Sprintf("type %[1]s int\nfunc (%[1]s) m() {}\n", sampleType)

var sampleType = mark.Prefix("sample", "T")

// Disguise edits a compiled package in place.
//
// It cuts the marks from the names of types and fields, so that %T, JSON and
// reflection give the user's names while the versions of a type stay distinct.
// That has to precede the link, which sorts types by name for reflect's search.
//
// It also labels the stubs as wrappers, which recover, runtime.Caller and
// stack traces skip. stubMethods are symbol names.
func Disguise(archive []byte, stubMethods map[string]bool) error {
	return edit(archive, func(o object) error {
		var stubs [][]byte
		var sample []byte
		for symbol := range o.symbolCount() {
			if !bytes.Contains(o.name(symbol), []byte(mark.Open)) {
				continue
			}
			switch name := string(o.name(symbol)); {
			case strings.HasPrefix(name, "type:.namedata."):
				cleanNameRecord(o.data(symbol))
			case name == "main.(*"+sampleType+").m":
				sample = o.funcInfo(symbol)
			case stubMethods[name] || strings.HasPrefix(name, "main."+mark.Open+StubTag):
				if info := o.funcInfo(symbol); info != nil {
					stubs = append(stubs, info)
				}
			}
		}
		if sample == nil || sample[funcIDAt] == 0 {
			return errFormat
		}
		for _, info := range stubs {
			info[funcIDAt] = sample[funcIDAt]
		}
		return nil
	})
}

// cleanNameRecord shortens a record of flags, a length, a name and perhaps a tag.
func cleanNameRecord(record []byte) {
	length, width := binary.Uvarint(record[1:])
	name, rest := record[1+width:][:length], record[1+width:][length:]
	clean := mark.Clean(string(name))
	copy(record[1:], append(append(binary.AppendUvarint(nil, uint64(len(clean))), clean...), rest...))
}

// CleanFunctionNames cuts the marks from the names that stack traces and
// runtime.FuncForPC read in a linked plugin, in place.
func CleanFunctionNames(plugin []byte) error {
	file, err := elf.NewFile(bytes.NewReader(plugin))
	if err != nil {
		return err
	}
	section := file.Section(".gopclntab")
	if section == nil {
		section = file.Section(".data.rel.ro.gopclntab")
	}
	if section == nil {
		return errors.New("the plugin has no table of functions")
	}
	// The table's header gives the offset of the names, then of what follows them.
	const namesAt = 8 + 3*8
	table := plugin[section.Offset:][:section.Size]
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

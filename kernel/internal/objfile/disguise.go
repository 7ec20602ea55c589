package objfile

import (
	"bytes"
	"encoding/binary"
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
	return edit(archive, func(o Object) error {
		var stubs [][]byte
		var sample []byte
		for symbol := range o.Definitions() {
			if !bytes.Contains(o.Name(symbol), []byte(mark.Open)) {
				continue
			}
			switch name := string(o.Name(symbol)); {
			case strings.HasPrefix(name, "type:.namedata."):
				cleanNameRecord(o.Data(symbol))
			case name == "main.(*"+sampleType+").m":
				sample = o.FuncInfo(symbol)
			case stubMethods[name] || strings.HasPrefix(name, "main."+mark.Open+StubTag):
				if info := o.FuncInfo(symbol); info != nil {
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

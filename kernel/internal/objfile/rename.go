package objfile

import (
	"bytes"
	"encoding/binary"
)

// RenameFiles gives source files of a compiled package new names, which are no
// longer than the old.
func RenameFiles(archive []byte, names map[string]string) error {
	return edit(archive, func(o Object) error {
		for i, file := range o.Files() {
			if name, ok := names[string(file)]; ok {
				binary.LittleEndian.PutUint32(o[o.block(blockFiles)+i*stringSize:], uint32(copy(file, name)))
			}
		}
		return nil
	})
}

// RenamePlugin moves the symbols of one plugin path to another of the same length.
func RenamePlugin(archive []byte, from, to string) error {
	return edit(archive, func(o Object) error {
		for symbol := range o.Definitions() {
			if name := o.Name(symbol); bytes.HasPrefix(name, []byte(from+".")) {
				copy(name, to)
			}
		}
		return nil
	})
}

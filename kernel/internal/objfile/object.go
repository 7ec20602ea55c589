// Package objfile edits what the Go compiler and linker write, so that
// generated code cannot be told from the user's own. With host/load, it holds
// all that depends on the toolchain's insides; the engine's self-test checks
// it on a Go version that CI has not seen.
package objfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
)

// The layout of an object file, from cmd/internal/goobj.
const (
	magic       = "\x00go120ld"
	offsetsAt   = len(magic) + 8 + 4 // after the fingerprint and the flags
	symbolSize  = 21
	auxSize     = 9
	auxFuncInfo = 1
	funcIDAt    = 8 // in a FuncInfo

	blockSymbols       = 3 // then three more blocks of definitions
	blockHashed64      = 4
	blockHashed        = 5
	blockNonPackage    = 6
	blockReferences    = 7
	blockAuxIndex      = 12
	blockDataIndex     = 13
	blockAux           = 15
	blockData          = 16
	packageNonPackage  = 1<<31 - 1
	packageHashed64    = packageNonPackage - 1
	packageHashed      = packageNonPackage - 2
	packageThisPackage = packageNonPackage - 4
)

var errFormat = errors.New("the object file has a format that Gamebook does not know")

// object is a view of an object file. Its slices alias the file's bytes.
type object []byte

// edit finds the object file in a package archive and calls change on it.
func edit(archive []byte, change func(object) error) (err error) {
	start := bytes.Index(archive, []byte("\n!\n"+magic))
	if start < 0 {
		return errFormat
	}
	defer func() {
		if r := recover(); r != nil { // An offset pointed outside the file.
			err = fmt.Errorf("%w: %v", errFormat, r)
		}
	}()
	return change(archive[start+len("\n!\n"):])
}

func (o object) word(at int) int { return int(binary.LittleEndian.Uint32(o[at:])) }

func (o object) block(n int) int { return o.word(offsetsAt + 4*n) }

// symbolsBefore counts the definitions that come before a block.
func (o object) symbolsBefore(block int) int {
	return (o.block(block) - o.block(blockSymbols)) / symbolSize
}

func (o object) symbolCount() int { return o.symbolsBefore(blockReferences) }

func (o object) name(symbol int) []byte {
	at := o.block(blockSymbols) + symbol*symbolSize
	return o[o.word(at+4):][:o.word(at)]
}

func (o object) data(symbol int) []byte {
	at := o.block(blockDataIndex) + 4*symbol
	return o[o.block(blockData):][o.word(at):o.word(at+4)]
}

// funcInfo returns the record that describes a function, or nil for any other
// symbol.
func (o object) funcInfo(symbol int) []byte {
	at := o.block(blockAuxIndex) + 4*symbol
	for i := o.word(at); i < o.word(at+4); i++ {
		aux := o.block(blockAux) + i*auxSize
		if o[aux] != auxFuncInfo {
			continue
		}
		block := map[int]int{
			packageThisPackage: blockSymbols, packageHashed64: blockHashed64,
			packageHashed: blockHashed, packageNonPackage: blockNonPackage,
		}[o.word(aux+1)]
		return o.data(o.symbolsBefore(block) + o.word(aux+5))
	}
	return nil
}

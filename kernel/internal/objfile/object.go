// Package objfile reads and edits what the Go compiler and linker write, so
// that generated code cannot be told from the user's own. With linker and
// host/load, it holds all that depends on the toolchain's insides; the engine's
// self-test checks it on a Go version that CI has not seen.
package objfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"strconv"
)

// The layout of an object file, from cmd/internal/goobj.
const (
	magic      = "\x00go120ld"
	offsetsAt  = len(magic) + 8 + 4 // after the fingerprint and the flags
	stringSize = 8                  // a length and an offset
	symbolSize = 21
	relocSize  = 23
	auxSize    = 9
	funcIDAt   = 8 // in a FuncInfo

	blockPackages   = 1
	blockFiles      = 2
	blockSymbols    = 3 // then three more blocks of definitions
	blockHashed64   = 4
	blockHashed     = 5
	blockNonPackage = 6
	blockReferences = 7
	blockRelocIndex = 11
	blockAuxIndex   = 12
	blockDataIndex  = 13
	blockRelocs     = 14
	blockAux        = 15
	blockData       = 16

	packageNonPackage  = 1<<31 - 1
	packageHashed64    = packageNonPackage - 1
	packageHashed      = packageNonPackage - 2
	packageBuiltin     = packageNonPackage - 3
	packageThisPackage = packageNonPackage - 4
)

// The kinds of record that describe a symbol.
const (
	AuxType     = 0
	AuxFuncInfo = 1
	AuxFuncData = 2
	AuxStack    = 7
	AuxFile     = 8
	AuxLine     = 9
	AuxInline   = 10
	AuxPCData   = 11
)

var errFormat = errors.New("the object file has a format that Gamebook does not know")

// Object is a view of an object file. Its slices alias the file's bytes, and
// its methods panic if the file is damaged.
type Object []byte

// Objects returns the Go object files in a package's archive, the compiler's
// and then the assembler's.
func Objects(archive []byte) (objects []Object) {
	const headerSize, sizeAt, sizeEnd = 60, 48, 58
	for rest := archive[len("!<arch>\n"):]; len(rest) > 0; {
		size, _ := strconv.Atoi(string(bytes.TrimSpace(rest[sizeAt:sizeEnd]))) // Damage shows as a member of no known kind.
		member := rest[headerSize:][:size]
		if !bytes.HasPrefix(rest, []byte("__.PKGDEF")) && bytes.HasPrefix(member, []byte("go object ")) {
			objects = append(objects, member[bytes.Index(member, []byte("\n!\n"+magic))+len("\n!\n"):])
		}
		rest = rest[min(headerSize+size+size%2, len(rest)):]
	}
	return objects
}

// edit calls change on the compiler's object file in a package's archive.
func edit(archive []byte, change func(Object) error) (err error) {
	defer func() {
		if r := recover(); r != nil { // An offset pointed outside the file.
			err = fmt.Errorf("%w: %v", errFormat, r)
		}
	}()
	objects := Objects(archive)
	if !bytes.HasPrefix(objects[0], []byte(magic)) {
		return errFormat
	}
	return change(objects[0])
}

func (o Object) word(at int) int { return int(binary.LittleEndian.Uint32(o[at:])) }

func (o Object) text(at int) []byte { return o[o.word(at+4):][:o.word(at)] }

func (o Object) block(n int) int { return o.word(offsetsAt + 4*n) }

// span returns what an index block gives for a symbol, and for the next.
func (o Object) span(index, symbol int) (from, to int) {
	at := o.block(index) + 4*symbol
	return o.word(at), o.word(at + 4)
}

// symbolsBefore counts the definitions that come before a block.
func (o Object) symbolsBefore(block int) int {
	return (o.block(block) - o.block(blockSymbols)) / symbolSize
}

// Definitions counts the symbols that o defines. Those after them are only names.
func (o Object) Definitions() int { return o.symbolsBefore(blockReferences) }

// Name is that of a symbol.
func (o Object) Name(symbol int) []byte { return o.text(o.block(blockSymbols) + symbol*symbolSize) }

// Data is the content of a symbol, without the zeros at its end.
func (o Object) Data(symbol int) []byte {
	from, to := o.span(blockDataIndex, symbol)
	return o[o.block(blockData):][from:to]
}

// Files are the source files that the tables of lines number.
func (o Object) Files() (files [][]byte) {
	for at := o.block(blockFiles); at < o.block(blockFiles+1); at += stringSize {
		files = append(files, o.text(at))
	}
	return files
}

// Symbol is how an object file declares a symbol.
type Symbol struct {
	ABI, Kind, Size, Align int
	// IsHashed says that Go's linker tells it from others by content, not by name.
	IsHashed                                bool
	IsLocal, IsTypelink, IsItab, IsLinkname bool
}

// Symbol describes a symbol.
func (o Object) Symbol(symbol int) Symbol {
	at := o.block(blockSymbols) + symbol*symbolSize
	flags, more := o[at+11], o[at+12]
	return Symbol{
		ABI: int(binary.LittleEndian.Uint16(o[at+8:])), Kind: int(o[at+10]), Size: o.word(at + 13), Align: o.word(at + 17),
		IsHashed: o.block(blockHashed64) <= at && at < o.block(blockNonPackage),
		IsLocal:  flags&2 != 0, IsTypelink: flags&4 != 0, IsItab: more&2 != 0,
		// Go 1.27 has a second flag, for its own packages. In 1.26 only code has that bit.
		IsLinkname: more&(16|32) != 0,
	}
}

// Ref is a reference to a symbol. The zero Ref is none.
type Ref struct {
	// Index numbers the symbol in the same object, unless Package or IsBuiltin is set.
	Index     int
	Package   string
	IsBuiltin bool
	IsSet     bool
}

// RefAt reads the reference at the start of data, which is part of o.
func (o Object) RefAt(data []byte) Ref {
	ref := Ref{Index: Object(data).word(4), IsSet: true}
	switch pkg := Object(data).word(0); pkg {
	case 0:
		return Ref{}
	case packageThisPackage:
	case packageHashed64:
		ref.Index += o.symbolsBefore(blockHashed64)
	case packageHashed:
		ref.Index += o.symbolsBefore(blockHashed)
	case packageNonPackage:
		ref.Index += o.symbolsBefore(blockNonPackage)
	case packageBuiltin:
		ref.IsBuiltin = true
	default:
		ref.Package = string(o.text(o.block(blockPackages) + pkg*stringSize))
	}
	return ref
}

// Reloc is a place in a symbol that refers to another.
type Reloc struct {
	Offset, Size, Kind, Addend int
	IsWeak                     bool
	Target                     Ref
}

// Relocs lists a symbol's relocations, without those that only inform Go's linker.
func (o Object) Relocs(symbol int) iter.Seq[Reloc] {
	return func(yield func(Reloc) bool) {
		const weak = 1 << 15
		for i, end := o.span(blockRelocIndex, symbol); i < end; i++ {
			r := o[o.block(blockRelocs)+i*relocSize:]
			kind, addend := int(binary.LittleEndian.Uint16(r[5:])), int(binary.LittleEndian.Uint64(r[7:]))
			if r[4] > 0 && !yield(Reloc{r.word(0), int(r[4]), kind &^ weak, addend, kind&weak != 0, o.RefAt(r[15:])}) {
				return
			}
		}
	}
}

// Aux lists the records of one kind that describe a symbol.
func (o Object) Aux(symbol int, kind byte) (refs []Ref) {
	for i, end := o.span(blockAuxIndex, symbol); i < end; i++ {
		if aux := o[o.block(blockAux)+i*auxSize:]; aux[0] == kind {
			refs = append(refs, o.RefAt(aux[1:]))
		}
	}
	return refs
}

// FuncInfo returns the record that describes a function, or nil for any other symbol.
func (o Object) FuncInfo(symbol int) []byte {
	if refs := o.Aux(symbol, AuxFuncInfo); len(refs) > 0 {
		return o.Data(refs[0].Index)
	}
	return nil
}

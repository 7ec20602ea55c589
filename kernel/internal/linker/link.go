package linker

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

// The kinds of relocation, from cmd/internal/objabi.
const (
	relocAddress      = 1
	relocOffset       = 5 // from the start of the module's code or types
	relocCall         = 7
	relocRelative     = 14
	relocThreadLocal  = 16
	relocMethodOffset = 26
	relocGlobal       = 29 // relative, to a word that holds the address
)

// The instructions mov and lea, which differ in one byte.
const opcodeMove, opcodeAddress = 0x8b, 0x8d

// A link is one plugin in the making.
type link struct {
	*table
	*image
	copies []*symbol
}

func (k *link) run() *Plugin {
	k.main = objectsOf(k.Archive)[0]
	entry, index := k.byName(linkName{k.Name + ".Cell", abiInternal}), k.byName(linkName{"go:plugin.tabs", abi0})
	k.copy(entry, nil)
	k.copy(index, nil)
	for i := 0; i < len(k.copies); i++ {
		k.copyNeedsOf(k.copies[i])
	}
	types := k.placeTypes()
	k.export(entry.name, entry)
	for _, s := range k.copies {
		k.relocate(s)
		if s.external != "" && !s.isLoaded && s != index {
			k.export(s.external, s)
			if !k.hasUnknown && strings.Contains(s.name, "main.") { // Only cells have such names.
				k.firsts[s.external] = s.copied
			}
		}
	}
	module, register := k.describeModule(index, types)
	pairs := k.pairTypes(types)
	plugin := k.write(register)
	plugin.Module = &protocol.Module{
		Record: module.address(), TypeMap: module.address() + k.moduleSize - 2*wordSize, Types: k.types.address,
		TypePairs: pairs.address(), TypeCount: len(types.unnamed), Entry: entry.copied.address(),
	}
	return plugin
}

// copy puts s in the plugin: in the given section, or else where its kind belongs.
func (k *link) copy(s *symbol, to *section) {
	if s.copied.section != nil {
		return
	}
	k.definitionOf(s)
	if k.mayGetValueElsewhere(s) {
		refuse("%s may have a second definition", s.name)
	}
	to = cmp.Or(to, k.sectionFor(s))
	if to == k.types {
		s.copied.section = to // placeTypes gives it an offset.
	} else {
		s.copied = to.add(s.content(), s.Size, s.alignment())
	}
	k.copies = append(k.copies, s)
}

func (s *symbol) alignment() int {
	align := s.Align
	if align == 0 {
		for align = 32; align > max(s.Size, 1); align /= 2 {
		}
	}
	if s.isText {
		align = max(align, 32)
	}
	return align
}

// setByGoLinker are variables that no object file gives their values.
var setByGoLinker = []string{
	"runtime.buildVersion", "runtime.defaultGOROOT", "runtime.modinfo", "runtime.disableMemoryProfiling",
	"runtime.firstmoduledata", "runtime.runtime_inittasks",
}

// mayGetValueElsewhere reports whether a variable that looks zero may be one of
// assembly, of C, of another package or of Go's linker.
func (k *link) mayGetValueElsewhere(s *symbol) bool {
	if len(s.content()) > 0 || s.Kind <= kindReadOnlyFIPS || s.IsLocal {
		return false
	}
	twin := &symbol{linkName: s.linkName}
	return s.IsLinkname || s.in.isAssembly || slices.Contains(setByGoLinker, s.name) || slices.ContainsFunc(s.in.siblings, twin.lookIn)
}

func (k *link) sectionFor(s *symbol) *section {
	switch s.Kind {
	case kindText, kindTextFIPS:
		return k.text
	case kindReadOnly, kindReadOnlyFIPS:
		if strings.HasPrefix(s.name, "go:string.") {
			return k.constants
		}
		return k.types
	case kindPlainData, kindPlainDataFIPS:
		return k.plainData
	case kindData, kindDataFIPS:
		return k.data
	case kindZeroed:
		return k.zeroed
	case kindPlainZeroed:
		return k.plainZeroed
	}
	panic(refusal(s.name + " is of an unknown kind"))
}

// copyNeedsOf copies what s refers to and the process lacks. An offset cannot
// lead out of its module, so what one leads to is copied regardless.
func (k *link) copyNeedsOf(s *symbol) {
	for r := range s.in.Relocs(s.index) {
		if r.Kind == relocThreadLocal || r.Kind == relocOffset && r.IsWeak {
			continue
		}
		target := k.resolve(s.in, r.Target)
		if !target.isLoaded || r.Kind == relocOffset || r.Kind == relocMethodOffset || r.Kind == relocRelative {
			k.copy(target, nil)
		}
	}
	for _, data := range k.funcData(s) {
		if data != nil {
			k.copy(data, k.frames)
		}
	}
}

// funcData lists the tables that describe a function's frame. Some are nil.
func (k *link) funcData(s *symbol) (tables []*symbol) {
	for _, ref := range s.in.Aux(s.index, objfile.AuxFuncData) {
		var table *symbol
		if ref.IsSet {
			table = k.resolve(s.in, ref)
			// The compiler describes the arguments of assembly only if Go declares it.
			if s.in.isAssembly && table.in == nil && !slices.ContainsFunc(s.in.siblings, table.lookIn) {
				table = nil
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// target tells where a reference to s leads. Data that has an external name is
// bound to its first definition, which need not be this plugin's.
func (s *symbol) target() target {
	if s.external == "" || s.isText && s.copied.section != nil {
		return target{place: s.copied}
	}
	return target{external: s.external}
}

func (k *link) relocate(s *symbol) {
	for r := range s.in.Relocs(s.index) {
		at := s.copied.plus(r.Offset)
		if isAddress := r.Kind == relocAddress; isAddress && r.Size != 8 || !isAddress && r.Size != 4 {
			refuse("%s has a relocation of %d bytes", s.name, r.Size)
		}
		if r.Kind == relocThreadLocal {
			k.relative(at, k.slot(target{external: threadLocal}).plus(r.Addend+r.Size)) // This kind counts from its start.
			continue
		}
		switch to := k.resolve(s.in, r.Target); {
		case r.Kind == relocAddress:
			k.point(at, to.target(), r.Addend)
		case r.Kind == relocGlobal && to.target().external == "" && r.Addend == 0 && at.section.content[at.offset-2] == opcodeMove:
			at.section.content[at.offset-2] = opcodeAddress // Loops are spared a load.
			k.relative(at, to.copied)
		case r.Kind == relocGlobal:
			k.relative(at, k.slot(to.target()).plus(r.Addend))
		case r.Kind == relocCall && to.target().external != "":
			k.relative(at, k.stub(to.external).plus(r.Addend))
		case (r.Kind == relocCall || r.Kind == relocRelative) && to.target().external == "":
			k.relative(at, to.copied.plus(r.Addend))
		case r.Kind == relocOffset && r.IsWeak && to.copied.section == nil:
		case (r.Kind == relocOffset || r.Kind == relocMethodOffset) && (to.copied.section == k.text || to.copied.section == k.types):
			at.putUint32(to.copied.offset + r.Addend)
		default:
			refuse("%s has a relocation of kind %d to %s", s.name, r.Kind, to.name)
		}
	}
}

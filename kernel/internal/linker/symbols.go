package linker

import (
	"crypto/sha256"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

const (
	abi0        = 0 // of data, and of most assembly
	abiInternal = 1
	abiStatic   = 0xffff // not a convention: the name means something only in its own object
)

// The kinds of symbol, from cmd/internal/objabi. The first four have a twin for FIPS.
const (
	kindText = 1 + iota
	kindTextFIPS
	kindReadOnly
	kindReadOnlyFIPS
	kindPlainData
	kindPlainDataFIPS
	kindData
	kindDataFIPS
	kindZeroed
	kindPlainZeroed
)

type object struct {
	objfile.Object
	isAssembly bool
	siblings   []*object // the others of its package
}

type linkName struct {
	name string
	abi  int
}

type definition struct {
	in    *object
	index int
}

type symbol struct {
	linkName
	definition // found only when it is needed
	objfile.Symbol
	// external is its name for the dynamic loader, if it has one.
	external string
	isLoaded bool
	isText   bool
	// copied is where the plugin has it, if it does.
	copied place
}

// A table finds symbols in the process and in the archives of packages.
type table struct {
	*Linker
	Request
	main     *object
	paths    []string // of Archives, sorted
	packages map[string][]*object
	named    map[linkName]*symbol
	defined  map[definition]*symbol
	mappings [][]byte
}

func newTable(l *Linker, req Request) *table {
	return &table{
		Linker: l, Request: req, paths: slices.Sorted(maps.Keys(req.Archives)),
		packages: map[string][]*object{}, named: map[linkName]*symbol{}, defined: map[definition]*symbol{},
	}
}

func (t *table) close() {
	for _, data := range t.mappings {
		unmapFile(data)
	}
}

func objectsOf(archive []byte) (objects []*object) {
	for i, o := range objfile.Objects(archive) {
		objects = append(objects, &object{Object: o, isAssembly: i > 0})
	}
	for i, o := range objects {
		o.siblings = slices.Concat(objects[:i], objects[i+1:])
	}
	return objects
}

func (t *table) objects(path string) []*object {
	if t.packages[path] == nil {
		archive, err := mapFile(t.Archives[path])
		if err != nil {
			refuse("reading package %s: %v", path, err)
		}
		t.mappings = append(t.mappings, archive)
		t.packages[path] = objectsOf(archive)
	}
	return t.packages[path]
}

// resolve returns the symbol that a reference in an object means.
func (t *table) resolve(in *object, ref objfile.Ref) *symbol {
	switch {
	case !ref.IsSet:
		refuse("a reference to no symbol")
	case ref.IsBuiltin:
		return t.byName(t.builtins[ref.Index])
	case ref.Package != "":
		in = t.objects(ref.Package)[0]
	}
	at := definition{in, ref.Index}
	if s := t.defined[at]; s != nil {
		return s
	}
	declared := in.Symbol(ref.Index)
	s := &symbol{linkName: linkName{string(in.Name(ref.Index)), declared.ABI}}
	switch {
	case s.abi == abiStatic && strings.Contains(s.name, "..stmp_") && !declared.IsHashed:
		s = t.byName(linkName{s.name, abi0}) // A package's literals can be written to, so there is one of each.
	case s.name != "" && s.abi != abiStatic && (!declared.IsHashed || declared.IsItab):
		s = t.byName(s.linkName)
	}
	if s.in == nil && ref.Index < in.Definitions() {
		s.define(at)
	}
	t.defined[at] = s
	return s
}

func (s *symbol) define(at definition) {
	s.definition, s.Symbol = at, at.in.Symbol(at.index)
	s.isText = s.Kind == kindText || s.Kind == kindTextFIPS
	if !s.isLoaded && (s.isText || s.IsLocal) {
		s.external = "" // Code has no state, so a second copy does no harm.
	}
}

func (t *table) byName(name linkName) *symbol {
	if s := t.named[name]; s != nil {
		return s
	}
	s := &symbol{linkName: name}
	t.named[name] = s
	if variable, isOwn := strings.CutPrefix(name.name, "main."); isOwn && !slices.Contains(t.Shared, variable) {
		return s
	}
	s.external = externalName(name.name)
	if _, isWrapped := t.exported(s.external + ".abi0"); isWrapped && name.abi == abi0 {
		s.external, s.isLoaded, s.isText = s.external+".abi0", true, true
	} else if isFunction, ok := t.exported(s.external); ok && isFunction == (name.abi == abiInternal) {
		// Whether a function with a bare name has the old convention cannot be told.
		s.isLoaded, s.isText = true, isFunction
	}
	return s
}

func (t *table) exported(name string) (isFunction, ok bool) {
	isFunction, ok = t.loaded[name]
	if !ok {
		isFunction, ok = t.Preceding[name]
	}
	return isFunction, ok
}

// externalName is the name that Go's linker gives a symbol in a plugin. It
// shortens those of types, and the type arguments that C's linker would misread.
func externalName(name string) string {
	digest := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		sum[0] ^= 0xff
		return base64.StdEncoding.EncodeToString(sum[:6])
	}
	typeName, isType := strings.CutPrefix(name, "type:")
	switch {
	case strings.HasPrefix(name, "type:runtime."), !strings.Contains(name, "@") && (!isType || len(name) <= 14):
		return name
	case isType && typeName[0] == '.':
		return "type:." + digest(typeName)
	case isType:
		return "type:" + digest(typeName)
	}
	from, to := strings.Index(name, "[")+1, strings.LastIndex(name, "]")
	if to < from {
		to = len(name)
	}
	return name[:from] + digest(name[from:to]) + name[to:]
}

// find reports whether some package defines s, and makes that its definition.
func (t *table) find(s *symbol) bool {
	if s.in != nil || s.lookIn(t.main) {
		return true
	}
	search := func(path string) bool { return slices.ContainsFunc(t.objects(path), s.lookIn) }
	// Most names tell their package.
	likely := func(path string) bool { return strings.Contains(s.name, path+".") && search(path) }
	return slices.ContainsFunc(t.paths, likely) || search("runtime") || slices.ContainsFunc(t.paths, search)
}

func (s *symbol) lookIn(o *object) bool {
	for i := range o.Definitions() {
		if string(o.Name(i)) == s.name {
			if found := o.Symbol(i); found.ABI == s.abi && (!found.IsHashed || found.IsItab) {
				s.define(definition{o, i})
				return true
			}
		}
	}
	return false
}

// definitionOf is find for a symbol that has to be there.
func (t *table) definitionOf(s *symbol) *symbol {
	if !t.find(s) {
		refuse("no package defines %s", s.name)
	}
	return s
}

func (s *symbol) content() []byte { return s.in.Data(s.index) }

// pointee returns the definition of what the word at an offset in s refers to.
func (t *table) pointee(s *symbol, offset int) *symbol {
	for r := range s.in.Relocs(s.index) {
		if r.Offset == offset {
			return t.definitionOf(t.resolve(s.in, r.Target))
		}
	}
	panic(refusal(s.name + " lacks a reference"))
}

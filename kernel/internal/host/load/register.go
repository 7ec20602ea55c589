//go:build linux && cgo

package load

import (
	"sync"
	"unsafe"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// plugin.Open matches a module's types with those of every module before it, which in a long
// notebook takes longer than the compiler. A plugin of our own linker lists the matches.

// A typePair is a module's copy of a type, and the first definition of that type.
type typePair struct{ own, first unsafe.Pointer }

// typeMaps keeps alive what only modules point to, where the collector does not look.
var typeMaps []any

// function returns the code at an address as a function.
func function[F any](code unsafe.Pointer) F {
	closure := &code
	return *(*F)(unsafe.Pointer(&closure))
}

var runtimeFunctions = sync.OnceValue(func() [3]unsafe.Pointer {
	return [...]unsafe.Pointer{symbol("runtime.modulesinit"), symbol("runtime.itabsinit"), symbol("runtime.moduledataverify1")}
})

// register does what plugin.Open would, and reports false if the runtime lacks the means.
func register(base unsafe.Pointer, m *protocol.Module) bool {
	found := runtimeFunctions()
	listModules, addItabs, verify := found[0], found[1], found[2]
	if listModules == nil || addItabs == nil || verify == nil {
		return false
	}
	pairs := unsafe.Slice((*typePair)(unsafe.Add(base, m.TypePairs)), m.TypeCount)
	typeMap := typeMapOf(pairs, unsafe.Add(base, m.Types))
	typeMaps = append(typeMaps, typeMap)
	*(*unsafe.Pointer)(unsafe.Add(base, m.TypeMap)) = *(*unsafe.Pointer)(unsafe.Pointer(&typeMap))
	function[func(unsafe.Pointer)](verify)(unsafe.Add(base, m.Record))
	function[func()](listModules)()
	function[func()](addItabs)()
	return true
}

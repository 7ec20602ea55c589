//go:build linux && cgo

package load

import (
	"crypto/sha256"
	"encoding/base64"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/gamebook/gamebook/internal/shape"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Go compares types by address too. reflect makes one when it is asked for a type that no
// module has, and a plugin loaded later may bring a second. So each type that a plugin
// points at is replaced by the one that reflect has made, if there is one.

// unifyTypes edits a plugin that the runtime has yet to see.
func unifyTypes(base unsafe.Pointer, places []protocol.Relocation) {
	u := unifier{made: madeByReflect(), first: map[reflect.Type]reflect.Type{}}
	if len(u.made) == 0 {
		return
	}
	for _, r := range places {
		place := (**typeHeader)(unsafe.Add(base, r.Offset))
		if first := headerOf(u.firstOf(typeAt(*place))); first != *place {
			first.hash = (*place).hash // Type switches have it compiled in.
			*place = first
		}
	}
}

func typeAt(header *typeHeader) reflect.Type {
	var value any
	*(**typeHeader)(unsafe.Pointer(&value)) = header
	return reflect.TypeOf(value)
}

func headerOf(t reflect.Type) *typeHeader { return (*typeHeader)(reflect.ValueOf(t).UnsafePointer()) }

var reflectCaches = sync.OnceValue(func() []*sync.Map {
	type lockedCache struct {
		_ sync.Mutex
		sync.Map
	}
	return []*sync.Map{
		(*sync.Map)(symbol("reflect.ptrMap")), (*sync.Map)(symbol("reflect.lookupCache")),
		&(*lockedCache)(symbol("reflect.funcLookupCache")).Map, &(*lockedCache)(symbol("reflect.structLookupCache")).Map,
	}
})

// madeByReflect reads the caches of package reflect, and returns what it has made.
func madeByReflect() map[reflect.Kind][]reflect.Type {
	made := map[reflect.Kind][]reflect.Type{}
	note := func(header *typeHeader) {
		if t := typeAt(header); header.nameOffset < 0 {
			made[t.Kind()] = append(made[t.Kind()], t)
		}
	}
	for _, cache := range reflectCaches() {
		// An entry is a type in one guise or another, or a slice of them.
		for _, entry := range cache.Range {
			if v := reflect.ValueOf(entry); v.Kind() == reflect.Slice {
				for _, element := range v.Seq2() {
					note((*typeHeader)(reflect.ValueOf(element.Interface()).UnsafePointer()))
				}
			} else {
				note((*typeHeader)(v.UnsafePointer()))
			}
		}
	}
	return made
}

type unifier struct {
	made  map[reflect.Kind][]reflect.Type
	first map[reflect.Type]reflect.Type
}

func (u unifier) firstOf(t reflect.Type) reflect.Type {
	// Names come last, since the runtime searches all modules for each.
	const isNamed = 1 << 2
	if headerOf(t).flags&isNamed != 0 || len(u.made[t.Kind()]) == 0 || t.Kind() == reflect.Struct && t.NumMethod() > 0 {
		return t
	}
	if u.first[t] == nil {
		u.first[t] = t
		isSame := func(part, other reflect.Type) bool { return u.firstOf(part) == other }
		for _, candidate := range u.made[t.Kind()] {
			if slices.EqualFunc(shape.Parts(t), shape.Parts(candidate), isSame) && t.String() == candidate.String() {
				u.first[t] = candidate
			}
		}
	}
	return u.first[t]
}

// Variables returns, by name, the registries of those standard packages that cells have loaded.
func Variables() map[string]any {
	registries := map[string]any{}
	for name, at := range map[string][2]string{
		"http.DefaultServeMux": {"net/http.defaultServeMux", "net/http.ServeMux"},
		"package expvar":       {"expvar.vars", "expvar.Map"},
		"the default slog":     {"log/slog.defaultLogger", "sync/atomic.Pointer[log/slog.Logger]"},
	} {
		if address, header := symbol(at[0]), typeSymbol(at[1]); address != nil && header != nil {
			registries[name] = reflect.NewAt(typeAt((*typeHeader)(header)), address).Interface()
		}
	}
	return registries
}

// typeSymbol finds a type under the short name that Go's linker gives it.
func typeSymbol(name string) unsafe.Pointer {
	sum := sha256.Sum256([]byte(name))
	sum[0] ^= 0xff
	if found := symbol("type:" + name); found != nil {
		return found
	}
	return symbol("type:" + base64.StdEncoding.EncodeToString(sum[:6]))
}

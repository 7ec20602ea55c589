//go:build linux && cgo

// Package load opens plugins so that interfaces stay sound across them. With
// the kernel's objfile, it holds all that depends on the toolchain's insides.
//
// Go compares interface values by the address of their method table (itab).
// The runtime makes a table when it needs one that no module has, and a plugin
// loaded later may bring a second for the same pair: then ==, type switches and
// map keys go wrong in silence. So each table that a plugin points at is
// replaced by the runtime's own before the runtime sees the plugin.
package load

/*
#cgo LDFLAGS: -ldl
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

static void *open_at(const char *path, char **error) {
	struct link_map *map;
	void *handle = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
	if (handle == NULL || dlinfo(handle, RTLD_DI_LINKMAP, &map) != 0) {
		*error = dlerror();
		return NULL;
	}
	return (void *)map->l_addr;
}
*/
import "C"

import (
	"errors"
	"os"
	"plugin"
	"runtime"
	"unsafe"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// itab and typeHeader mirror internal/abi.
type itab struct {
	inter unsafe.Pointer
	typ   *typeHeader
	hash  uint32
}

type typeHeader struct {
	_, _       uintptr
	hash       uint32
	flags      uint8
	_, _       uintptr
	nameOffset int32 // below zero if reflect has made the type
}

//go:linkname getitab runtime.getitab
func getitab(inter unsafe.Pointer, typ *typeHeader, canFail bool) *itab

// Open loads a plugin and deletes its file. It returns the function Cell, if there is one. After an error the process must
// end: the plugin's symbols may be bound, unseen by the collector.
func Open(p *protocol.Plugin) (func() cellrt.Plugin, error) {
	defer func() { _ = os.Remove(p.Path) }() // The kernel removes what is left when it ends.
	base, err := mapFile(p.Path)
	if err != nil {
		return nil, err
	}
	unifyTypes(base, p.Types)
	isInside := func(address unsafe.Pointer) bool { return uint64(uintptr(address)-uintptr(base)) < p.Size }
	for _, r := range p.Itabs {
		place := (*unsafe.Pointer)(unsafe.Add(base, r.Offset))
		table := (*itab)(unsafe.Add(*place, -int(r.Addend)))
		if isInside(table.inter) || isInside(unsafe.Pointer(table.typ)) {
			continue // One of the pair is new, so this table is the first.
		}
		if first := getitab(table.inter, table.typ, true); first != nil && first != table {
			if first.hash == 0 { // The runtime's tables lack it, and type switches read it.
				first.hash = table.typ.hash
			}
			*place = unsafe.Add(unsafe.Pointer(first), r.Addend)
		}
	}
	if p.Module != nil && register(base, p.Module) {
		return function[func() cellrt.Plugin](unsafe.Add(base, p.Module.Entry)), nil
	}
	opened, err := plugin.Open(p.Path)
	if err != nil {
		return nil, err
	}
	found, _ := opened.Lookup("Cell") // One that only initialises packages has none.
	cell, _ := found.(func() cellrt.Plugin)
	return cell, nil
}

// symbol returns the address of something that the host or a plugin exports, or nil.
func symbol(name string) unsafe.Pointer {
	text := C.CString(name)
	defer C.free(unsafe.Pointer(text))
	return C.dlsym(nil, text)
}

// mapFile has the dynamic loader map and bind a plugin, and returns its address.
func mapFile(path string) (unsafe.Pointer, error) {
	runtime.LockOSThread() // The error's text belongs to the thread.
	defer runtime.UnlockOSThread()
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var failure *C.char
	base := C.open_at(name, &failure)
	if failure != nil {
		return nil, errors.New(C.GoString(failure))
	}
	return base, nil
}

//go:build linux && cgo && !go1.27

package load

import "unsafe"

func typeMapOf(pairs []typePair, types unsafe.Pointer) map[int32]unsafe.Pointer {
	byOffset := make(map[int32]unsafe.Pointer, len(pairs))
	for _, pair := range pairs {
		byOffset[int32(uintptr(pair.own)-uintptr(types))] = pair.first
	}
	return byOffset
}

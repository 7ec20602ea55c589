//go:build linux && cgo && go1.27

package load

import "unsafe"

func typeMapOf(pairs []typePair, _ unsafe.Pointer) map[unsafe.Pointer]unsafe.Pointer {
	byAddress := make(map[unsafe.Pointer]unsafe.Pointer, len(pairs))
	for _, pair := range pairs {
		byAddress[pair.own] = pair.first
	}
	return byAddress
}

// Package replay tells code with effects, such as a sound or a write, that an
// actor is handling messages for the second time, so that it can do nothing.
package replay

import (
	"bytes"
	"runtime"
	"sync"
	"sync/atomic"
)

var (
	running    atomic.Int32
	goroutines sync.Map // the Memory of each that is inside Run
)

// Active reports whether the calling goroutine is inside [Run]. It costs one
// atomic load while no goroutine is.
func Active() bool {
	if running.Load() == 0 {
		return false
	}
	_, inside := goroutines.Load(Goroutine())
	return inside
}

// Run calls f, during which [Active] is true on this goroutine alone. It may be
// nested.
func Run(f func()) { RunWith(nil, f) }

// RunWith is like [Run], with a memory of what was answered the first time.
func RunWith(memory Memory, f func()) {
	number := Goroutine()
	if _, nested := goroutines.LoadOrStore(number, memory); !nested {
		running.Add(1)
		defer running.Add(-1)
		defer goroutines.Delete(number)
	}
	f()
}

// Goroutine returns the number of the calling goroutine.
func Goroutine() string {
	var buffer [40]byte
	header := buffer[:runtime.Stack(buffer[:], false)] // "goroutine 7 [running]:"
	number, _, _ := bytes.Cut(bytes.TrimPrefix(header, []byte("goroutine ")), []byte(" "))
	return string(number)
}

// Package scope is the one record of who is running: a cell, an actor or a room.
//
// A goroutine finds its scope through its profiler labels, which Go passes on to the
// goroutines that it starts.
package scope

import (
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
	"unsafe"
	"weak"
)

// Settings are what a goroutine passes on. They never change once a Scope has them.
type Settings struct {
	// Owner is the host's record of the cell, which gets the output.
	Owner any
	// Name shows in profiles.
	Name string
	// Context is done when the goroutine's work must stop, and Life when the actors and
	// listeners that it starts must.
	Context, Life context.Context
	// IsQuiet drops what it prints.
	IsQuiet bool
	// Room is the record of the room that gets the actors and listeners that it starts, or nil.
	Room any

	replay *replay
	roles  *roles
}

// A Scope is Settings that goroutines can enter.
type Scope struct {
	Settings
	labels context.Context
	// label is the text of one. So a scope lives for as long as any goroutine is in it.
	label      [24]byte
	relabelled sync.Map
}

const labelKey = "cell"

// root is the scope of a goroutine that has entered none.
var root = &Scope{Settings: Settings{Context: context.Background(), Life: context.Background()}, labels: context.Background()}

// byLabels maps the address of a set of labels to a weak pointer to its Scope.
var byLabels sync.Map

// Current returns the calling goroutine's scope.
func Current() *Scope {
	if labels := currentLabels(); labels != nil {
		found, _ := byLabels.Load(uintptr(labels))
		pointer, _ := found.(weak.Pointer[Scope])
		if s := pointer.Value(); s != nil {
			return s
		}
	}
	return root
}

//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() unsafe.Pointer

// With returns a scope like s, apart from what change does.
func (s *Scope) With(change func(*Settings)) *Scope {
	derived := &Scope{Settings: s.Settings}
	change(&derived.Settings)
	length := max(1, copy(derived.label[:], derived.Name))
	derived.labels = pprof.WithLabels(context.Background(), pprof.Labels(labelKey, unsafe.String(&derived.label[0], length)))
	return derived
}

// Enter puts the calling goroutine in s.
func (s *Scope) Enter() { s.setLabels(s.labels) }

// Run calls f in s, and then goes back, unless f has left for another.
func (s *Scope) Run(f func()) {
	outer := Current()
	s.Enter()
	defer func() {
		if Current().Owner == s.Owner {
			outer.Enter()
		}
	}()
	f()
}

// Relabel is pprof.SetGoroutineLabels for a goroutine that is to stay in its scope.
func Relabel(ctx context.Context) {
	s := Current()
	if s == root {
		pprof.SetGoroutineLabels(ctx)
		return
	}
	name, _ := pprof.Label(s.labels, labelKey)
	ctx = pprof.WithLabels(ctx, pprof.Labels(labelKey, name))
	key := ""
	pprof.ForLabels(ctx, func(label, value string) bool {
		key += fmt.Sprintf("%q%q", label, value)
		return true
	})
	// The scope keeps each set, so that its address is not used again for another's.
	kept, _ := s.relabelled.LoadOrStore(key, ctx)
	s.setLabels(kept.(context.Context))
}

func (s *Scope) setLabels(ctx context.Context) {
	pprof.SetGoroutineLabels(ctx)
	if Current() != s {
		address, pointer := uintptr(currentLabels()), weak.Make(s)
		byLabels.Store(address, pointer)
		runtime.AddCleanup(s, func(address uintptr) { byLabels.CompareAndDelete(address, pointer) }, address)
	}
}

// InBubble reports whether the calling goroutine is in a bubble of testing/synctest,
// whose clock has no monotonic reading. It must wait for no channel from outside.
func InBubble() bool {
	now := time.Now()
	return now == now.Round(0) // Equal would ignore the reading.
}

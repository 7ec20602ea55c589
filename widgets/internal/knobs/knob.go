package knobs

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
)

// maxKnobs is how many are remembered. Older ones still write their variables.
const maxKnobs = 256

var (
	knobs     []*Knob // oldest first
	variables = map[string]extent{}
	tracking  bridge.Host
	serial    atomic.Uint64
)

// An extent is the memory of a notebook's variable.
type extent struct{ start, end uintptr }

func (e extent) holds(p unsafe.Pointer) bool { return e.start <= uintptr(p) && uintptr(p) < e.end }

// A setting is what the knobs of one variable have in common.
type setting struct {
	variable any    // a pointer to a number; nil once the variable has been replaced
	name     string // of the notebook's variable that it is, or lies in
	declared float64
	value    float64
	hand     Hand
	queued   bool
	overrode bool   // the code's value, and nobody has been told
	serial   uint64 // of the last write
}

// A Hand says who gave a variable its value.
type Hand int

// The hands that can set a variable.
const (
	Code Hand = iota
	Test
	Person
)

// A Knob sets a variable.
type Knob struct {
	Label     string
	Low, High float64
	// Show is told the value, and the variable's type or nil if it has been
	// replaced. It must not use this package.
	Show func(value float64, of reflect.Type)

	ctx context.Context
	*setting
}

// Serial returns a number that grows whenever a knob changes a variable.
func Serial() uint64 { return serial.Load() }

func (s *setting) address() unsafe.Pointer {
	if s.variable == nil {
		return nil
	}
	return reflect.ValueOf(s.variable).UnsafePointer()
}

func read(variable any) float64 {
	return reflect.ValueOf(variable).Elem().Convert(reflect.TypeFor[float64]()).Float()
}

// write leaves a variable alone that has the value, since others may be reading it.
func write(variable any, value float64) {
	if v := reflect.ValueOf(variable).Elem(); !same(read(variable), value) {
		v.Set(reflect.ValueOf(value).Convert(v.Type()))
	}
}

func same(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }

// Bind attaches k to a pointer to a number. If k takes over from a knob that was
// dragged, and the code has not changed the value, the dragged one comes back.
func (k *Knob) Bind(variable any) {
	host := bridge.Current()
	k.ctx, k.setting = host.Context(), &setting{variable: variable}
	isNewHost := false
	change(func() {
		isNewHost = tracking != host && (!scope.InBubble() || host != bridge.Standalone{})
		if isNewHost {
			knobs, tracking = nil, host
		}
		pending = append(pending, k.join)
	})
	if isNewHost {
		host.Track(roots, func() {})
	}
	Flush()
	tellOfOverrides()
}

// tellOfOverrides gives the calling cell a notice for each value of its code that a knob has just replaced.
func tellOfOverrides() {
	var notices []string
	mu.Lock()
	for _, k := range knobs {
		if k.overrode {
			k.overrode = false
			notices = append(notices, fmt.Sprintf("%s stays at %.6g, where its knob was dragged, and not at this cell's %.6g. "+
				"A new value in the code wins, and so does an assignment.", k.Label, k.value, k.declared))
		}
	}
	mu.Unlock()
	for _, notice := range notices {
		bridge.Current().Notice(notice)
	}
}

func (k *Knob) join() {
	now := read(k.variable)
	k.declared, k.value = now, now
	for name, e := range variables {
		if e.holds(k.address()) {
			k.name = name
		}
	}
	replaces := func(old *Knob) bool { return old.Label == k.Label && old.ctx.Err() != nil }
	if i := slices.IndexFunc(knobs, func(old *Knob) bool { return old.address() == k.address() }); i >= 0 {
		k.setting = knobs[i].setting
	} else if i := slices.IndexFunc(knobs, replaces); i >= 0 && knobs[i].hand == Person {
		k.declared, k.value, k.hand = knobs[i].declared, knobs[i].value, Person
	}
	knobs = append(slices.DeleteFunc(knobs, replaces), k)
	knobs = slices.Delete(knobs, 0, max(0, len(knobs)-maxKnobs))
	if k.hand != Code && (k.value < k.Low || k.value > k.High) {
		k.value, k.hand = k.declared, Code
		if !same(now, k.declared) {
			k.apply()
		}
	}
	now = read(k.variable)
	if !same(now, k.value) {
		k.declare(now)
	}
	k.show()
}

// declare deals with a value that the code has given the variable.
func (s *setting) declare(value float64) {
	if s.hand != Code && same(value, s.declared) {
		write(s.variable, s.value)
		s.overrode = !same(value, s.value)
		return
	}
	s.declared, s.hand = value, Code
	if !same(value, s.value) {
		s.value = value
		s.apply()
	}
}

func (s *setting) apply() {
	s.queued = false
	if s.variable != nil {
		write(s.variable, s.value)
		s.serial = serial.Add(1)
		refreshReaders()
	}
}

func (k *Knob) show() {
	var t reflect.Type
	if k.variable != nil {
		t = reflect.TypeOf(k.variable).Elem()
	}
	if !slices.Contains(knobs, k) {
		k.Show(k.value, t)
	}
	for _, other := range knobs {
		if other.setting == k.setting {
			other.Show(k.value, t)
		}
	}
}

// Turn shows a value now, and writes it as soon as nobody is reading.
func (k *Knob) Turn(value float64, by Hand) {
	change(func() {
		if k.variable != nil && !same(value, k.value) {
			k.value, k.hand = value, by
			if !k.queued {
				k.queued, pending = true, append(pending, k.apply)
			}
		}
		k.show()
	})
}

// Value returns the value that the knob shows.
func (k *Knob) Value() float64 {
	mu.Lock()
	defer mu.Unlock()
	return k.value
}

// followCode has the knobs show values that code has assigned.
func followCode() {
	if len(knobs) == 0 {
		return
	}
	pending = append(pending, func() {
		for _, k := range knobs {
			if k.variable != nil && !k.queued && !same(read(k.variable), k.value) {
				k.value, k.hand = read(k.variable), Code
				k.apply()
				k.show()
			}
		}
	})
}

// Declared says that a cell has just given one of the notebook's variables its
// value, while no turn can be reading it.
func Declared(name string, pointer any) {
	v := reflect.ValueOf(pointer)
	e := extent{v.Pointer(), v.Pointer() + v.Type().Elem().Size()}
	defer tellOfOverrides()
	mu.Lock()
	defer mu.Unlock()
	old, redeclared := variables[name]
	variables[name] = e
	done := map[*setting]bool{}
	for _, k := range knobs {
		switch {
		case k.variable == nil || done[k.setting]:
			continue
		case e.holds(k.address()):
			k.declare(read(k.variable))
		case k.name != name || !old.holds(k.address()):
			continue
		default:
			k.variable = nil
		}
		done[k.setting] = true
		k.show()
	}
	if redeclared {
		refreshReaders()
	}
}

func roots(move func(pointer any)) {
	mu.Lock()
	defer mu.Unlock()
	done := map[*setting]bool{}
	for _, k := range knobs {
		if k.variable != nil && !done[k.setting] {
			done[k.setting] = true
			move(&k.variable)
		}
	}
}

// Holds reports whether a knob sets the number at that address.
func Holds(address unsafe.Pointer) bool {
	mu.Lock()
	defer mu.Unlock()
	return slices.ContainsFunc(knobs, func(k *Knob) bool { return k.address() == address })
}

// Follow moves each knob to the variable that locate gives for its own, unless
// that is nil.
func Follow(locate func(variable any) any) {
	mu.Lock()
	defer mu.Unlock()
	for _, k := range knobs {
		if k.variable == nil {
			continue
		}
		if moved := locate(k.variable); moved != nil {
			k.variable = moved
		}
	}
}

// Reapply gives the values of knobs that have turned since that Serial to the
// variables that locate gives for theirs, unless those are nil.
func Reapply(since uint64, locate func(variable any) any) {
	mu.Lock()
	defer mu.Unlock()
	for _, k := range knobs {
		if k.variable == nil || k.serial <= since || k.queued {
			continue
		}
		if variable := locate(k.variable); variable != nil {
			write(variable, k.value)
		}
	}
}

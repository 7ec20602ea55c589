// Package migrate moves a notebook's values to the new versions of their types.
//
// The versions of a type are distinct types of one name. A value whose layout
// is unchanged stays where it is, and only interfaces that hold it are
// relabelled. Any other is copied field by field, and whatever pointed at or
// into it follows.
package migrate

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
)

// Values knows a notebook's types and variables. It is safe for concurrent use.
type Values struct {
	mu        sync.Mutex
	types     *versions
	variables map[string]*variable // by lineage
	// originals maps the copies that variables got of a held-back object to
	// the object, which goes on changing.
	originals map[unsafe.Pointer]reflect.Value
	parked    []*parked
	// isMending says that some method is set aside, so old code may be in charge.
	isMending bool
	// incomplete are the types that lack an exported method for that reason.
	incomplete map[string]bool
}

// parked is a value whose interface has gained a method that it does not have yet.
type parked struct{ at, value any }

type variable struct {
	name string
	// at and next point to it before and after the next Move.
	at, next reflect.Value
}

// A Holder passes move a pointer to each of its variables that may hold the user's values.
type Holder func(move func(pointer any))

// Report is what a Move has to tell.
type Report struct {
	Notices []string
	// ClosureFiles are the cells whose closures were met, which cannot move.
	ClosureFiles []string
}

// New returns Values that know nothing yet.
func New() *Values { return &Values{types: newVersions(), variables: map[string]*variable{}} }

// Register takes note of a plugin's types and variables, and forgets the
// variables that are not among lineages. It reports whether Move is needed.
func (v *Values) Register(plugin cellrt.Plugin, lineages []string) (changed bool) {
	v.mu.Lock()
	defer v.mu.Unlock()
	kept := map[string]bool{}
	for _, lineage := range lineages {
		kept[lineage] = true
	}
	for _, pointer := range plugin.Types {
		changed = v.types.register(reflect.TypeOf(pointer)) || changed
	}
	for name, pointer := range plugin.Aliases {
		changed = v.types.alias(name, reflect.TypeOf(pointer).Elem()) || changed
	}
	for _, declared := range plugin.Variables {
		pointer := reflect.ValueOf(declared.Pointer)
		changed = v.types.register(pointer.Type()) || changed
		if v.variables[declared.Lineage] == nil {
			v.variables[declared.Lineage] = &variable{name: declared.Name, at: pointer}
		}
		known := v.variables[declared.Lineage]
		known.next, kept[declared.Lineage] = pointer, true
		changed = changed || known.at.Type() != pointer.Type()
	}
	maps.DeleteFunc(v.variables, func(lineage string, _ *variable) bool { return !kept[lineage] })
	return changed
}

// Variable returns the zero Value for one that has not been registered.
func (v *Values) Variable(lineage string) reflect.Value {
	v.mu.Lock()
	defer v.mu.Unlock()
	if known := v.variables[lineage]; known != nil {
		return known.at.Elem()
	}
	return reflect.Value{}
}

// Move moves all that the variables and holders reach. No other goroutine may
// use those values meanwhile.
//
// setAside are the methods, as "Type.Method", that do not compile just now. A
// value in an interface is held back while its type lacks an exported one, and
// so is all of a holder with such a value: running code keeps its last good version.
func (v *Values) Move(holders []Holder, setAside []string) Report {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.isMending = len(setAside) > 0
	for _, p := range v.parked {
		holders = append(holders, func(move func(any)) { move(&p.value); move(&p.at) })
	}
	incomplete := map[string]bool{}
	for _, method := range setAside {
		if typeName, name, _ := strings.Cut(method, "."); token.IsExported(name) {
			incomplete[typeName] = true
		}
	}
	v.incomplete = incomplete
	// The first pass finds what has to be copied, so that the second knows
	// where a pointer into the middle of it must lead.
	survey := v.newMover(incomplete)
	survey.surveying = true
	v.moveRoots(survey, holders)
	m := v.newMover(incomplete)
	m.regions = merge(survey.regions)
	v.moveRoots(m, holders)

	for _, variable := range v.variables {
		variable.at = variable.next
	}
	v.parked = append(slices.DeleteFunc(v.parked, (*parked).restore), m.parked...)
	v.originals = map[unsafe.Pointer]reflect.Value{}
	for _, original := range m.heldBack {
		if copied, ok := m.copies[identity{original.UnsafePointer(), v.types.successor(original.Type()), 0}]; ok {
			v.originals[copied.UnsafePointer()] = original
		}
	}
	return Report{m.losses.notices(), slices.Sorted(maps.Keys(m.closureFiles))}
}

// restore reports whether the value has no more to wait for.
func (p *parked) restore() bool {
	at, value := reflect.ValueOf(p.at).Elem(), reflect.ValueOf(p.value)
	if at.Kind() != reflect.Interface || !at.IsNil() {
		return true
	}
	if value.Type().Implements(at.Type()) {
		at.Set(value)
	}
	return !at.IsNil()
}

// Renew returns a message that old code has made, as the current version of its
// type. A pointer to something with a new layout stays as it is, since a copy
// would not be the thing that was meant.
func (v *Values) Renew(message any) any {
	v.mu.Lock()
	defer v.mu.Unlock()
	from := reflect.TypeOf(message)
	if from == nil || v.isMending || !v.types.known[from] || v.types.current[from.String()] == from {
		return message
	}
	m := newMover(v.types)
	if from.Kind() != reflect.Pointer || m.layouts.same(from, v.types.successor(from)) {
		m.isShallow = true
		root := reflect.ValueOf(&message).Elem()
		m.guarded(func() { m.move(root, root, "") })
		m.finish()
	}
	return message
}

func (v *Values) newMover(incomplete map[string]bool) *mover {
	m := newMover(v.types)
	m.incomplete, m.originals = incomplete, v.originals
	return m
}

func (v *Values) moveRoots(m *mover, holders []Holder) {
	for _, lineage := range slices.Sorted(maps.Keys(v.variables)) {
		variable := v.variables[lineage]
		if variable.at.UnsafePointer() != variable.next.UnsafePointer() {
			m.relocate(variable.at, variable.next, variable.name)
		}
	}
	for _, lineage := range slices.Sorted(maps.Keys(v.variables)) {
		variable := v.variables[lineage]
		if variable.at.UnsafePointer() == variable.next.UnsafePointer() {
			m.visit(variable.at.Elem(), variable.next.Type().Elem(), variable.name)
		}
	}
	m.finish()
	for _, holder := range holders {
		held := false
		holder(func(pointer any) { held = m.holdsBack(reflect.ValueOf(pointer).Elem()) || held })
		if held {
			continue
		}
		holder(func(pointer any) {
			root := reflect.ValueOf(pointer).Elem()
			m.guarded(func() { m.move(root, root, "a message") })
		})
	}
	m.finish()
}

// losses are what a move could not keep, each with its reason.
type losses map[string]string

// maxListed is how many losses a notice names.
const maxListed = 10

func (l losses) notices() []string {
	var lines []string
	for _, place := range slices.Sorted(maps.Keys(l)) {
		lines = append(lines, fmt.Sprintf("  %s: %s", place, l[place]))
	}
	if len(lines) == 0 {
		return nil
	}
	if len(lines) > maxListed {
		lines = append(lines[:maxListed], fmt.Sprintf("  and %d more", len(lines)-maxListed))
	}
	return []string{"Values have moved to the new types, except:\n" + strings.Join(lines, "\n")}
}

// Package migrate moves a notebook's values to the new versions of their types.
//
// The versions of a type are distinct types of one name. A value whose layout
// is unchanged stays where it is, and only interfaces that hold it are
// relabelled. Any other is copied field by field, and whatever pointed at or
// into it follows. What cannot follow is named.
package migrate

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Values knows a notebook's types and variables. It is safe for concurrent use.
type Values struct {
	moving    sync.Mutex // held throughout a Move, and taken before mu
	mu        sync.Mutex // a change of the fields below needs both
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
	at   reflect.Value // points to it
}

// New returns Values that know nothing yet.
func New() *Values { return &Values{types: newVersions(), variables: map[string]*variable{}} }

// Propose takes note of a plugin's types and variables. It returns nil unless values have to move.
func (v *Values) Propose(plugin cellrt.Plugin, renumberings map[string][]protocol.Renumbering) *Change {
	v.moving.Lock()
	defer v.moving.Unlock()
	v.mu.Lock()
	defer v.mu.Unlock()
	c := &Change{values: v, types: v.types.draft(renumberings), moves: map[string]reflect.Value{}}
	changed := false
	for _, pointer := range plugin.Types {
		changed = c.types.register(reflect.TypeOf(pointer)) || changed
	}
	for name, pointer := range plugin.Aliases {
		changed = c.types.alias(name, reflect.TypeOf(pointer).Elem()) || changed
	}
	for _, declared := range plugin.Variables {
		pointer := reflect.ValueOf(declared.Pointer)
		changed = c.types.register(pointer.Type()) || changed
		if known := v.variables[declared.Lineage]; known == nil {
			v.variables[declared.Lineage] = &variable{name: declared.Name, at: pointer}
		} else if known.at.Type() != pointer.Type() {
			c.moves[declared.Lineage], changed = pointer, true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(renumberings)) {
		if was, is := v.types.named("main."+name), c.types.named("main."+name); was != nil && c.types.isRenumbered(was, is) {
			c.remarks = append(c.remarks, describeRenumbering(name, renumberings[name][len(renumberings[name])-1]))
		}
	}
	if changed {
		return c
	}
	c.types.commit()
	return nil
}

// CatchUp returns a change of nothing, whose Move is for holders that have missed one.
func (v *Values) CatchUp() *Change {
	v.mu.Lock()
	defer v.mu.Unlock()
	return &Change{values: v, types: v.types.draft(nil)}
}

// Forget stops moving these variables.
func (v *Values) Forget(lineages []string) {
	v.moving.Lock()
	defer v.moving.Unlock()
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, lineage := range lineages {
		delete(v.variables, lineage)
	}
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
	if from == nil || v.isMending || !v.types.known[from] || v.types.named(from.String()) == from {
		return message
	}
	m := newMover(v.types)
	if from.Kind() != reflect.Pointer || m.same(from, v.types.successor(from)) {
		m.isShallow = true
		root := reflect.ValueOf(&message).Elem()
		m.guarded(func() { m.move(root, root, "") })
		m.finish()
	}
	return message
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

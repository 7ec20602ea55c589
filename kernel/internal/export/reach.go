package export

import (
	"go/token"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A reach is all that some code may run or use, at the time of one cell.
type reach struct {
	step    *step
	symbols []*symbol
	has     map[*symbol]bool

	selected, asserted set
	boxed, stored      map[*symbol]bool // types whose values are in interfaces, and those that may stay there
	touched            map[*symbol]bool // variables
	kept               []*symbol
	effects
}

func newReach(s *step) *reach {
	return &reach{
		step: s, has: map[*symbol]bool{nil: true}, selected: set{}, asserted: set{},
		boxed: map[*symbol]bool{}, stored: map[*symbol]bool{}, touched: map[*symbol]bool{},
	}
}

// from adds roots, and the methods that they may call by name or through an interface.
func (r *reach) from(roots ...*symbol) *reach {
	for _, root := range roots {
		r.add(root)
	}
	for count := -1; count < len(r.symbols); {
		count = len(r.symbols)
		for _, s := range r.symbols[:count] {
			for _, method := range r.step.state.methodsOf(s) {
				if r.selected[method.name] || r.boxed[s] && token.IsExported(method.name) {
					r.add(method)
				}
			}
		}
	}
	return r
}

// methodsOf returns nothing unless s is a type, and current.
func (t *state) methodsOf(s *symbol) []*symbol {
	var methods []*symbol
	if s.kind == notebook.Type && t.symbol(s.key) == s {
		for _, key := range t.methods[s.key] {
			methods = append(methods, t.symbol(key))
		}
	}
	return methods
}

func (r *reach) add(s *symbol) {
	if r.has[s] {
		return
	}
	r.has[s], r.symbols = true, append(r.symbols, s)
	for _, used := range s.uses() {
		r.add(used)
	}
	if s.variable != nil {
		return
	}
	maps.Copy(r.selected, s.selected)
	maps.Copy(r.asserted, s.asserted)
	r.effects |= s.effects
	r.kept = append(r.kept, s.resolveAll(s.kept)...)
	for _, v := range s.resolveAll(s.touched) {
		r.touched[v] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.printed)) {
		r.box(r.step.state.symbol(name), false)
	}
	for _, name := range slices.Sorted(maps.Keys(s.stored)) {
		r.box(r.step.state.symbol(name), true)
	}
}

func (r *reach) box(t *symbol, isStored bool) {
	if t != nil {
		r.boxed[t], r.stored[t] = true, r.stored[t] || isStored
		r.add(t)
	}
}

// lasting returns the part of r that may still run after its cell has ended.
func (r *reach) lasting() *reach {
	later := newReach(r.step)
	for _, s := range r.symbols {
		if r.stored[s] {
			later.box(s, true)
		}
	}
	maps.Copy(later.selected, r.selected)
	return later.from(r.kept...)
}

// carrier returns a variable through which r may run code that an earlier cell stored, or nil.
func (r *reach) carrier() *symbol {
	for _, s := range r.symbols {
		if s.variable != nil && s.step.number < r.step.number && holdsCode(s.typ) {
			return s
		}
	}
	return nil
}

package export

import (
	"go/types"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
)

// walk visits t and the types of all that a value of t holds or points to. With
// isPublic, it leaves out the fields that a cell cannot name.
func walk(t types.Type, isPublic bool, visit func(types.Type)) {
	seen := map[types.Type]bool{nil: true}
	var step func(types.Type)
	step = func(t types.Type) {
		if seen[t] {
			return
		}
		seen[t] = true
		visit(t)
		switch t := t.(type) {
		case *types.Alias:
			step(types.Unalias(t))
		case *types.Named:
			step(t.Underlying())
		case *types.Map:
			step(t.Key())
			step(t.Elem())
		case interface{ Elem() types.Type }:
			step(t.Elem())
		case *types.Struct:
			for field := range t.Fields() {
				if !isPublic || field.Exported() || gotext.IsOwn(field) {
					step(field.Type())
				}
			}
		}
	}
	step(t)
}

// addOwnTypes adds the names of the notebook's types within t.
func addOwnTypes(names set, t types.Type) set {
	walk(t, false, func(t types.Type) {
		if named, ok := t.(*types.Named); ok && gotext.IsOwn(named.Obj()) && gotext.IsTopLevel(named.Obj()) {
			names[named.Obj().Name()] = true
		}
	})
	return names
}

func interfacesIn(all ...types.Type) []*types.Interface {
	var found []*types.Interface
	seen := map[*types.Interface]bool{}
	for _, t := range all {
		walk(t, true, func(t types.Type) {
			if holder, ok := t.(*types.Interface); ok && !seen[holder] {
				seen[holder], found = true, append(found, holder)
			}
		})
	}
	return found
}

// holdsCode reports whether a value of t can lead to a function, or to the methods of any type.
func holdsCode(t types.Type) (holds bool) {
	walk(t, false, func(t types.Type) {
		switch t.(type) {
		case *types.Signature, *types.Interface, *types.TypeParam:
			holds = true
		}
		holds = holds || t == types.Typ[types.UnsafePointer]
	})
	return holds
}

// isFlat reports whether a copy of a value of t shares nothing with it.
func isFlat(t types.Type) bool {
	flat := t != nil
	walk(t, false, func(t types.Type) {
		switch t.(type) {
		case *types.Basic, *types.Named, *types.Alias, *types.Struct, *types.Array:
		default:
			flat = false
		}
	})
	return flat
}

func hasFlatElements(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Slice:
		return isFlat(t.Elem())
	case *types.Map:
		return isFlat(t.Key()) && isFlat(t.Elem())
	}
	return isFlat(t)
}

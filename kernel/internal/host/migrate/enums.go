package migrate

import (
	"fmt"
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// An enumeration gets a new version of its type whenever its constants get other
// numbers. So the type of a value tells which renumberings it has yet to go through.

// renumber returns what n, a value of one version of an enumeration, is in another.
// problem says what it could not map.
func (v *versions) renumber(n uint64, from, to reflect.Type) (result uint64, problem string) {
	steps, first, last := v.renumberings[from.Name()], v.numbering[from], v.numbering[to]
	for i := first; i < last && i < len(steps); i++ {
		n = applyStep(n, steps[i], &problem)
	}
	for i := min(first, len(steps)) - 1; i >= last; i-- {
		n = applyStep(n, reversed(steps[i]), &problem)
	}
	return n, problem
}

func reversed(step protocol.Renumbering) protocol.Renumbering {
	back := protocol.Renumbering{IsFlags: step.IsFlags}
	for _, c := range step.Constants {
		if !c.IsGone && !c.IsNew {
			back.Constants = append(back.Constants, protocol.Constant{Name: c.Name, From: c.To, To: c.From})
		}
	}
	return back
}

func applyStep(n uint64, step protocol.Renumbering, problem *string) (result uint64) {
	if !step.IsFlags {
		c, isNamed := constantOf(n, step)
		switch {
		case !isNamed:
			*problem = fmt.Sprintf("stays %d, which had no name%s", int64(n), nowNamed(n, step))
		case c.IsGone:
			*problem = fmt.Sprintf("was %s, which is gone, and stays %d%s", c.Name, int64(n), nowNamed(n, step))
		default:
			return c.To
		}
		return n
	}
	for rest := n; rest != 0; rest &= rest - 1 {
		bit := uint64(1) << bits.TrailingZeros64(rest)
		c, isNamed := constantOf(bit, step)
		switch {
		case isNamed && c.IsGone:
			*problem = fmt.Sprintf("has lost the flag %s, which is gone", c.Name)
		case isNamed:
			result |= c.To
		case nowNamed(bit, step) != "":
			*problem = fmt.Sprintf("has lost the flag %#x, which had no name%s", bit, nowNamed(bit, step))
		default:
			result |= bit
		}
	}
	return result
}

// constantOf prefers a name that is still there.
func constantOf(n uint64, step protocol.Renumbering) (found protocol.Constant, ok bool) {
	for _, c := range step.Constants {
		if c.From == n && !c.IsNew && (!ok || found.IsGone) {
			found, ok = c, true
		}
	}
	return found, ok
}

func nowNamed(n uint64, step protocol.Renumbering) string {
	i := slices.IndexFunc(step.Constants, func(c protocol.Constant) bool { return c.To == n && !c.IsGone })
	if i < 0 {
		return ""
	}
	return "; that is now " + step.Constants[i].Name
}

// isRenumbered reports whether two types are versions of an enumeration that disagree.
func (v *versions) isRenumbered(from, to reflect.Type) bool {
	return v.numbering[from] != v.numbering[to] && from.String() == to.String()
}

// renumbered returns src in the numbering of a type, as an integer of 64 bits.
func (m *mover) renumbered(src reflect.Value, to reflect.Type, place string) reflect.Value {
	n, problem := m.types.renumber(src.Convert(reflect.TypeFor[uint64]()).Uint(), src.Type(), to)
	if problem != "" {
		m.losses[place] = problem
	}
	if src.CanInt() {
		return reflect.ValueOf(int64(n))
	}
	return reflect.ValueOf(n)
}

func describeRenumbering(name string, step protocol.Renumbering) string {
	var moved []string
	for _, c := range step.Constants {
		if !c.IsGone && !c.IsNew && c.From != c.To {
			moved = append(moved, fmt.Sprintf("%s is now %d", c.Name, int64(c.To)))
		}
	}
	if len(moved) > maxListed {
		moved = append(moved[:maxListed], "and so on")
	}
	if len(moved) == 0 {
		return fmt.Sprintf("Values of %s keep their names.", name)
	}
	return fmt.Sprintf("Values of %s keep their names: %s. What they index keeps its order.", name, strings.Join(moved, ", "))
}

// numberingsOnly returns versions that replace no type, and that nothing changes.
func (v *versions) numberingsOnly() *versions {
	return &versions{numbering: maps.Clone(v.numbering), renumberings: v.renumberings}
}

package notebook

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// An enumeration is an integer type of the notebook's with constants that come from iota.
// When those get other values the type gets a new version, so that its values move.
type enumeration struct {
	members []member   // in the order written
	retired []ast.Node // groups that others have replaced
	steps   []protocol.Renumbering
}

type member struct {
	name   string
	value  uint64
	group  ast.Node // the source of its const declaration
	isFlag bool
}

// Renumberings returns the steps so far of each enumeration that has had any.
func (n *Notebook) Renumberings() map[string][]protocol.Renumbering {
	all := map[string][]protocol.Renumbering{}
	for name, e := range n.enumerations {
		if len(e.steps) > 0 {
			all[mark.Clean(name)] = e.steps
		}
	}
	return all
}

// Numbering counts the times that the constants of a type have changed their values.
func (n *Notebook) Numbering(typeName string) int { return len(n.enumerations[typeName].steps) }

// renumber brings the enumerations up to date with checked constants, and returns those that have a new step.
func (n *Notebook) renumber(checked *Checked) (renumbered []string) {
	redeclared := map[string][]member{}
	for _, d := range checked.Decls {
		if typeName, m, ok := memberOf(d, checked.Info); ok {
			redeclared[typeName] = append(redeclared[typeName], m)
		}
	}
	if len(redeclared) > 0 {
		all := map[string]enumeration{}
		maps.Copy(all, n.enumerations)
		n.enumerations = all
	}
	for typeName, members := range redeclared {
		before := n.enumerations[typeName]
		n.enumerations[typeName] = before.with(members)
		if n.Numbering(typeName) > len(before.steps) {
			renumbered = append(renumbered, typeName)
		}
	}
	return renumbered
}

func memberOf(d *Decl, info *types.Info) (typeName string, m member, ok bool) {
	c, isConst := info.Defs[d.Ident].(*types.Const)
	if !isConst || d.Name == "_" || c.Val().Kind() != constant.Int {
		return "", member{}, false
	}
	named, isNamed := types.Unalias(c.Type()).(*types.Named)
	if !isNamed || !gotext.IsOwn(named.Obj()) || named.Underlying().(*types.Basic).Info()&types.IsInteger == 0 {
		return "", member{}, false
	}
	m = member{name: mark.Clean(d.Name), group: d.group}
	if signed, isExact := constant.Int64Val(c.Val()); isExact {
		m.value = uint64(signed)
	} else {
		m.value, _ = constant.Uint64Val(c.Val()) // It fits its type.
	}
	for _, part := range d.parts() {
		for n := range ast.Preorder(part) {
			if shift, isBinary := n.(*ast.BinaryExpr); isBinary && shift.Op == token.SHL && countsInOnes(shift.Y) {
				m.isFlag = m.value&(m.value-1) == 0
			}
		}
	}
	// Another constant of the group, such as None = 0 or Paused = 7, belongs too.
	for n := range ast.Preorder(d.group) {
		if isIota(n) {
			return named.Obj().Name(), m, true
		}
	}
	return "", member{}, false
}

func isIota(n ast.Node) bool {
	id, ok := n.(*ast.Ident)
	return ok && id.Name == "iota"
}

// countsInOnes tells 1 << iota from the sizes of 1 << (10 * iota).
func countsInOnes(count ast.Expr) bool {
	if sum, ok := ast.Unparen(count).(*ast.BinaryExpr); ok && (sum.Op == token.ADD || sum.Op == token.SUB) {
		return countsInOnes(sum.X) || countsInOnes(sum.Y)
	}
	return isIota(ast.Unparen(count))
}

// with returns the enumeration after some members have been declared. Those that were in a
// group with one of them, and are not among them, are gone.
func (e enumeration) with(declared []member) enumeration {
	byName, superseded := map[string]member{}, map[ast.Node]bool{}
	for _, m := range declared {
		byName[m.name] = m
	}
	for _, old := range e.members {
		now, isDeclared := byName[old.name]
		superseded[old.group] = superseded[old.group] || isDeclared && now.group != old.group
	}
	// A name that is gone still compiles, and may be checked again. That does not bring it back.
	declared = slices.DeleteFunc(slices.Clone(declared), func(m member) bool { return superseded[m.group] || slices.Contains(e.retired, m.group) })

	next := enumeration{steps: e.steps, retired: slices.Clip(e.retired)}
	step, differs := protocol.Renumbering{}, false
	for _, old := range e.members {
		now, isDeclared := byName[old.name]
		isGone := superseded[old.group] && (!isDeclared || now.group == old.group)
		if !isDeclared && !isGone {
			now = old
			next.members = append(next.members, old)
		}
		delete(byName, old.name)
		step.Constants = append(step.Constants, protocol.Constant{Name: old.name, From: old.value, To: now.value, IsGone: isGone})
		step.IsFlags = step.IsFlags || old.isFlag
		differs = differs || !isGone && now.value != old.value
		if superseded[old.group] && !slices.Contains(next.retired, old.group) {
			next.retired = append(next.retired, old.group)
		}
	}
	for _, m := range declared {
		if _, isNew := byName[m.name]; isNew {
			step.Constants = append(step.Constants, protocol.Constant{Name: m.name, To: m.value, IsNew: true})
		}
	}
	next.members = append(next.members, declared...)
	if differs {
		next.steps = append(slices.Clip(e.steps), step)
	}
	return next
}

package codegen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// usage is what the code that a cell leaves running may use, as keys.
type usage struct {
	// held is compiled into closures, and spawned into goroutines. Nothing replaces those.
	held, spawned []string
	// called is reached through slots.
	called []string
}

func (g *generation) usageOf(entry *unit) usage {
	p := g.next
	roots := slices.Clone(entry.bodyRefs)
	for _, d := range g.Declared {
		roots = append(roots, d.Key())
	}
	var u usage
	units := []*unit{entry}
	for _, key := range p.reachCode(roots) {
		if p.units[key] != nil {
			units = append(units, p.units[key])
		}
	}
	for _, reached := range units {
		u.held, u.spawned = append(u.held, reached.captured...), append(u.spawned, reached.spawned...)
		for _, key := range reached.started {
			if started := p.units[key]; started != nil {
				u.spawned = append(u.spawned, started.bodyRefs...)
			}
		}
	}
	u.held, u.spawned = unique(u.held), unique(u.spawned)
	u.called = slices.DeleteFunc(slices.Clone(entry.bodyRefs), func(key string) bool { return p.units[key] == nil || p.units[key].kind != notebook.Func })
	return u
}

// reachCode returns all that code may use, starting from roots.
func (p *Program) reachCode(roots []string) []string {
	return p.reach(roots, func(u *unit) []string { return slices.Concat(u.headRefs, u.bodyRefs, p.methods[u.key]) })
}

// Notices tells how the cell touched code that earlier cells left running.
func (plan *Plan) Notices(lingering []protocol.Lingering) []string {
	var notices []string
	for _, l := range lingering {
		used := plan.before.usage[l.File]
		subject := fmt.Sprintf("The %s that %s started", l.Kind, l.File)
		switch l.Kind {
		case protocol.Closure:
			subject = "A closure from " + l.File
		case protocol.Goroutine:
			subject = fmt.Sprintf("A goroutine that %s started", l.File)
		case protocol.Listener:
			if names := titles(among(plan.reassigned, plan.before.reachCode(slices.Concat(used.held, used.called)))); names != "" {
				notices = append(notices, fmt.Sprintf("%s also uses %s, and now sees this cell's value.", subject, names))
			}
		}
		if names := plan.KeptOld(l); names != "" {
			notices = append(notices, fmt.Sprintf("%s keeps working with the old %s. Run that cell again to use the new.", subject, names))
		}
	}
	return unique(notices)
}

// KeptOld names what the cell has changed and that code does not see, or returns "".
func (plan *Plan) KeptOld(l protocol.Lingering) string {
	switch used := plan.before.usage[l.File]; l.Kind {
	case protocol.Goroutine:
		return plan.outdated(used.spawned)
	case protocol.Closure, protocol.Listener:
		return plan.outdated(used.held)
	}
	return ""
}

// outdated names what the cell has given a symbol that code which holds the
// old one does not see.
func (plan *Plan) outdated(held []string) string {
	var keys []string
	for _, key := range held {
		was, is := plan.before.units[key], plan.Program.units[key]
		switch isLink := strings.HasPrefix(key, mark.Open); {
		case was == nil || was.kind == notebook.Const || is != nil && is.symbol == was.symbol && (!was.hasOwnParameters || is.version == was.version):
		case !isLink && (is != nil || was.kind != notebook.Func): // A function that is set aside has its own notice.
			keys = append(keys, key)
		case isLink && is == nil:
			keys = append(keys, was.bodyRefs...)
		}
	}
	return titles(unique(keys))
}

func among(keys, sorted []string) []string {
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, found := slices.BinarySearch(sorted, key)
		return !found
	})
}

func titles(keys []string) string { return mark.Clean(strings.Join(keys, ", ")) }

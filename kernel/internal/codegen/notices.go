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
	// held is compiled into closures and goroutines, which nothing replaces.
	held []string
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
		u.held = append(u.held, reached.captured...)
		for _, key := range reached.started {
			if started := p.units[key]; started != nil {
				u.held = append(u.held, started.bodyRefs...)
			}
		}
	}
	u.held = unique(u.held)
	u.called = slices.DeleteFunc(slices.Clone(entry.bodyRefs), func(key string) bool { return p.units[key] == nil || p.units[key].kind != notebook.Func })
	return u
}

// reachCode returns all that code may use, starting from roots.
func (p *Program) reachCode(roots []string) []string {
	methods := p.methodsByType()
	return p.reach(roots, func(u *unit) []string { return slices.Concat(u.headRefs, u.bodyRefs, methods[u.key]) })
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
			if names := among(plan.reassigned, plan.before.reachCode(slices.Concat(used.held, used.called))); names != "" {
				notices = append(notices, fmt.Sprintf("%s also uses %s, and now sees this cell's value.", subject, names))
			}
		default:
			continue
		}
		if names := among(plan.relaid, used.held); names != "" {
			notices = append(notices, fmt.Sprintf("%s keeps working with the old %s. Run that cell again to use the new.", subject, names))
		}
	}
	return unique(notices)
}

// among lists the user's names for the keys that are in sorted.
func among(keys, sorted []string) string {
	var names []string
	for _, key := range keys {
		if _, found := slices.BinarySearch(sorted, key); found && !strings.HasPrefix(key, mark.Open) {
			names = append(names, mark.Clean(key))
		}
	}
	return strings.Join(names, ", ")
}

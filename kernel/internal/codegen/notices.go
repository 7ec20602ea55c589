package codegen

import (
	"fmt"
	"path"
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
	called    []string
	handovers []handover
	// reached is all of the notebook that it could use.
	reached []string
}

func (g *generation) usageOf(entry *unit) usage {
	p := g.next
	roots := slices.Clone(entry.bodyRefs)
	for _, d := range g.Declared {
		roots = append(roots, d.Key())
	}
	var u usage
	units := []*unit{entry}
	u.reached = p.reachCode(roots)
	for _, key := range u.reached {
		if p.units.Get(key) != nil {
			units = append(units, p.units.Get(key))
		}
	}
	for _, reached := range units {
		u.held, u.spawned = append(u.held, reached.captured...), append(u.spawned, reached.spawned...)
		u.handovers = append(u.handovers, reached.handovers...)
		for _, in := range reached.interiors {
			p.interiors.Set(in.pointer, unique(append(slices.Clone(p.interiors.Get(in.pointer)), in.key)))
		}
		for _, key := range reached.started {
			if started := p.units.Get(key); started != nil {
				u.spawned = append(u.spawned, started.bodyRefs...)
			}
		}
	}
	u.held, u.spawned = unique(u.held), unique(u.spawned)
	u.called = slices.DeleteFunc(slices.Clone(entry.bodyRefs), func(key string) bool { return p.units.Get(key) == nil || p.units.Get(key).kind != notebook.Func })
	return u
}

// affected names the types, functions and cells whose code uses what has a new symbol.
// It is true for those that use such a variable.
func (g *generation) affected(stale []string) map[string]bool {
	changed := map[string]bool{}
	for _, key := range stale {
		if was, is := g.before.units.Get(key), g.next.units.Get(key); was == nil || was.symbol != is.symbol {
			changed[key] = is.kind == notebook.Var
		}
	}
	affected := map[string]bool{}
	note := func(name string, uses []string) {
		for _, key := range uses {
			if isVariable, isChanged := changed[key]; isChanged {
				affected[name] = affected[name] || isVariable
			}
		}
	}
	if len(changed) == 0 {
		return nil
	}
	for key := range g.fresh {
		if u := g.before.units.Get(key); u != nil && (u.kind == notebook.Type || u.kind == notebook.Func) {
			note(mark.Clean(key), g.before.reachCode([]string{key}))
		}
	}
	for file, used := range g.before.usage.All() {
		note(file, used.reached)
	}
	return affected
}

// reachCode returns all that code may use, starting from roots.
func (p *Program) reachCode(roots []string) []string {
	return p.reach(roots, func(u *unit) []string { return slices.Concat(u.headRefs, u.bodyRefs, p.methods.Get(u.key)) })
}

// Notices tells how the cell touched code that earlier cells left running.
func (plan *Plan) Notices(lingering []protocol.Lingering) []string {
	var notices []string
	for _, l := range lingering {
		used := plan.before.usage.Get(l.File)
		subject := fmt.Sprintf("The %s that %s started", l.Kind, l.File)
		switch l.Kind {
		case protocol.Closure:
			subject = "A closure from " + l.File
		case protocol.LibraryClosure:
			continue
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
	return unique(append(notices, plan.handoverNotices(lingering)...))
}

// handoverNotices names the packages that may keep a value which has moved.
func (plan *Plan) handoverNotices(lingering []protocol.Lingering) (notices []string) {
	for file := range plan.Affected {
		for _, h := range plan.before.usage.Get(file).handovers {
			isKept := slices.Contains(lingering, protocol.Lingering{File: path.Ext(h.function), Kind: protocol.LibraryClosure})
			if (isKept || h.mayKeep) && plan.outdated([]string{h.key}) != "" {
				notices = append(notices, fmt.Sprintf("What %s gave to %s keeps the old %s, if it is still held. Run that cell again to use the new.",
					file, path.Base(h.function), mark.Clean(h.key)))
			}
		}
	}
	return notices
}

// KeptOld names what the cell has changed and that code does not see, or returns "".
func (plan *Plan) KeptOld(l protocol.Lingering) string {
	switch used := plan.before.usage.Get(l.File); l.Kind {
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
		for _, outer := range plan.before.interiors.Get(key) {
			if was, is := plan.before.units.Get(outer), plan.Program.units.Get(outer); was != nil && is != nil && was.layout != is.layout {
				keys = append(keys, outer)
			}
		}
		was, is := plan.before.units.Get(key), plan.Program.units.Get(key)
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

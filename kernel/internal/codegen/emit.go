package codegen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// generatedLines starts text that is in no cell.
const generatedLines = "\n//line generated.go:1\n"

// An emission is a plugin's source in the making.
type emission struct {
	*Program
	plugin *build.Cell

	code, install, opening, types, aliases, variables strings.Builder
	installed                                         int
	written                                           map[string]bool
}

// needs lists what a plugin must hold for entry and for the units with these keys.
func (p *Program) needs(entry *unit, keys []string) []string {
	return p.reach(slices.Concat(keys, entry.bodyRefs, entry.typeLinks, p.copyRefs(entry)), func(u *unit) []string {
		if u.body != "" && !p.lacksBody(u) {
			return u.headRefs
		}
		return slices.Concat(u.headRefs, p.methods.Get(u.key), u.bodyRefs, u.typeLinks, p.copyRefs(u))
	})
}

// emit writes the plugin for entry and the stale units, and counts it as loaded.
func (p *Program) emit(entry *unit, stale []string) (*build.Cell, error) {
	var units []*unit
	for _, key := range p.needs(entry, stale) {
		if p.units.Get(key) == nil {
			return nil, fmt.Errorf("this cell reaches code that uses %s, which did not outlast its cell", mark.Clean(key))
		}
		units = append(units, p.units.Get(key))
	}

	e := &emission{Program: p, plugin: &build.Cell{StubMethods: map[string]bool{}}, written: map[string]bool{}}
	for _, u := range e.genericsInOrder(units) {
		if err := e.guard(u); err != nil {
			return nil, err
		}
		e.write(u)
	}
	fmt.Fprintf(&e.code, "\nfunc %s() {%s\n}\n", cell.Entry, e.spellBody(entry))
	fmt.Fprintf(&e.code, "%sfunc Cell() %[2]sPlugin {\nreturn %[2]sPlugin{\nRun: %s,\n"+
		"Install: func() {\n%[2]sCall(func() {\n%[4]s})\n},\nTypes: []any{\n%s},\nVariables: []%[2]sVariable{\n%[6]s},\nAliases: map[string]any{\n%s},\n}\n}\n",
		generatedLines, cellrt, cell.Entry, e.install.String()+e.opening.String(), &e.types, &e.variables, &e.aliases)

	source := "package main\n\nimport _ \"unsafe\"\n"
	for _, alias := range mark.Imports(e.code.String()) {
		path, _ := mark.ImportPath(alias) // Imports found it.
		source += fmt.Sprintf("import %s %q\n", alias, path)
		e.plugin.Imports = append(e.plugin.Imports, path)
	}
	e.plugin.Source = source + e.code.String()
	return e.plugin, nil
}

func (p *Program) lacksBody(u *unit) bool { return p.loaded.Get(u.shared) != u.fingerprint }

// spell fills in the placeholders of text, whose own tag is given.
func (p *Program) spell(text, tag string) string {
	return expand(text, func(key string) string {
		if key == "" {
			return tag
		} else if copied, ok := strings.CutPrefix(key, copyPrefix); ok {
			return p.units.Get(copied).copySymbol
		}
		return p.units.Get(key).symbol
	})
}

// genericsInOrder puts first the generics that declare types, in the order of
// their numbers. The compiler numbers local types through the whole file, and
// makes the number part of their names, so it must be the same in every plugin.
func (e *emission) genericsInOrder(units []*unit) []*unit {
	base := func(u *unit) int {
		if !u.isGeneric || u.localTypes == 0 {
			return e.localEnd
		}
		if _, ok := e.localBase.Lookup(u.version); !ok {
			e.localBase.Set(u.version, e.localEnd)
			e.localEnd += u.localTypes
		}
		return e.localBase.Get(u.version)
	}
	for _, u := range units {
		base(u)
	}
	slices.SortStableFunc(units, func(a, b *unit) int { return cmp.Compare(base(a), base(b)) })
	next := 0
	for i, u := range units {
		if base(u) == e.localEnd {
			break
		}
		padded := *u
		padded.head = fmt.Sprintf("%sfunc _() {%s}\n%s", generatedLines, strings.Repeat("type _ int;", base(u)-next), u.head)
		units[i], next = &padded, base(u)+u.localTypes
	}
	return units
}

// guard refuses a unit that gives a loaded symbol another meaning. A type's
// symbol comes from its text and its layout from the type checker, so a fault
// in either shows here and not as a wrong answer.
func (e *emission) guard(u *unit) error {
	symbol := cmp.Or(u.shared, u.symbol)
	if u.layout == "" {
		return nil
	}
	if known, ok := e.meanings.Lookup(symbol); ok && known != u.layout {
		return fmt.Errorf("%s would get a second meaning in the running notebook, which is a fault in Gamebook: restart the kernel", mark.Clean(u.key))
	}
	e.meanings.Set(symbol, u.layout)
	return nil
}

func (e *emission) write(u *unit) {
	fmt.Fprintf(&e.code, "\n%s\n", e.spell(u.head, u.version))
	if u.shared != "" {
		e.plugin.Shared = append(e.plugin.Shared, u.shared)
	}
	if u.stubMethod != "" {
		e.plugin.StubMethods[e.spell(u.stubMethod, "")] = true
	}
	switch {
	case u.kind == notebook.Var:
		fmt.Fprintf(&e.variables, "{Lineage: %q, Name: %q, Pointer: &%s},\n", u.lineage, mark.Clean(u.name), u.symbol)
	case u.registers:
		// Were reflect to make []T before any plugin has it, that would be another type.
		fmt.Fprintf(&e.types, "(*%[1]s)(nil), (*[]%[1]s)(nil),\n", u.symbol)
		if u.isAlias {
			fmt.Fprintf(&e.aliases, "%q: (*%s)(nil),\n", mark.Clean(u.name), u.symbol)
		}
	case u.body != "" && e.lacksBody(u):
		fmt.Fprintf(&e.code, "\n%s\n", e.spellBody(u))
		e.installed++
		if e.installed%partLength == 0 {
			e.install.WriteString("})\n" + cellrt + "Call(func() {\n")
		}
		fmt.Fprintf(&e.install, "%sReplacing(%q)\n%[2]s = %s\n", cellrt, u.shared, e.spell(u.implementation, u.tag))
	default:
		return
	}
	e.loaded.Set(u.loadKey(), u.loadState())
}

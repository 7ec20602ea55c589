package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// planLastWord is plan for a build, which has the declarations that the notebook ends with.
func (p *program) planLastWord(fset *token.FileSet) error {
	if len(p.steps) == 0 {
		return nil
	}
	last := p.steps[len(p.steps)-1]
	var needed []*symbol
	for _, d := range last.Next.Decls() {
		if s := last.state.symbol(d.Key()); !s.isTest() {
			needed = append(needed, s)
		}
	}
	for _, s := range p.steps {
		needed = append(needed, s.roots()...)
		for _, v := range s.variables {
			needed = append(needed, v)
		}
	}
	for _, s := range needed {
		if err := p.need(s, last); err != nil {
			return err
		}
	}
	if err := p.recheck(fset); err != nil {
		return err
	}
	p.mergeVariables()
	p.placeVariables()
	return nil
}

// mergeVariables makes one of a variable and the next of its name, if they have the same type.
func (p *program) mergeVariables() {
	latest, into := map[string]*symbol{}, map[*symbol]*symbol{}
	for _, v := range p.symbols {
		if v.variable == nil {
			continue
		}
		if older := latest[v.key]; older != nil && types.Identical(older.typ, v.typ) {
			v.isNeeded = false
		} else {
			latest[v.key] = v
		}
		into[v] = latest[v.key]
	}
	for _, s := range p.steps {
		for obj, v := range s.variables {
			s.variables[obj] = into[v]
		}
		for name, v := range s.state.variables {
			s.state.variables[name] = into[v]
		}
	}
}

// warnings names the statements that used an earlier definition, and the
// declarations that no longer compile.
func (p *program) warnings() []string {
	if len(p.steps) == 0 {
		return nil
	}
	var warnings []string
	for _, s := range p.steps {
		for _, a := range s.Actions() {
			if changed := p.redefinedIn(s, a); len(changed) > 0 {
				warnings = append(warnings, fmt.Sprintf("%s:%d (%s) used an earlier definition of %s, and a build has the last. If the cell is only a step on the way, tag it %s",
					s, s.line(nodeOf(a).Pos()), s.place, firstFew(changed), building.tag))
			}
		}
	}
	last := p.steps[len(p.steps)-1]
	for _, key := range last.Next.Keys() {
		if last.Next.Lookup(key) != nil {
			continue
		}
		for _, s := range slices.Backward(p.steps) {
			if c := s.state.codes[key]; c != nil && c.decl.Kind != notebook.Var {
				warnings = append(warnings, fmt.Sprintf("%s:%d (%s) declares %s, which no longer compiles and is left out",
					c.step, c.decl.Position().Line, c.step.place, c.decl.Title()))
				break
			}
		}
	}
	return slices.Compact(warnings)
}

// redefinedIn lists what an action may use, at any remove, that a later cell defines otherwise.
func (p *program) redefinedIn(s *step, a notebook.Action) []string {
	// A statement keeps the variables that it names. Only functions get later ones.
	mentions := s.MentionsIn(nodeOf(a))
	isVariable := func(name string) bool {
		return s.state.codes[name] != nil && s.state.codes[name].decl.Kind == notebook.Var
	}
	throughCode := s.Next.Reach(slices.DeleteFunc(slices.Clone(mentions), isVariable))
	var changed []string
	for _, key := range s.Next.Reach(mentions) {
		old, now := s.state.codes[key], p.last().codes[key]
		switch {
		case old == nil:
		case !isVariable(key):
			if now == nil || now.text != old.text {
				changed = append(changed, mark.Clean(key))
			}
		case !slices.Contains(mentions, key) || slices.Contains(throughCode, key):
			if s.state.symbol(key) != p.last().symbol(key) {
				changed = append(changed, mark.Clean(key))
			}
		}
	}
	return changed
}

func nodeOf(a notebook.Action) ast.Node {
	if a.Call != nil {
		return a.Call.Node
	}
	return a.Statement
}

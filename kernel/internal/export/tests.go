package export

import (
	"go/types"
	"regexp"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

var testName = regexp.MustCompile(`^(Test|Benchmark|Fuzz|Example)($|\P{Ll})`)

// isTest reports whether go test would run s.
func (s *symbol) isTest() bool {
	if s.kind != notebook.Func || s.decl == nil || !testName.MatchString(s.name) {
		return false
	}
	signature := s.info.Defs[s.decl.Ident].Type().(*types.Signature)
	if s.name[0] == 'E' {
		return notebook.IsNiladic(signature)
	}
	return s.mentionsTesting() && signature.Params().Len() == 1
}

func (s *symbol) mentionsTesting() bool {
	return s.decl != nil && slices.ContainsFunc(mark.Imports(s.decl.Source.Slice(s.decl.Parts()[0])), func(alias string) bool {
		path, _ := mark.ImportPath(alias)
		return path == "testing"
	})
}

// tests returns those that the cell declares, or else all of the notebook's.
func (s *step) tests() []*symbol {
	var tests []*symbol
	for _, decls := range [][]*notebook.Decl{s.Declared, s.Next.Decls()} {
		for _, d := range decls {
			if test := s.state.symbol(d.Key()); test != nil && test.isTest() {
				tests = append(tests, test)
			}
		}
		if len(tests) > 0 {
			break
		}
	}
	return tests
}

// checkTests makes sure that tests and main can run apart. Tests that need what
// cells have done to a variable run after main.
func (p *program) checkTests() error {
	changes := func(s *step, v *symbol) bool { return s.reach.touched[v] || s.assigns(v) }
	for _, tests := range p.tests {
		for _, v := range tests.symbols {
			if v.variable != nil && slices.ContainsFunc(p.steps[:tests.step.number], func(s *step) bool { return changes(s, v) }) {
				p.testsNeedMain = true
			}
		}
	}
	for _, tests := range p.tests {
		for _, v := range tests.symbols {
			if v.variable == nil {
				continue
			}
			isShared := !isFlat(v.typ) || p.isEverTouched(v)
			// alias reports whether other may lead to the memory of v.
			alias := func(other *symbol) bool {
				return other == v || isShared && other.variable != nil && other.step.number <= tests.step.number && (!isFlat(other.typ) || !isFlat(v.typ) && p.isEverTouched(other))
			}
			for _, later := range p.steps[tests.step.number:] {
				isChanged := changes(later, v) || slices.ContainsFunc(later.reach.symbols, func(s *symbol) bool { return later.reach.touched[s] && alias(s) })
				if p.testsNeedMain && isChanged || tests.touched[v] && slices.ContainsFunc(later.reach.symbols, alias) {
					return tests.step.refuse("its tests share the variable %s with %s, and in a module tests do not run between cells. "+
						"Give the tests a variable of their own, or move them to the end", v, later)
				}
			}
		}
	}
	return nil
}

func (p *program) isEverTouched(v *symbol) bool {
	return slices.ContainsFunc(p.steps, func(s *step) bool { return s.reach.touched[v] })
}

// outsideTests returns the needed symbols that belong in main.go.
func (p *program) outsideTests() map[*symbol]bool {
	inMain := map[*symbol]bool{nil: true}
	var add func(*symbol)
	add = func(s *symbol) {
		if !inMain[s] {
			inMain[s] = true
			for _, used := range s.uses() {
				add(used)
			}
			for _, method := range s.methods {
				add(method)
			}
		}
	}
	for _, s := range p.symbols {
		isOnce := s.decl == nil || s.decl.Once || s.variable != nil
		if s.isNeeded && s.kind != notebook.Method && (isOnce || !s.isTest() && !s.mentionsTesting() && !s.step.isTest) {
			add(s)
		}
	}
	return inMain
}

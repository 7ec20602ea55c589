package export

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A program is a notebook on its way to being a package.
type program struct {
	packages  types.Importer
	steps     []*step
	stepNamed map[string]*step
	symbols   []*symbol // oldest first
	byMeaning map[string]*symbol

	// isLastWord says that a constant, type or function means its last definition in every cell.
	isLastWord           bool
	display, displayPath string // in a build: the function for results, and its package

	tests         []*reach
	testsNeedMain bool
}

func newProgram(packages types.Importer) *program {
	return &program{packages: packages, stepNamed: map[string]*step{}, byMeaning: map[string]*symbol{}}
}

// A code is a declaration as it was last checked, or a cell's statements.
type code struct {
	*facts
	step *step
	decl *notebook.Decl // nil for statements
	info *types.Info
	text string // the same for two codes that say the same
}

// A symbol is one meaning of a name: a declaration, with one meaning for each
// name in it. A function whose text is unchanged gets a new symbol when a
// constant that it uses changes. The methods of a type are no part of its meaning.
type symbol struct {
	id int
	*code
	state    *state // one in which it is current
	kind     notebook.Kind
	key      string
	name     string // as the user would write it
	isNeeded bool

	methods    map[string]*symbol // of a type: those that the program gets
	nameIsSeen bool               // of a type: it can appear in output
	*variable                     // nil for other kinds
}

// mark stands for s in the program's text until names are chosen.
func (s *symbol) mark() string { return mark.Prefix(fmt.Sprint("symbol", s.id), s.name) }

func (s *symbol) String() string { return mark.Clean(s.key) }

func (p *program) newSymbol(c *code, in *state, kind notebook.Kind, key, name string) *symbol {
	s := &symbol{id: len(p.symbols), code: c, state: in, kind: kind, key: key, name: mark.Clean(name), methods: map[string]*symbol{}}
	p.symbols = append(p.symbols, s)
	return s
}

func (s *symbol) isEntry() bool { return s == s.step.entry }

// resolve returns the symbol that an object in s's code stands for, or nil.
func (s *symbol) resolve(obj types.Object) *symbol {
	if v := s.step.variables[obj]; v != nil && s.isEntry() {
		return v
	}
	if obj == nil || !gotext.IsOwn(obj) || !gotext.IsTopLevel(obj) {
		return nil
	}
	replaced := func(v notebook.Variable) bool { return v.Name == obj.Name() }
	switch {
	case s.isEntry() && slices.ContainsFunc(s.step.Entry.Declared, replaced):
		return s.step.before.symbol(obj.Name()) // As on the right of total := total(list).
	case obj.Name() == "main" && s.state.codes["main"] == nil:
		return s.step.main
	}
	return s.state.symbol(obj.Name())
}

func (s *symbol) resolveAll(ids []*ast.Ident) []*symbol {
	var symbols []*symbol
	for _, id := range ids {
		if used := s.resolve(s.info.Uses[id]); used != nil {
			symbols = append(symbols, used)
		}
	}
	return symbols
}

// uses returns the symbols without which s does not compile, apart from methods.
func (s *symbol) uses() []*symbol {
	if s.variable != nil {
		return s.shape
	}
	return s.resolveAll(s.refs)
}

// closure returns roots and all that they use.
func closure(roots ...*symbol) []*symbol {
	var all []*symbol
	for seen := map[*symbol]bool{nil: true}; len(roots) > 0; roots = roots[1:] {
		if s := roots[0]; !seen[s] {
			seen[s] = true
			all, roots = append(all, s), append(roots[:len(roots):len(roots)], s.uses()...)
		}
	}
	return all
}

// A state is the notebook's names after a cell.
type state struct {
	program   *program
	codes     map[string]*code    // by key, of the declarations that compile
	methods   map[string][]string // the keys of each type's
	variables map[string]*symbol
	known     map[string]*symbol
}

// symbol returns what key means in this state, or nil.
func (t *state) symbol(key string) *symbol {
	c := t.codes[key]
	switch {
	case c == nil:
		return nil
	case c.decl.Kind == notebook.Var:
		return t.variables[key]
	case t.program.isLastWord && t != t.program.last():
		return t.program.last().symbol(key)
	case t.known[key] == nil:
		meaning := t.meaning(key)
		if t.program.byMeaning[meaning] == nil {
			t.program.byMeaning[meaning] = t.program.newSymbol(c, t, c.decl.Kind, key, c.decl.Name)
		}
		t.known[key] = t.program.byMeaning[meaning]
	}
	return t.known[key]
}

// meaning condenses a declaration and all that it uses, at any remove.
func (t *state) meaning(key string) string {
	var parts []string
	for seen, queue := map[string]bool{key: true}, []string{key}; len(queue) > 0; queue = queue[1:] {
		c := t.codes[queue[0]]
		if c == nil {
			continue
		}
		if c.decl.Kind == notebook.Var {
			if v := t.variables[queue[0]]; v != nil {
				parts = append(parts, v.mark())
			}
			continue
		}
		parts = append(parts, c.text)
		for _, id := range c.refs {
			if !seen[id.Name] {
				seen[id.Name] = true
				queue = append(queue, id.Name)
			}
		}
	}
	return mark.Hash(parts...)
}

// add takes in a cell that has been checked.
func (p *program) add(s *step) {
	s.program = p
	s.before = &state{program: p, variables: map[string]*symbol{}}
	if len(p.steps) > 0 {
		s.before = p.last()
	}
	p.steps, p.stepNamed[s.String()] = append(p.steps, s), s

	checked := map[*ast.Ident]*code{}
	for _, d := range s.Checked.Decls {
		if home := p.stepNamed[d.CellID]; home != nil {
			checked[d.Ident] = newCode(home, d, s.Checked.Info)
		}
	}
	s.state = &state{p, map[string]*code{}, map[string][]string{}, maps.Clone(s.before.variables), map[string]*symbol{}}
	for _, d := range s.Next.Decls() {
		s.state.codes[d.Key()] = cmp.Or(checked[d.Ident], s.before.codes[d.Key()])
		if d.Kind == notebook.Method {
			s.state.methods[d.Receiver] = append(s.state.methods[d.Receiver], d.Key())
		}
	}
	entry := &code{step: s, info: s.Entry.Info}
	s.entry = p.newSymbol(entry, s.state, notebook.Func, "", "")
	p.declareVariables(s)
	entry.facts = gather(entry.info, s.variables, s.Entry.Func.Body)
	s.readResult(entry.info, s.Entry.LastExpression())
	s.gatherResult()

	s.once = map[*notebook.Decl]*symbol{}
	for _, a := range s.Actions() {
		switch d := a.Call; {
		case d == nil || !d.Once:
		case d.Name == "main":
			s.main = p.newSymbol(checked[d.Ident], s.state, d.Kind, d.Name, fmt.Sprint("runCell", s.number))
			s.once[d] = s.main
		default:
			s.once[d] = p.newSymbol(checked[d.Ident], s.state, d.Kind, d.Name, fmt.Sprint("initCell", s.number))
		}
	}
	s.notes = s.readNotes()
}

func (p *program) last() *state { return p.steps[len(p.steps)-1].state }

func newCode(home *step, d *notebook.Decl, info *types.Info) *code {
	parts, words := d.Parts(), []string{fmt.Sprint(d.Kind), d.Key()}
	for _, part := range parts {
		words = append(words, gotext.Compact(d.Source.Slice(part)))
	}
	text := strings.Join(words, "\n")
	switch {
	case d.Kind == notebook.Const && strings.Contains(text, "iota"):
		text += fmt.Sprint("\n", d.Iota())
	case d.Kind == notebook.Type && home.IsProgram: // It has none of an earlier type's methods.
		text += "\n" + home.String()
	}
	return &code{gather(info, nil, parts...), home, d, info, mark.Hash(text)}
}

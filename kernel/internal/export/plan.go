package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// plan decides which symbols the program has and where its variables live. It
// refuses a notebook whose output depends on code changing as it runs.
func (p *program) plan() error {
	var reaches []*reach
	for _, s := range p.steps {
		s.reach = p.reachOf(s, s.roots())
		reaches = append(reaches, s.reach)
		if s.isTest {
			p.tests = append(p.tests, p.reachOf(s, s.tests()))
			reaches = append(reaches, p.tests[len(p.tests)-1])
		}
	}
	if err := p.checkLastingCode(reaches); err != nil {
		return err
	}
	for _, r := range reaches {
		if err := p.needAll(r); err != nil {
			return err
		}
	}
	if err := p.needTheRest(); err != nil {
		return err
	}
	for _, r := range reaches {
		if err := r.checkLaterMethods(); err != nil {
			return err
		}
	}
	if err := p.checkProcessState(); err != nil {
		return err
	}
	p.placeVariables()
	return p.checkTests()
}

func (p *program) reachOf(s *step, roots []*symbol) *reach {
	r := newReach(s).from(roots...)
	if r.carrier() == nil {
		return r
	}
	for _, earlier := range p.steps[:s.number-1] {
		for _, t := range earlier.reach.symbols {
			if earlier.reach.stored[t] && s.state.symbol(t.key) == t {
				r.box(t, true)
			}
		}
	}
	return r.from()
}

const keepOne = "A program has one definition at a time: make the change in the earlier cell, or use a new name"

// change finds the declaration that has made old give way to now, which may be nil.
func change(old, now *symbol, noticed *step) (at *step, what string) {
	if now == nil {
		return noticed, "drops " + old.String()
	}
	cause, before := now, closure(old)
	for _, s := range closure(now) {
		if !slices.Contains(before, s) && s.step.number > cause.step.number {
			cause = s
		}
	}
	if cause == now {
		return cause.step, "changes " + now.String()
	}
	return cause.step, fmt.Sprintf("changes %s, and with it %s", cause, old)
}

func (p *program) needAll(r *reach) error {
	for _, s := range r.symbols {
		if s.variable != nil {
			if old, now := s.movedIn(r.step.state); old != nil {
				at, what := change(old, now, r.step)
				return at.refuse("it %s, so the variable %s moves to a new type before %s uses it. %s", what, s, r.step, keepOne)
			}
			if err := p.checkNumbering(s, r.step); err != nil {
				return err
			}
		}
		s.nameIsSeen = s.nameIsSeen || r.boxed[s] && r.effects&showsTypeNames != 0
		if err := p.need(s, r.step); err != nil {
			return err
		}
	}
	for _, v := range r.step.variables {
		if err := p.need(v, r.step); err != nil {
			return err
		}
	}
	return nil
}

// checkNumbering refuses a variable whose value a kernel has changed to follow the constants of its type.
func (p *program) checkNumbering(v *symbol, user *step) error {
	if user.state.variables[v.key] != v || user.state.codes[v.key] == nil {
		return nil
	}
	declared := user.state.codes[v.key].step
	for _, t := range closure(v) {
		for _, s := range p.steps[declared.number:user.number] {
			if s.Next.Numbering(t.key) != declared.Next.Numbering(t.key) {
				return s.refuse("it renumbers the constants of %s, so the variable %s gets a new value before %s uses it. %s", t, v, user, keepOne)
			}
		}
	}
	return nil
}

func (p *program) need(s *symbol, by *step) error {
	if s == nil || s.isNeeded {
		return nil
	}
	s.isNeeded = true
	if s.kind == notebook.Method {
		owner := s.state.symbol(s.decl.Receiver)
		if old := owner.methods[s.name]; old != nil {
			at, what := change(old, s, by)
			return at.refuse("it %s, which an earlier cell may have called as it was. %s", what, keepOne)
		}
		owner.methods[s.name] = s
	}
	if s.variable == nil {
		for name := range s.embedded {
			if t := s.state.symbol(name); t != nil {
				t.nameIsSeen = true // It names a field.
			}
		}
	}
	for _, used := range s.uses() {
		if err := p.need(used, by); err != nil {
			return err
		}
	}
	return nil
}

// needTheRest adds the declarations that the notebook ends with and no cell has
// run, and the methods that types may need to fit their interfaces.
func (p *program) needTheRest() error {
	last, written := p.steps[len(p.steps)-1], map[*ast.Ident]bool{}
	for _, s := range p.symbols {
		if s.isNeeded && s.decl != nil {
			written[s.decl.Ident] = true
		}
	}
	var untried []*symbol
	for _, d := range last.Next.Decls() {
		if s := last.state.symbol(d.Key()); !written[d.Ident] && s != nil {
			if !s.isNeeded && s.isTest() {
				untried = append(untried, s)
			}
			if err := p.need(s, last); err != nil {
				return err
			}
		}
	}
	p.tests = append(p.tests, newReach(last).from(untried...))

	for isDone := false; !isDone; {
		isDone = true
		for _, t := range p.symbols {
			if !t.isNeeded || t.kind != notebook.Type {
				continue
			}
			for _, method := range p.lastUseOf(t).methodsOf(t) {
				if t.methods[method.name] == nil {
					isDone = false
					if err := p.need(method, last); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

func (p *program) lastUseOf(t *symbol) *state {
	for _, s := range slices.Backward(p.steps) {
		if s.reach.has[t] {
			return s.state
		}
	}
	return t.state
}

// checkLastingCode refuses a redefinition that reaches a goroutine, a listener,
// or a function or value that is stored.
func (p *program) checkLastingCode(reaches []*reach) error {
	carriers := map[*reach]*symbol{}
	for _, r := range reaches {
		carriers[r] = r.carrier()
	}
	for _, s := range p.steps {
		lasting := s.reach.lasting()
		for _, later := range reaches {
			isRunning := s.reach.effects&startsWork != 0 && !(s.IsProgram && later.step.IsProgram)
			if later.step.number <= s.number || !isRunning && carriers[later] == nil {
				continue
			}
			for _, old := range lasting.symbols {
				now := later.step.state.symbol(old.key)
				if old.variable != nil || old.decl == nil || old.decl.Once || now == old {
					continue
				}
				at, what := change(old, now, later.step)
				if isRunning {
					return at.refuse("it %s, while work that %s started may still be using it. %s", what, s, keepOne)
				}
				return at.refuse("it %s, which %s may have stored, for %s to use through %s. %s", what, s, later.step, carriers[later], keepOne)
			}
		}
	}
	return nil
}

// sought are the methods for which the standard library and ours test a value.
var sought = regexp.MustCompile(`^(Error|String|GoString|Format|Unwrap|Is|As|(Marshal|Unmarshal|Gob).+|Append(Text|Binary)|IsZero|LogValue|` +
	`Scan|Value|Write(To|String|Byte)|Read(From|Byte|Rune|At)|Close|Flush|Seek|Timeout|Temporary|Bounds|At|ColorModel|Init|View|ViewFor|Size)$`)

// checkLaterMethods refuses a method that would, in a program, be there too early.
func (r *reach) checkLaterMethods() error {
	for _, t := range r.symbols {
		if t.kind != notebook.Type || r.step.state.symbol(t.key) != t {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(t.methods)) {
			method := t.methods[name]
			if r.step.state.codes[method.key] != nil {
				continue
			}
			isSought := r.asserted[name] || sought.MatchString(name) || name == "Render" && t.methods["Size"] != nil ||
				r.effects&reflects != 0 && token.IsExported(name)
			switch {
			case !(r.boxed[t] && isSought) && !(r.selected[name] && t.embeds()):
			case method.step.number > r.step.number:
				return method.step.refuse("it adds %s after %s has used the type without it, and in a program the method would be there from the start. Declare it before that cell", method, r.step)
			default:
				return r.step.refuse("it uses %s while its method %s no longer compiles. Mend the method, or remove it", t, name)
			}
		}
	}
	return nil
}

func (s *symbol) embeds() bool {
	fields, ok := s.info.Defs[s.decl.Ident].Type().Underlying().(*types.Struct)
	return ok && slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Embedded)
}

// checkProcessState refuses what a cell has to itself, and a program has once.
func (p *program) checkProcessState() error {
	var exiting, withFlags *step
	for _, s := range p.steps {
		if exiting != nil && s.runs() {
			return exiting.refuse("it may call os.Exit(0), which ends a cell but would end the program before %s. Use return", s)
		}
		if s.reach.effects&exitsWell != 0 {
			exiting = s
		}
		if s.reach.effects&definesFlags == 0 {
			continue
		}
		if withFlags != nil {
			return s.refuse("it defines flags, as %s does, and a program has one set of them. Define them in one cell", withFlags)
		}
		withFlags = s
	}
	return nil
}

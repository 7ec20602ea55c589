package export

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A purpose is what a notebook is read for.
type purpose struct {
	verb string
	tag  string // that leaves a cell out
}

var (
	exporting = purpose{"export", "skip-execution"}
	building  = purpose{"build", "skip-build"}
)

func (p purpose) leaveItOut() string { return "or tag the cell " + p.tag + " to leave it out" }

// A step is a cell that runs.
type step struct {
	purpose
	cell    *nbfile.Cell
	number  int
	place   string // in the notebook's file
	text    string
	heading string // the last one in the prose since the step before
	parsed  *cell.Cell

	isTest  bool     // it has %test
	hasMain bool     // it has %% or %main
	gets    []string // the arguments of %get

	*notebook.Update
	program       *program
	before, state *state
	entry         *symbol
	once          map[*notebook.Decl]*symbol // its init functions and main
	main          *symbol
	variables     map[types.Object]*symbol // those that its statements declare
	hoisted       map[ast.Node]bool        // its bindings that stand at package level
	last          result
	notes         map[ast.Node]note

	reach     *reach // of its statements, inits and main
	isWrapped bool   // its statements need a function of their own
}

func (s *step) String() string { return s.parsed.File }

func (s *step) refuse(format string, args ...any) error {
	return fmt.Errorf("cannot %s %s (%s): %s", s.verb, cell.FileName(s.number), s.place, fmt.Sprintf(format, args...))
}

func (s *step) statements() []ast.Stmt { return s.Entry.Func.Body.List }

// runs reports whether the cell does anything but declare constants, types and functions.
func (s *step) runs() bool { return len(s.Actions()) > 0 }

// called returns the function of an action.
func (s *step) called(d *notebook.Decl) *symbol {
	if d.Once {
		return s.once[d]
	}
	return s.state.symbol(d.Key())
}

// roots returns the code that the cell runs.
func (s *step) roots() []*symbol {
	roots := []*symbol{s.entry}
	for _, a := range s.Actions() {
		if a.Call != nil {
			roots = append(roots, s.called(a.Call))
		}
	}
	return roots
}

var headingLine = regexp.MustCompile(`(?m)\A#{1,6} +(.+?)[ #]*$|\n\n#{1,6} +(.+?)[ #]*$`)

// readSteps finds what can be refused without the go command. Cells have the numbers that a run gives them.
func readSteps(file *nbfile.Notebook, why purpose) ([]*step, error) {
	var steps []*step
	heading, number := "", 0
	for _, c := range file.Cells {
		if c.Runs() {
			number++
		}
		if slices.Contains(c.Tags, why.tag) {
			continue
		}
		if c.Kind == nbfile.Markdown {
			for _, match := range headingLine.FindAllStringSubmatch(c.Source, -1) {
				heading = strings.Join(strings.Fields(strings.ReplaceAll(match[1]+match[2], "\uFEFF", "")), " ")
			}
		}
		if !c.Runs() {
			continue
		}
		s := &step{purpose: why, cell: c, number: number, place: file.Place(c), text: cell.Normalize(c.Source), heading: heading}
		parsed, err := cell.Parse(cell.FileName(number), c.Source)
		switch {
		case err == nil && why == building && slices.ContainsFunc(parsed.Magics, func(m cell.Magic) bool { return m.Name == "%test" }):
			continue
		case c.MayFail():
			return nil, s.refuse("it is tagged raises-exception, and a program would end there. Remove it, %s", s.leaveItOut())
		case err != nil:
			return nil, s.doesNotCompile(err)
		}
		s.parsed = parsed
		if err := s.readMagics(); err != nil {
			return nil, err
		}
		steps, heading = append(steps, s), ""
	}
	return steps, nil
}

func (s *step) doesNotCompile(err error) error {
	if s.purpose == building {
		return s.refuse("it does not compile. A build has no cell with %%test or the tag %s. Mend it, %s:\n%v", s.tag, s.leaveItOut(), err)
	}
	return s.refuse("it does not compile:\n%v", err)
}

func (s *step) readMagics() error {
	for _, m := range s.parsed.Magics {
		switch {
		case m.Name == "%test":
			s.isTest = true
		case m.Name == "%get":
			s.gets = append(s.gets, strings.Fields(m.Args)...)
		case (m.Name == "%%" || m.Name == "%main") && m.Args == "":
			s.hasMain = true
		case m.Name == "%exec" && token.IsIdentifier(m.Args): // The cell has a main that calls it.
		case m.ChangesNoResult():
		default:
			line := strings.Split(s.text, "\n")[m.Line-1]
			return s.refuse("line %d, `%s`, speaks to the notebook, and a program has none. Write it in Go, %s", m.Line, strings.TrimSpace(line), s.leaveItOut())
		}
	}
	return nil
}

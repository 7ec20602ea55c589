package codegen_test

import (
	"errors"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// noPackages is for cells that import nothing.
type noPackages struct{}

func (noPackages) Import(path string) (*types.Package, error) {
	return nil, errors.New("no package " + path)
}

func (noPackages) Prepare([]string) {}

func (noPackages) Known(string) string   { return "" }
func (noPackages) IsBundled(string) bool { return true }

// A session plans cells one after another, as if a host loaded each.
type session struct {
	t        *testing.T
	notebook *notebook.Notebook
	program  *codegen.Program
	count    int
}

func newSession(t *testing.T) *session {
	return &session{t: t, notebook: notebook.New(token.NewFileSet()), program: codegen.New()}
}

func (s *session) try(text string, request codegen.Request) (*codegen.Plan, error) {
	s.t.Helper()
	s.count++
	parsed, err := cell.Parse(cell.FileName(s.count), text)
	if err != nil {
		s.t.Fatal(err)
	}
	request.File, request.Packages, request.Silenced = parsed.File, noPackages{}, parsed.Silenced
	request.Update, err = s.notebook.Apply(parsed, parsed.File, noPackages{})
	if err != nil {
		s.t.Fatal(err)
	}
	return s.program.Plan(request)
}

func (s *session) plan(text string) *codegen.Plan {
	s.t.Helper()
	plan, err := s.try(text, codegen.Request{})
	if err != nil {
		s.t.Fatal(err)
	}
	if plan.Plugin != nil {
		if _, err := parser.ParseFile(token.NewFileSet(), "", plan.Plugin.Source, parser.SkipObjectResolution); err != nil {
			s.t.Fatalf("%v\n%s", err, plan.Plugin.Source)
		}
	}
	s.notebook, s.program = plan.Notebook, plan.Program
	return plan
}

// source returns that of a cell's plugin, or "" if it needs none.
func (s *session) source(text string) string {
	s.t.Helper()
	if plan := s.plan(text); plan.Plugin != nil {
		return plan.Plugin.Source
	}
	return ""
}

func TestAPluginHoldsOnlyWhatTheHostLacksAndTheCellReaches(t *testing.T) {
	s := newSession(t)
	if source := s.source(`func used() string { return "USED" }; func idle() string { return "IDLE" }`); source != "" {
		t.Errorf("declarations alone gave a plugin:\n%s", source)
	}
	if source := s.source("used()"); !strings.Contains(source, `"USED"`) || strings.Contains(source, `"IDLE"`) {
		t.Errorf("want the body of used alone, got:\n%s", source)
	}
	if source := s.source("used()"); source == "" || strings.Contains(source, `"USED"`) {
		t.Errorf("want a call of the loaded body, got:\n%s", source)
	}
	s.program = s.program.Unloaded()
	if source := s.source("used()"); !strings.Contains(source, `"USED"`) {
		t.Errorf("want the body again for a new host, got:\n%s", source)
	}
}

func TestOnlyAChangeToLoadedCodeRedefines(t *testing.T) {
	s := newSession(t)
	s.plan("const speed = 1\nfunc move() int { return speed }\nfunc idle() {}\nmove()")
	for _, c := range []struct {
		text            string
		redefines, hold bool
	}{
		{"func idle() { println() }", false, false},
		{"const speed = 2", true, false},
		{"func move() int { return -speed }", true, false},
		{"func move() int { return step }\nvar step = 3", true, true},
	} {
		if plan := s.plan(c.text); plan.Redefines != c.redefines || plan.Hold != c.hold || (plan.Plugin != nil) != c.redefines {
			t.Errorf("%s\ngot Redefines %v, Hold %v and a plugin: %v", c.text, plan.Redefines, plan.Hold, plan.Plugin != nil)
		}
	}
}

func TestShowingOrSettingAVariableNeedsNoPlugin(t *testing.T) {
	s := newSession(t)
	s.plan("speed := 1.0")
	lineage := s.notebook.Lookup("speed").Lineage
	for text, value := range map[string]any{"speed": nil, "speed = 2": 2.0} {
		if plan := s.plan(text); plan.Plugin != nil || plan.Access == nil || plan.Access.Lineage != lineage || plan.Access.Value != value {
			t.Errorf("%s: got the access %+v, and a plugin: %v", text, plan.Access, plan.Plugin != nil)
		}
		if plan, err := s.try(text, codegen.Request{Plain: true}); err != nil || plan.Access != nil || plan.Plugin == nil {
			t.Errorf("%s: want a plugin without the fast paths (%v)", text, err)
		}
	}
	if plan := s.plan("speed = speed * 2"); plan.Access != nil || plan.Plugin == nil {
		t.Error("want a plugin for a value that is no constant")
	}
}

func TestAVariableKeepsItsSymbolWhileItsMemoryStays(t *testing.T) {
	s := newSession(t)
	symbol := func(text string) string {
		shared := s.plan(text).Plugin.Shared
		i := slices.IndexFunc(shared, func(name string) bool { return strings.Contains(name, "ball") })
		if i < 0 {
			t.Fatalf("%s\nshares only %q", text, shared)
		}
		return shared[i]
	}
	first := symbol("type Ball struct{ X int }\nball := Ball{1}")
	if again := symbol("func (Ball) Roll() {}\nball.Roll()"); again != first {
		t.Errorf("a new method moved %s to %s", first, again)
	}
	if other := symbol(`ball := "round"`); other == first {
		t.Errorf("a string took the place of %s", first)
	}
}

func TestATestWithTheWrongSignatureIsRefused(t *testing.T) {
	_, err := newSession(t).try("\nfunc TestIt() {}", codegen.Request{Test: &codegen.TestOptions{}})
	if err == nil || !strings.Contains(err.Error(), "cell[1]:2:6: wrong signature for TestIt") {
		t.Errorf("got %v", err)
	}
}

func TestAClosureThatKeepsAnOldVariableGetsANotice(t *testing.T) {
	s := newSession(t)
	s.plan("count := 1\nread := func() int { return count }")
	closure := []protocol.Lingering{{File: cell.FileName(1), Kind: protocol.Closure}}
	if notices := s.plan("count := 2").Notices(closure); len(notices) > 0 {
		t.Errorf("an assignment gave %q", notices)
	}
	if notices := s.plan(`count := "two"`).Notices(closure); len(notices) != 1 || !strings.Contains(notices[0], "the old count") {
		t.Errorf("another type gave %q", notices)
	}
}

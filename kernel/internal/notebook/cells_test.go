package notebook_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// standard gives the real standard packages, a few of which import themselves.
type standard struct{ types.Importer }

func (standard) Prepare([]string) {}

func (standard) IsBundled(string) bool { return true }

func (standard) Known(name string) string {
	return map[string]string{"fmt": "fmt", "strconv": "strconv", "time": "time"}[name]
}

func openExport(path string) (io.ReadCloser, error) {
	file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(file)))
}

// A session applies cells one after another.
type session struct {
	*notebook.Notebook
	t        *testing.T
	packages standard
	count    int
}

func newSession(t *testing.T, cells ...string) *session {
	t.Helper()
	fset := token.NewFileSet()
	s := &session{Notebook: notebook.New(fset), t: t, packages: standard{importer.ForCompiler(fset, "gc", openExport)}}
	for _, text := range cells {
		s.apply(text)
	}
	return s
}

func (s *session) try(id, text string) (*notebook.Update, error) {
	s.count++
	parsed, err := cell.Parse(cell.FileName(s.count), text)
	if err != nil {
		return nil, err
	}
	update, err := s.Apply(parsed, id, s.packages)
	if err == nil {
		s.Notebook = update.Next
	}
	return update, err
}

func (s *session) apply(text string) *notebook.Update {
	s.t.Helper()
	update, err := s.try(fmt.Sprint("id", s.count), text)
	if err != nil {
		s.t.Fatalf("%s\n%v", text, err)
	}
	return update
}

func (s *session) wantNames(want string) {
	s.t.Helper()
	var names []string
	for _, d := range s.Decls() {
		names = append(names, d.Title())
	}
	slices.Sort(names)
	if got := strings.Join(names, " "); got != want {
		s.t.Errorf("the notebook has %q, want %q", got, want)
	}
}

func TestErrorsNameTheirPlaceAndChangeNothing(t *testing.T) {
	for text, want := range map[string]string{
		"func f() {}\nx := missing":    "cell[2]:2:6: undefined: missing",
		"func f() {}\nfunc f() {}":     "cell[2]:2:6: f is declared twice in this cell, also on line 1",
		"func kept() { var n int }":    "declared and not used: n",
		"import \"C\"":                 "cannot use cgo",
		"import \"./here\"":            "full import path",
		"func assembly()":              "missing function body",
		"//go:embed a\nvar a string\n": "cannot use go:embed",
	} {
		s := newSession(t, "const kept = 1")
		if _, err := s.try("bad", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\nwant an error with %q, got %v", text, want, err)
		}
		s.wantNames("kept")
		if kind := s.Lookup("kept").Kind; kind != notebook.Const {
			t.Errorf("%s\nmade a %v of the constant", text, kind)
		}
	}
}

func TestADeclarationIsSetAsideUntilItCompilesAgain(t *testing.T) {
	s := newSession(t, "const size = 1\nfunc area() int { return size * size }\nfunc twice() int { return 2 * area() }")
	if notices := fmt.Sprint(s.apply(`const size = "large"`).Notices); !strings.Contains(notices, "Set aside") {
		t.Errorf("got the notices %s", notices)
	}
	s.wantNames("size")
	if _, err := s.try("use", "area()"); err == nil || !strings.Contains(err.Error(), "area is set aside") {
		t.Errorf("got %v", err)
	}
	if notices := fmt.Sprint(s.apply("const size = 2").Notices); !strings.Contains(notices, "Compiles again: area, twice") {
		t.Errorf("got the notices %s", notices)
	}
	s.wantNames("area size twice")
}

func TestAVariableIsAssignedOnlyIfItsTypeStays(t *testing.T) {
	for text, want := range map[string]bool{"x := x + 1": true, "var x int": true, "var x = 2": true, "x := 1.5": false, "var x int64": false} {
		declared := newSession(t, "x := 1").apply(text).Entry.Declared
		if len(declared) != 1 || declared[0].Reassigns() != want {
			t.Errorf("%s: got %d variables, want one for which Reassigns is %v", text, len(declared), want)
		}
	}
}

func TestACellThatRunsAgainTakesItsMethodsBack(t *testing.T) {
	s := newSession(t, "type T int\nfunc (T) A() {}\nfunc (T) B() {}", "func (T) Other() {}")
	if _, err := s.try("id0", "type T string\nfunc (T) A() {}"); err != nil {
		t.Fatal(err)
	}
	s.wantNames("T T.A T.Other")
}

func TestANameMayBeAPackageToo(t *testing.T) {
	update := newSession(t, "time := struct{ Hour int }{}").apply("fmt.Sprint(time.Hour, time.Second)")
	text := update.Entry.Source.Slice(update.Entry.LastExpression())
	pkg := mark.Import("time", "time")
	if got := gotext.Compact(text); !strings.Contains(got, "( time . Hour") || !strings.Contains(got, pkg+" . Second") {
		t.Errorf("want the variable's Hour and the package's Second, got %s", got)
	}
}

func TestOnlyACellThatCompilesAloneIsAProgram(t *testing.T) {
	s := newSession(t, "func helper() {}")
	if s.apply("package main\nfunc main() { helper() }").IsProgram || !s.apply("package main\nfunc main() {}").IsProgram {
		t.Error("want only the second cell to be a program")
	}
	s.wantNames("helper")
}

func TestReachFollowsCallsAndMethods(t *testing.T) {
	s := newSession(t, "const a, b = 1, 2\ntype T int\nfunc (T) M() int { return a }\nfunc f() T { return 0 }")
	update := s.apply("f()")
	if got := fmt.Sprint(s.Reach(update.Mentions())); got != "[T T.M a f]" {
		t.Errorf("got %s", got)
	}
}

func TestForgettingAndLosingValues(t *testing.T) {
	s := newSession(t, "type T int\nfunc (T) M() {}\nx := 1")
	if _, err := s.Without([]string{"missing"}); err == nil || !strings.Contains(err.Error(), "missing is not declared") {
		t.Errorf("got %v", err)
	}
	rest, err := s.Without([]string{"T"})
	if err != nil {
		t.Fatal(err)
	}
	s.Notebook = rest.WithoutValues("it died")
	s.wantNames("x")
	if _, err := s.try("use", "x + 1"); err == nil || !strings.Contains(err.Error(), "x was lost when it died: run cell[1] again") {
		t.Errorf("got %v", err)
	}
}

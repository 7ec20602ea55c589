package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"go.uber.org/goleak"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/kernel/internal/cell"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// unseen is a line of code that no cache has.
func unseen() string { return fmt.Sprintf("\n_ = %q", rand.Text()) }

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}

func (s *session) want(code, want string) {
	s.t.Helper()
	if got := s.must("", code); got != want {
		s.t.Errorf("%s printed %q, want %q", code, got, want)
	}
}

func await(t testing.TB, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited a minute for %s", what)
		}
	}
}

// openTabs stands for a front end with tabs, where output has limits.
type openTabs struct{ Tabs }

func (openTabs) Begin(string)              {}
func (openTabs) Publish([]picture.Picture) {}
func (openTabs) End(string)                {}

// interruptWhen runs a cell, and interrupts it once its output satisfies ready.
func (s *session) interruptWhen(code string, ready func(*recording) bool) *recording {
	s.t.Helper()
	ctx, interrupt := context.WithCancel(s.t.Context())
	defer interrupt()
	out, ended := &recording{}, make(chan error, 1)
	s.count++
	go func() { ended <- s.Execute(ctx, Cell{Code: code, Count: s.count}, out) }()
	await(s.t, "the moment to interrupt", func() (ok bool) {
		out.locked(func() { ok = ready(out) })
		return ok || len(ended) > 0
	})
	interrupt()
	if err := <-ended; err == nil || !strings.HasPrefix(err.Error(), "Interrupted") {
		s.t.Fatalf("%s\nended with %v", code, err)
	}
	return out
}

func TestEndlessOutputIsCut(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{Tabs: openTabs{}})
	atLimit := func(out *recording) bool { return strings.Contains(out.notices.String(), "limit") }
	for _, code := range []string{
		`for { fmt.Println("again é") }`,
		`for { fmt.Print("o"); fmt.Fprint(os.Stderr, strings.Repeat("e", 100)) }`,
		`yes := exec.CommandContext(widgets.Context(), "yes"); yes.Stdout = os.Stdout; yes.Run()`,
	} {
		out := s.interruptWhen(code, atLimit)
		if out.printed.Len() != maxPrinted && strings.Count(out.text(), "\n") != maxLines || out.prints > maxLines/10 || strings.Count(out.notices.String(), "\n") != 1 {
			t.Errorf("%s\nshowed %d bytes in %d pieces, and %q", code, out.printed.Len(), out.prints, &out.notices)
		}
	}
	if out := s.interruptWhen(`for { widgets.Show(1) }`, atLimit); len(out.displays) != maxDisplays {
		t.Errorf("got %d displays", len(out.displays))
	}
	s.want(`fmt.Print("fine")`, "fine")
}

func TestInterruptDuringCompile(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", "x := 1")
	source := filepath.Join(s.workspace.Dir, "_generated.go")
	check(t, os.RemoveAll(source))
	s.interruptWhen("x := 2\nfunc added() {}\nselect {}"+unseen(), func(*recording) bool { _, err := os.Stat(source); return err == nil })
	// The compiler may have won the race, and then the cell has run.
	_, err := s.try(t.Context(), "", "added()")
	s.want("fmt.Print(x)", map[bool]string{true: "2", false: "1"}[err == nil])
}

func TestCellPastItsLimit(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	_, err := s.try(t.Context(), "", strings.Repeat("x := 1\n", cell.MaxBytes/7+1))
	wantError(t, err, "the limit is 1048576")
	s.must("", "type Self struct{}\nfunc (s Self) Render(c *scene.Canvas) { c.Draw(s) }\nx := 1")
	_, err = s.try(t.Context(), "", "scene.New(10, 10, Self{})")
	wantError(t, err, "limit", "1000")
	s.want("fmt.Print(x)", "1")
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", "x := 1")
	for _, name := range []string{"cell0000000002.so", "_generated.go"} {
		path := filepath.Join(s.workspace.Dir, name)
		check(t, errors.Join(os.RemoveAll(path), os.Symlink("/dev/full", path)))
		_, err := s.try(t.Context(), "", "x := 2"+unseen())
		wantError(t, err, "the disk is full")
		check(t, os.Remove(path))
		s.want("fmt.Print(x)", "1")
	}
}

func TestHostKilledBetweenCells(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	out, err := s.try(t.Context(), "", "x := 1\nfunc kept() int { return 2 }")
	check(t, err)
	host, err := os.FindProcess(s.host.Load().PID())
	check(t, errors.Join(err, host.Kill()))
	await(t, "the cause to be shown", func() bool { return s.host.Load().Death() != nil })
	if !strings.Contains(out.text(), "it was killed") {
		t.Errorf("the last cell shows %q", out.text())
	}
	out, err = s.try(t.Context(), "", "fmt.Print(kept())")
	if err != nil || out.text() != "2" || !strings.Contains(out.notices.String(), "started again") {
		t.Errorf("got %v, %q and %q", err, out.text(), &out.notices)
	}
}

func TestOutOfMemory(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	_, err := s.try(t.Context(), "", "size := 1 << 46\nvast := make([]byte, size)")
	wantError(t, err, "Fatal", "out of memory")
	s.want(`fmt.Print("fine")`, "fine")
}

func damage(t *testing.T, pattern string, change func([]byte) []byte) {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		check(t, errors.Join(err, os.Remove(path), os.WriteFile(path, change(data), 0o700)))
	}
}

func TestEmptyAndDamagedCaches(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	cache := t.TempDir()
	t.Setenv("XDG_CACHE_HOME", cache)
	t.Setenv("GOCACHE", t.TempDir())
	sessions := []*session{newSession(t, Options{}), newSession(t, Options{})}
	var both sync.WaitGroup
	var progress [2][]string
	for i, s := range sessions {
		both.Go(func() {
			out, err := s.try(t.Context(), "", "x := 1\nfmt.Print(x)")
			progress[i] = out.progress
			if err != nil || out.text() != "1" {
				t.Errorf("one of two kernels on an empty cache gave %v and %q", err, out.text())
			}
		})
	}
	both.Wait()
	if all := slices.Concat(progress[:]...); !strings.Contains(strings.Join(all, "\n"), "Building Go packages") || all[len(all)-1] != "" {
		t.Errorf("the progress was %q", all)
	}

	s := sessions[0]
	damage(t, s.builder.Package("strconv").Export, func(data []byte) []byte { return data[:len(data)/2] })
	s.want("fmt.Print(strconv.Itoa(x + 1))", "2")

	stale := func(data []byte) []byte { return []byte(strings.ReplaceAll(string(data), "<svg", "<bad")) }
	damage(t, filepath.Join(cache, "gamebook/host/*/*"), stale)
	damage(t, filepath.Join(cache, "gamebook/library/*/scene/*.go"), func(data []byte) []byte { return append(data, "damage"...) })
	newSession(t, Options{}).want(`fmt.Print(strings.Contains(scene.SVG(scene.New(1, 1)), "<svg"))`, "true")

	check(t, os.RemoveAll(filepath.Join(cache, "gamebook")))
	s.want("fmt.Print(x + 2)", "3")
	s.want("%restart\nfmt.Print(4)", "4")
}

func TestSelfTestRefusesWrongAnswers(t *testing.T) {
	t.Parallel()
	wrong := fstest.MapFS{"traps/sum.txt": {Data: []byte("-- cell --\nfmt.Println(1 + 1)\n-- want --\n3\n")}}
	wantError(t, selfTest(t.Context(), moduleFiles, wrong, false, func(string) {}), "would give wrong answers", "sum.txt", "-- got --\n2\n")
}

func TestSelfTestRunsUntilItHasPassed(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for i, step := range []struct {
		subject    string
		results    []error // with fast paths, then without
		passedFast bool
		err        error
	}{
		{"go9", []error{fs.ErrClosed, fs.ErrInvalid}, false, fs.ErrInvalid},
		{"go9", []error{nil}, true, nil},
		{"go9", nil, true, nil},
		{"go10", []error{fs.ErrInvalid, nil}, false, nil},
		{"go10", nil, false, nil},
	} {
		runs := 0
		passedFast, err := once(t.Context(), step.subject, func(isPlain bool) error {
			if runs++; runs > len(step.results) || isPlain != (runs == 2) {
				t.Fatalf("step %d: run %d has isPlain %t", i, runs, isPlain)
			}
			return step.results[runs-1]
		})
		if passedFast != step.passedFast || !errors.Is(err, step.err) || runs != len(step.results) {
			t.Errorf("step %d gave %t and %v in %d runs", i, passedFast, err, runs)
		}
	}
}

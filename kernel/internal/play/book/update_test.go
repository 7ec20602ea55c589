package book

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

func (f *fixture) expect(what, got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Errorf("%s is\n%s\nwant\n%s", what, got, want)
	}
}

func TestAFileThatStartsBrokenRunsAsFarAsItCan(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "a.md", true)
	f.save(markdownFile("fmt.Println(1)", "// may fail\nfmt.Println(later)", "oops", "later := 2\nfmt.Println(later)"))
	f.expect("the output", f.page("stdout"), "stdout: 1")
	f.save(markdownFile("fmt.Println(1)", "// may fail\nfmt.Println(later, 0)", "later := 2\nfmt.Println(later)"))
	f.save(markdownFile("fmt.Println(1)", "// may fail\nfmt.Println(later)", "later := 2\nfmt.Println(later)"))
	f.expect("the output", f.page("stdout", "error"), "stdout: 1\nerror: CompileError: a.md:8:13: undefined: later\n    fmt.Println(later)\n                ^\nstdout: 2")
	f.expect("the banner", f.banner(), "")
}

func TestACommandMakesThePackageThatItsCellImports(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "a.md", true)
	if err := os.WriteFile(filepath.Join(filepath.Dir(f.path), "go.mod"), []byte("module example.org/mine\n\ngo 1.26\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	f.engine.StartOver()
	f.save(markdownFile("%reset\n!echo once; mkdir lib; echo 'package lib; const N = 7' > lib/lib.go\nimport \"example.org/mine/lib\"\nfmt.Println(lib.N)"))
	f.expect("the output", f.page("stdout", "error", "stderr"), "stdout: once\n7")
}

func TestAPanicGoesWhenAVariableMendsIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "a.md", true)
	cells := []string{
		"parts := 0", "type Game struct{ share int }\nfunc (g *Game) Handle(*actor.Context, any) { g.share = 12 / parts }",
		"game := actor.Start(&Game{})\nfor range 4 { game.Send(0) }", "const other = 1",
	}
	f.save(markdownFile(cells...))
	f.awaitPage("error", "a.md:9 in (*Game).Handle")
	f.save(markdownFile(edit(cells, "other = 1", "other = 2")...))
	f.expect("the banner", f.banner(), "panic in Handle: runtime error: integer divide by zero (a.md:9).")
	f.save(markdownFile(edit(cells, "parts := 0", "parts := 4")...))
	f.expect("the game", f.ask("game.Send(0)\nfmt.Println(actor.Call(game, func(g *Game) int { return g.share }))"), "3 <nil>")
	f.expect("the trouble", f.banner()+f.page("error", "notice"), "")
}

func TestACellThatNeverEndsOutlastsABrokenSave(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "a.md", true)
	read := func(word string) *nbfile.Notebook {
		notebook, err := nbfile.Parse(f.path, []byte(markdownFile("const word = "+word, "runs := 0", "runs++\nfmt.Println(word, runs)\nselect {}")))
		if err != nil {
			t.Fatal(err)
		}
		return notebook
	}
	ctx, stop := context.WithCancel(t.Context())
	saves, done, first := make(chan save), make(chan struct{}), read(`"one"`)
	f.show(save{notebook: first})
	go func() {
		defer close(done)
		f.follow(ctx, saves, first)
	}()
	defer func() { stop(); <-done }()
	f.awaitPage("stdout", "one 1")
	saves <- save{notebook: read("two")}
	printed := ""
	labtest.Await(t, "the cell to run again", func() bool {
		printed += f.terminal.take()
		return strings.Contains(printed, "a.md:11.")
	})
	f.awaitPage("error", "undefined: two")
	saves <- save{notebook: read(`"two"`)}
	f.awaitPage("stdout", "two 1")
	f.expect("the banner", f.banner(), "")
}

func TestGuestsReadNoFolderInAnError(t *testing.T) {
	v := &view{notebook: &nbfile.Notebook{}}
	got := v.report(&engine.Error{Name: "Error", Message: `open /home/me/games/level.txt: see https://example.org/a/b`, Details: []string{"\t/usr/lib/go/x.go:3", "    a / b/c/d"}})
	if want := "Error: open level.txt: see https://example.org/a/b\n\tx.go:3\n    a / b/c/d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAFileIsNotReadWhileItIsHalfWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.md")
	synctest.Test(t, func(t *testing.T) {
		write := func(cells ...string) {
			if err := os.WriteFile(path, []byte(markdownFile(cells...)), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		write("a", "b")
		file, _ := openFile(path)
		saves := make(chan save)
		go file.watch(t.Context(), saves)
		write("a")
		time.Sleep(cutTime / 2)
		write("a", "b", "c")
		if got := len((<-saves).notebook.Runnable()); got != 3 {
			t.Errorf("the first save has %d cells, want 3", got)
		}
		write("a")
		if got := len((<-saves).notebook.Runnable()); got != 1 {
			t.Errorf("the second save has %d cells, want 1", got)
		}
	})
}

package book

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/play"
)

func TestAnArcadeKeepsToItsFolderAndItsLimit(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	outside := t.TempDir()
	dir := filepath.Join(outside, "games")
	in := func(name string) string { return filepath.Join(dir, name) }
	must(os.MkdirAll(in("more"), 0o700))
	for _, name := range []string{"../secret", "index", "snake", "more/snake", "moved", "unlinked"} {
		must(os.WriteFile(in(name+".md"), []byte("# "+name+"\n\n```go skip-execution\n1\n```\n"), 0o600))
	}
	must(os.Symlink("../secret.md", in("escape.md")))
	must(os.Symlink(outside, in("up")))

	printed := &terminal{}
	a, err := newArcade(t.Context(), Options{Path: in("index.md"), Files: os.DirFS("../../../.."), Log: printed}, play.NewServer(nil))
	must(err)
	t.Cleanup(func() { must(a.close()) })
	for _, test := range [][2]string{
		{"index.md", "./"}, {"snake.md", "snake.html"}, {"more/snake.md", "snake-2.html"}, {"more/../snake.md", "snake.html"}, {"moved.md", "moved.html"},
		{"../secret.md", ""}, {"escape.md", ""}, {"up/secret.md", ""}, {"missing.md", ""}, {"more", ""},
	} {
		if got := a.link(in(test[0])); got != test[1] {
			t.Errorf("%s leads to %q, want %q", test[0], got, test[1])
		}
	}

	must(os.Rename(in("escape.md"), in("moved.md")))
	for _, name := range []string{"unlinked.html", "secret.html", "moved.html"} {
		if page, _ := a.find(name); page != nil {
			t.Errorf("%s has a page", name)
		}
	}

	a.limit = 1
	first, head := a.find("snake-2.html")
	if again, _ := a.find("snake-2.html"); first == nil || again != first || head.Title != "more/snake" {
		t.Errorf("got the pages %p and %p, called %q", first, again, head.Title)
	}
	if page, _ := a.find("snake.html"); page != a.full {
		t.Error("a notebook past the limit has a page")
	}
	if text := printed.take(); strings.Count(text, "Starting") != 1 {
		t.Errorf("want one start in:\n%s", text)
	}
}

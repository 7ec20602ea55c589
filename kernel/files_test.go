package kernel

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMistakesWithNotebookFiles(t *testing.T) {
	for args, want := range map[string]struct {
		status int
		text   string
	}{
		"run":                     {exitUsage, "want a notebook"},
		"run a.md --timeout soon": {exitUsage, "such as 90s"},
		"run a.md --timeout -1":   {exitUsage, "such as 90s"},
		"run a.md --output=":      {exitUsage, ".ipynb"},
		"export a.md":             {exitUsage, "the folder"},
		"main.go":                 {exitUsage, "gamebook run main.go"},
		"run missing.md":          {exitFailure, "cannot read missing.md: no such file"},
		"run internal":            {exitFailure, "is a directory"},
		"export main.go out":      {exitFailure, "there is no Go to run"},

		"export ../notebooks/pong.ipynb out --module a//b": {exitFailure, "--module"},
	} {
		status, out, errs := call(strings.Fields(args)...)
		if status != want.status || out != "" {
			t.Errorf("gamebook %s: status %d\n%s", args, status, out)
		}
		wantText(t, errs, want.text)
	}
}

func TestRunNamesTheCellThatFails(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a notebook's process")
	}
	path := filepath.Join(t.TempDir(), "book.md")
	must(t, os.WriteFile(path, []byte("```go\n6 * 7\n```\n\n```go\nfmt.Println(“pasted”)\n```\n"), 0o600))
	status, out, errs := call("run", path, "--timeout", "200")
	if status != exitFailure || out != "42\n" {
		t.Errorf("status %d\n%s", status, out)
	}
	wantText(t, errs, "curly quote", "gamebook: cell[2] ("+path+":5) failed")
}

package export

import (
	"errors"
	"fmt"
	"go/format"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/gamebook/gamebook/kernel/internal/batch"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

var checkout = os.DirFS("../../..")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	must(t, err)
	return string(data)
}

// fenced writes a "cell [TAG]" section of a test file as Markdown.
func fenced(section txtar.File) string {
	return fmt.Sprintf("````go%s\n%s````\n", strings.TrimPrefix(section.Name, "cell"), section.Data)
}

func optionsFor(t *testing.T, markdown string) Options {
	t.Helper()
	dir := t.TempDir()
	o := Options{Files: checkout, Path: filepath.Join(dir, "book.md"), Dir: filepath.Join(dir, "out"), Log: io.Discard}
	must(t, os.WriteFile(o.Path, []byte(markdown), 0o600))
	return o
}

func goIn(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(os.Environ(), "GOFLAGS="+os.Getenv("GOFLAGS")+" -mod=readonly -trimpath", "GOPROXY=off")
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

var (
	testLines = regexp.MustCompile(`(?m)^(=== RUN.*| *--- \w+: .*|PASS)\n`)
	verdicts  = regexp.MustCompile(`--- \w+: \S+`)
)

// printsTheSame exports a notebook, and compares the module with a run of the notebook.
func printsTheSame(t *testing.T, o Options) {
	t.Helper()
	var printed, remarks strings.Builder
	if err := batch.Run(t.Context(), batch.Options{Files: checkout, Path: o.Path, Stdout: &printed, Stderr: &remarks}); err != nil {
		t.Fatalf("%v\n%s", err, &remarks)
	}
	must(t, Write(t.Context(), o))
	main := read(t, o.Dir, "main.go")
	t.Log(main)
	if formatted, err := format.Source([]byte(main)); err != nil || string(formatted) != main {
		t.Errorf("main.go is not formatted (%v)", err)
	}
	if got, want := goIn(t, o.Dir, "run", "."), testLines.ReplaceAllString(printed.String(), ""); got != want || want == "" {
		t.Errorf("the program prints:\n%s\nand the notebook:\n%s", got, want)
	}
	if want := verdicts.FindAllString(printed.String(), -1); len(want) > 0 {
		if got := verdicts.FindAllString(goIn(t, o.Dir, "test", "-v", "."), -1); fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the module's tests give %q, and the notebook's %q", got, want)
		}
	}
}

func slow(t *testing.T) {
	if testing.Short() {
		t.Skip("runs notebooks and builds programs")
	}
	t.Parallel()
}

// A scenario has cells, and then lines that a file of the module has or lacks.
func TestModulesPrintWhatNotebooksDo(t *testing.T) {
	slow(t)
	scenarios, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(scenarios) == 0 {
		t.Fatal("no scenarios: ", err)
	}
	for _, scenario := range scenarios {
		t.Run(filepath.Base(scenario), func(t *testing.T) {
			t.Parallel()
			markdown, sections := "", txtar.Parse([]byte(read(t, scenario))).Files
			for ; len(sections) > 0 && sections[0].Name == "cell"; sections = sections[1:] {
				markdown += fenced(sections[0])
			}
			o := optionsFor(t, markdown)
			printsTheSame(t, o)
			for _, section := range sections {
				name, verb, _ := strings.Cut(section.Name, " ")
				for line := range strings.SplitSeq(strings.TrimSpace(string(section.Data)), "\n") {
					if strings.Contains(read(t, o.Dir, name), line) != (verb == "has") {
						t.Errorf("want: %s %q", section.Name, line)
					}
				}
			}
		})
	}
}

func TestTutorial(t *testing.T) {
	slow(t)
	o := Options{Files: checkout, Path: "../../../notebooks/pong.ipynb", Dir: t.TempDir(), Module: "example.com/pong", Log: io.Discard}
	printsTheSame(t, o)
	goIn(t, o.Dir, "vet", ".")
	mod := read(t, o.Dir, "go.mod")
	if !strings.HasPrefix(mod, "module example.com/pong\n") || strings.Count(mod, "=>") != 1 || !strings.Contains(mod, "=> ./third_party/") {
		t.Errorf("want a module that stands alone, got:\n%s", mod)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	w, err := newWorkshop(t.Context(), optionsFor(t, ""))
	must(t, err)
	defer func() { must(t, w.close()) }()
	markdown := ""
	for _, section := range txtar.Parse([]byte(read(t, "testdata/refusals.txtar"))).Files {
		if section.Name != "want" {
			markdown += fenced(section)
			continue
		}
		file, err := nbfile.Parse("book.md", []byte(markdown))
		must(t, err)
		steps, err := readSteps(file, exporting)
		if err == nil {
			_, err = w.translate(t.Context(), "book.md", steps)
		}
		for want := range strings.SplitSeq(strings.TrimSpace(string(section.Data)), "\n") {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%swant an error with %q, got: %v", markdown, want, err)
			}
		}
		markdown = ""
	}
}

func TestFilesAreReplacedOnlyWhenAsked(t *testing.T) {
	slow(t)
	o := optionsFor(t, "```go\nfmt.Println(1)\n```")
	must(t, writeAll(o.Dir, map[string][]byte{"main.go": []byte("mine"), "other.go": []byte("mine"), "notes.txt": []byte("mine")}))
	if err := Write(t.Context(), o); err == nil || !strings.Contains(err.Error(), "already has main.go, other.go; nothing was written") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(filepath.Join(o.Dir, "go.mod")); !errors.Is(err, fs.ErrNotExist) || read(t, o.Dir, "main.go") != "mine" {
		t.Errorf("a refused export wrote files (%v)", err)
	}
	o.Force = true
	must(t, Write(t.Context(), o))
	if read(t, o.Dir, "main.go") == "mine" || read(t, o.Dir, "other.go") != "mine" || read(t, o.Dir, "notes.txt") != "mine" {
		t.Error("want main.go replaced, and only that")
	}
	o.Dir = o.Path
	if err := Write(t.Context(), o); err == nil || !strings.Contains(err.Error(), "is a file") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramThatDoesNotBuildIsNotWritten(t *testing.T) {
	slow(t)
	// The last function was never run, so only the compiler finds that it wants the variable's new type.
	o := optionsFor(t, "```go\ntype P struct{ X int }\np := P{1}\n```\n```go\ntype P struct{ X, Y int }\nfunc y() int { return p.Y }\n```")
	if err := Write(t.Context(), o); err == nil || !strings.Contains(err.Error(), "cell[2]:2") {
		t.Errorf("want the place in the cell, got %v", err)
	}
	if _, err := os.Stat(o.Dir); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder was made (%v)", err)
	}
}

func TestNotebookInsideAModule(t *testing.T) {
	slow(t)
	o := optionsFor(t, "```go\nimport \"example.com/home/greet\"\ngreet.Hello\n```")
	const mod = "module example.com/home\n\ngo 1.26\n"
	home := filepath.Dir(o.Path)
	must(t, writeAll(home, map[string][]byte{"go.mod": []byte(mod), "greet/greet.go": []byte("package greet\n\nconst Hello = \"hello\"\n")}))
	printsTheSame(t, o)
	if got := read(t, o.Dir, "go.mod"); !strings.Contains(got, "replace example.com/home => ..") || read(t, home, "go.mod") != mod {
		t.Errorf("want a relative replacement, and the user's go.mod as it was; got:\n%s", got)
	}
}

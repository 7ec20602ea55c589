package export

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

const showSource = `package show

import "fmt"

func Result(values ...any) { fmt.Println(append([]any{"=>"}, values...)...) }
`

// runAll is a Main that runs every cell, or with an argument lists them.
func runAll(app *App) (map[string][]byte, error) {
	imports, loops := "", ""
	for i, n := range app.Notebooks {
		imports += fmt.Sprintf("import n%d %q\n", i, n.ImportPath)
		loops += fmt.Sprintf("for _, c := range n%d.Cells {\n", i) + `if len(os.Args) > 1 {
			fmt.Printf("%d %v %v %q %v\n", c.Number, c.Tags, c.IsProse, c.Source, c.Run != nil)
		} else if !c.IsProse { c.Run() } }` + "\n"
	}
	main := "package main\nimport \"fmt\"\nimport \"os\"\n" + imports + "func main() {\n" + loops + "}\n"
	return map[string][]byte{"main.go": []byte(main), "show/show.go": []byte(showSource)}, nil
}

func appOptions(t *testing.T, paths ...string) AppOptions {
	return AppOptions{Files: checkout, Paths: paths, Dir: filepath.Join(t.TempDir(), "app"), Log: io.Discard, Display: "./show.Result", Main: runAll}
}

func writeApp(t *testing.T, o AppOptions) *App {
	t.Helper()
	app, err := WriteApp(t.Context(), o)
	must(t, err)
	return app
}

func lines(data []byte) []string {
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// testLastWord runs a scenario: cells, and then the output, a part of each warning,
// and lines that the code has or lacks.
func testLastWord(t *testing.T, scenario string) {
	markdown, want := "", map[string][]byte{}
	for _, section := range txtar.Parse([]byte(read(t, scenario))).Files {
		if strings.HasPrefix(section.Name, "cell") {
			markdown += fenced(section)
		}
		want[section.Name] = section.Data
	}
	for _, withLines := range []bool{false, true} {
		o := appOptions(t, optionsFor(t, markdown).Path)
		o.WithLines = withLines
		app := writeApp(t, o)
		code := read(t, o.Dir, "notebooks/book/notebook.go")
		if got := goIn(t, o.Dir, "run", "."); got != string(want["output"]) {
			t.Errorf("the program prints:\n%s\nwant:\n%s", got, want["output"])
		}
		if !slices.EqualFunc(app.Warnings, lines(want["warnings"]), strings.Contains) {
			t.Errorf("the warnings are:\n%s\nwant:\n%s", strings.Join(app.Warnings, "\n"), want["warnings"])
		}
		if withLines {
			continue
		}
		t.Log(code)
		if formatted, err := format.Source([]byte(code)); err != nil || string(formatted) != code || strings.Contains(code, "line cell[") {
			t.Errorf("the code is not formatted, or has line directives (%v)", err)
		}
		for _, verb := range []string{"has", "lacks"} {
			for _, line := range lines(want[verb]) {
				if strings.Contains(code, line) != (verb == "has") {
					t.Errorf("want: the code %s %q", verb, line)
				}
			}
		}
	}
}

func TestLastWord(t *testing.T) {
	slow(t)
	scenarios, err := filepath.Glob("testdata/app/*.txt")
	if err != nil || len(scenarios) == 0 {
		t.Fatal("no scenarios: ", err)
	}
	for _, scenario := range scenarios {
		t.Run(filepath.Base(scenario), func(t *testing.T) {
			t.Parallel()
			testLastWord(t, scenario)
		})
	}
}

func TestBuildRefusals(t *testing.T) {
	slow(t)
	markdown := ""
	for _, section := range txtar.Parse([]byte(read(t, "testdata/app/refusals.txtar"))).Files {
		if section.Name != "want" {
			markdown += fenced(section)
			continue
		}
		o := appOptions(t, optionsFor(t, markdown).Path)
		_, err := WriteApp(t.Context(), o)
		for _, want := range lines(section.Data) {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%swant an error with %q, got: %v", markdown, want, err)
			}
		}
		if _, err := os.Stat(o.Dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%sthe folder was made (%v)", markdown, err)
		}
		markdown = ""
	}
}

func TestBundledNotebooksBuild(t *testing.T) {
	slow(t)
	paths, err := filepath.Glob("../../../notebooks/*.ipynb")
	if err != nil || len(paths) < 9 {
		t.Fatal("too few notebooks: ", paths, err)
	}
	for _, target := range [][2]string{{"linux", runtime.GOARCH}, {"js", "wasm"}} {
		t.Run(target[0], func(t *testing.T) {
			o := appOptions(t, paths...)
			o.GOOS, o.GOARCH, o.WithLines = target[0], target[1], target[0] == "js"
			app := writeApp(t, o)
			// The tour changes a type to show how values move.
			warnings := slices.DeleteFunc(app.Warnings, func(w string) bool { return strings.Contains(w, "id planets) used an earlier definition of Planet") })
			if len(app.Notebooks) != len(paths) || len(warnings) > 0 {
				t.Errorf("got %d packages of %d, and the warnings:\n%s", len(app.Notebooks), len(paths), strings.Join(warnings, "\n"))
			}
			cmd := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-o", os.DevNull, ".")
			cmd.Dir, cmd.Env = o.Dir, append(os.Environ(), "GOOS="+o.GOOS, "GOARCH="+o.GOARCH, "CGO_ENABLED=0", "GOPROXY=off")
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}

func TestSeveralNotebooksAndTheirCells(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	must(t, writeAll(dir, map[string][]byte{
		"2048.md":   []byte("Prose\n```go skip-build\nx := 0\n```\n```go game\nx := 1\nx\n```\n"),
		"a/main.md": []byte("```go\nx := \"two\"\nx\n```\n"),
		"b/Main.md": []byte("```go\nconst x = 3\n```\n"),
	}))
	o := appOptions(t, filepath.Join(dir, "2048.md"), filepath.Join(dir, "a/main.md"), filepath.Join(dir, "b/Main.md"))
	o.WithSource = true
	var packages []string
	for _, n := range writeApp(t, o).Notebooks {
		packages = append(packages, n.ImportPath)
	}
	if got, want := fmt.Sprint(packages), "[app/notebooks/notebook2048 app/notebooks/notebookmain app/notebooks/notebookmain2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got := goIn(t, o.Dir, "run", "."); got != "=> 1\n=> two\n" {
		t.Errorf("the program prints %q", got)
	}
	want := `0 [] true "Prose" false
2 [game] false "x := 1\nx" true
1 [] false "x := \"two\"\nx" true
1 [] false "const x = 3" true
`
	if got := goIn(t, o.Dir, "run", ".", "list"); got != want {
		t.Errorf("the cells are:\n%s\nwant:\n%s", got, want)
	}
	o.WithSource, o.Force = false, true
	writeApp(t, o)
	if list := read(t, o.Dir, "notebooks/notebook2048/cells.go"); strings.Contains(list, "Source:") {
		t.Errorf("want no source, got:\n%s", list)
	}
}

func TestPanicsNameCellsAndNothingNamesThisMachine(t *testing.T) {
	slow(t)
	root := t.TempDir()
	must(t, writeAll(root, map[string][]byte{
		"home/go.mod":                  fmt.Appendf(nil, "module example.com/home\n\ngo 1.26\n\nrequire example.com/lib v1.0.0\n\nreplace example.com/lib => %q\n", filepath.Join(root, "lib")),
		"home/internal/greet/greet.go": []byte("package greet\n\nimport _ \"embed\"\nimport \"example.com/lib\"\n\n//go:embed word.txt\nvar word string\n\nfunc Hello() string { return word + lib.Mark }\n"),
		"home/internal/greet/word.txt": []byte("hello"),
		"home/internal/greet/.env":     []byte("private"),
		"lib/go.mod":                   []byte("module example.com/lib\n\ngo 1.26\n"),
		"lib/lib.go":                   []byte("package lib\n\nconst Mark = \"!\"\n"),
		"home/book.md": []byte("```go\nimport \"example.com/home/internal/greet\"\ngreet.Hello()\n```\n```go\n%test\n```\n" +
			"```go\n// at fails.\nfunc at(i int) int { a := []int{}; fmt.Print()\n\n\n\treturn a[i] }\n```\n```go\nvar a = 1\n\nvar (\n\tb = a\n\tc = at(b)\n)\n```\n```go\nc\n```\n"),
	}))
	o := appOptions(t, filepath.Join(root, "home/book.md"))
	o.WithLines = true
	writeApp(t, o)
	goIn(t, o.Dir, "build", "-buildvcs=false", "-o", "program.exe", ".")
	out, err := exec.Command(filepath.Join(o.Dir, "program.exe")).CombinedOutput()
	for _, want := range []string{"=> hello!\n", "\tcell[3]:5", "\tcell[4]:5"} {
		if err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want a panic with %q, got %v:\n%s", want, err, out)
		}
	}
	must(t, filepath.WalkDir(o.Dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && (entry.Name() == ".env" || bytes.Contains([]byte(read(t, name)), []byte(t.Name()[:20]))) {
			t.Errorf("%s was not named, or has a path of this machine", name)
		}
		return err
	}))
	if mod := read(t, o.Dir, "go.mod"); strings.Contains(mod, "..") {
		t.Errorf("want a module that stands alone, got:\n%s", mod)
	}
}

func TestAFolderNamedLikeTheModuleAround(t *testing.T) {
	slow(t)
	o := appOptions(t, optionsFor(t, "```go\nimport \"app/greet\"\ngreet.Hello\n```").Path)
	must(t, writeAll(filepath.Dir(o.Paths[0]), map[string][]byte{
		"go.mod": []byte("module app\n\ngo 1.26\n"), "greet/greet.go": []byte("package greet\n\nconst Hello = 1\n"),
	}))
	writeApp(t, o)
	if got := goIn(t, o.Dir, "run", "."); got != "=> 1\n" {
		t.Errorf("the program prints %q", got)
	}
}

func TestAVariableOfAnInternalTypeIsDeclaredByItsAlias(t *testing.T) {
	slow(t)
	o := appOptions(t, optionsFor(t, "```go\nimport \"example.com/home\"\nw := home.New()\n```\n```go\nw\n```").Path)
	must(t, writeAll(filepath.Dir(o.Paths[0]), map[string][]byte{
		"go.mod":                []byte("module example.com/home\n\ngo 1.26\n"),
		"home.go":               []byte("package home\n\nimport \"example.com/home/internal/word\"\n\ntype Word = word.T\n\nfunc New() []word.T { return []word.T{1} }\n"),
		"internal/word/word.go": []byte("package word\n\ntype T int\n"),
	}))
	writeApp(t, o)
	if got, code := goIn(t, o.Dir, "run", "."), read(t, o.Dir, "notebooks/book/notebook.go"); got != "=> [1]\n" || !strings.Contains(code, "var w []home.Word") {
		t.Errorf("the program prints %q:\n%s", got, code)
	}
}

func TestVendoredModulesAreCopied(t *testing.T) {
	slow(t)
	o := optionsFor(t, "```go\nimport \"example.com/lib\"\nlib.N\n```")
	must(t, writeAll(filepath.Dir(o.Path), map[string][]byte{
		"go.mod":                        []byte("module example.com/home\n\ngo 1.26\n\nrequire example.com/lib v1.0.0\n"),
		"vendor/modules.txt":            []byte("# example.com/lib v1.0.0\n## explicit; go 1.26\nexample.com/lib\n"),
		"vendor/example.com/lib/lib.go": []byte("package lib\n\nconst N = 7\n"),
	}))
	must(t, Write(t.Context(), o))
	app := appOptions(t, o.Path)
	writeApp(t, app)
	if got := goIn(t, o.Dir, "run", ".") + goIn(t, app.Dir, "run", "."); got != "7\n=> 7\n" {
		t.Errorf("the programs print %q", got)
	}
}

func TestNamedFiles(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	must(t, writeAll(dir, map[string][]byte{
		"outside.txt": {1}, "game/art/hero.png": {1}, "game/level.txt": {1}, "game/draft.txt": {1}, "game/comment.txt": {1},
		"game/book.md": []byte("```go\nconst hero = \"./art/hero.png\" // \"comment.txt\"\nfmt.Sprint(`level.txt`, \"level.txt\", \"art\", \"missing\", \"../outside.txt\")\n```\n" +
			"```go skip-build\n\"draft.txt\"\n```\n"),
	}))
	app := writeApp(t, appOptions(t, filepath.Join(dir, "game/book.md")))
	if got := app.Notebooks[0].Files; !slices.Equal(got, []string{"art/hero.png", "level.txt"}) {
		t.Errorf("got %q", got)
	}
	if len(app.Warnings) != 1 || !strings.Contains(app.Warnings[0], "outside.txt, which is left out") {
		t.Errorf("got the warnings %q", app.Warnings)
	}
}

func TestAnImportThatThePlatformLacksNamesItsCell(t *testing.T) {
	slow(t)
	o := appOptions(t, optionsFor(t, "```go\n1\n```\n```go\n\nimport \"example.com/home/native\"\n```").Path)
	must(t, writeAll(filepath.Dir(o.Paths[0]), map[string][]byte{
		"go.mod": []byte("module example.com/home\n\ngo 1.26\n"), "native/native.go": []byte("//go:build !js\n\npackage native\n"),
	}))
	o.GOOS, o.GOARCH = "js", "wasm"
	_, err := WriteApp(t.Context(), o)
	for _, want := range []string{"cannot build cell[2]", `cannot import "example.com/home/native"`, "build constraints"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got: %v", want, err)
		}
	}
}

func TestGoAloneIsEnough(t *testing.T) {
	if testing.Short() {
		t.Skip("builds programs")
	}
	root := strings.TrimSpace(goIn(t, ".", "env", "GOROOT"))
	t.Setenv("PATH", filepath.Join(root, "bin"))
	if _, err := exec.LookPath("gcc"); err == nil {
		t.Skip("Go's folder has a C compiler")
	}
	o := optionsFor(t, "```go\nscene.New(2, 1).Size()\n```")
	must(t, Write(t.Context(), o))
	if got := goIn(t, o.Dir, "run", "."); got != "2, 1\n" {
		t.Errorf("the exported program prints %q", got)
	}
	app := appOptions(t, o.Path)
	writeApp(t, app)
	if got := goIn(t, app.Dir, "run", "."); got != "=> 2 1\n" {
		t.Errorf("the built program prints %q", got)
	}
}

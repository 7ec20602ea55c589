package nbfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

const clean = `{
 "cells": [
  {"cell_type": "markdown", "id": "a", "metadata": {}, "source": ["# Title"]},
  {"cell_type": "code", "id": "b", "metadata": {}, "execution_count": null, "outputs": [], "source": ["x := 1\n", "x"]}
 ],
 "metadata": {"kernelspec": {"display_name": "Go", "language": "go", "name": "gamebook"}},
 "nbformat": 4,
 "nbformat_minor": 5
}
`

const cleanMarkdown = "# Title\n\n```go\nx := 1\nx\n```\n"

func edit(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse(t *testing.T, name, text string) *Notebook {
	t.Helper()
	n, err := Parse(name, []byte(text))
	must(t, err)
	return n
}

func summary(cells []*Cell) string {
	var parts []string
	for _, c := range cells {
		parts = append(parts, fmt.Sprintf("%s %q", c.Kind, c.Source))
	}
	return strings.Join(parts, ", ")
}

func inUTF16(text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		out = append(out, byte(unit), byte(unit>>8))
	}
	return string(out)
}

// untidy files all mean the same as clean.
func untidy() map[string]string {
	withoutIDs := edit(clean, `"id": "a", `, "", `"id": "b", `, "")
	files := map[string]string{
		"clean.ipynb":     clean,
		"no ending":       clean,
		"bom.ipynb":       "\uFEFF" + clean,
		"crlf.IPYNB":      edit(clean, "\n", "\r\n", `\n`, `\r\n`),
		"utf16.ipynb":     inUTF16(clean),
		"string.ipynb":    edit(clean, `["x := 1\n", "x"]`, `"\ufeffx := 1\nx"`),
		"no ids.ipynb":    withoutIDs,
		"same ids.ipynb":  edit(clean, `"id": "b"`, `"id": "a"`),
		"bad ids.ipynb":   edit(clean, `"id": "b"`, `"id": 7`, `"id": "a"`, `"id": "a b"`),
		"early ids.ipynb": edit(clean, `minor": 5`, `minor": 2`),
		"gonb.ipynb":      edit(clean, "gamebook", "gonb", `"go"`, `"Go"`),
		"bare.ipynb":      edit(clean, `"metadata": {}, `, "", `"execution_count": null, "outputs": [], `, "", `"language": "go", `, ""),
		"was code.ipynb":  edit(clean, `"id": "a",`, `"id": "a", "outputs": [], "execution_count": null,`),
		"clean.md":        cleanMarkdown,
		"windows.md":      "\uFEFF" + edit(cleanMarkdown, "\n", "\r\n"),
		"tildes.md":       edit(cleanMarkdown, "```", "~~~~"),
		"header.md":       "\n--- \njupyter: \n  jupytext: {formats: md}\n--- \n" + cleanMarkdown,
		"no newline.md":   strings.TrimSpace(cleanMarkdown),
		"indented.md":     "# Title\n\n  ```go\n  x := 1\n  x\n  ```\n",
		"quoted.md":       "# Title\n\n> ```go\n> x := 1\n> x\n> ```\n",
	}
	for i, info := range []string{"golang", "Go", " go ", "{go}", "{.go}", "{code-cell} go", `go title="a b.go"`, "go {1,2}", "{code-cell}", "go title=it's", `go title="open`, "{go, echo=FALSE}", `go active="ipynb,md"`} {
		files[fmt.Sprint("fence", i, ".md")] = edit(cleanMarkdown, "```go", "```"+info)
	}
	for minor := range latestMinor {
		files[fmt.Sprint("4.", minor, ".ipynb")] = edit(withoutIDs, `minor": 5`, fmt.Sprint(`minor": `, minor))
	}
	return files
}

func TestUntidyFilesReadLikeCleanOnes(t *testing.T) {
	for name, text := range untidy() {
		if got, want := summary(parse(t, name, text).Cells), `markdown "# Title", code "x := 1\nx"`; got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestOnlyGoBlocksRun(t *testing.T) {
	n := parse(t, "a.md", edit(`---
title: Test
---
'''sh
ls
'''
''''markdown
'''go
shown()
'''
<<<<<<< an example
''''
<!--
'''go
hidden()
'''
-->

1. A step:

   '''go
   first()
   '''

'''go skip-execution
skipped()
'''
'''go
'''
'''go raises-exception
s := §
<<<<<<< mine
§
'''
The end.`, "'", "`", "§", "`"))
	run := n.Runnable()
	if got, want := summary(run), "code \"first()\", code \"s := `\\n<<<<<<< mine\\n`\""; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if n.Place(run[0]) != "a.md:21" || run[0].MayFail() || !run[1].MayFail() || n.Cells[0].Kind != Raw || n.Cells[len(n.Cells)-1].Source != "The end." {
		t.Errorf("the first is at %s, in: %s", n.Place(run[0]), summary(n.Cells))
	}
	n = parse(t, "a.ipynb", clean)
	if n.Place(n.Cells[1]) != "a.ipynb:4, id b" {
		t.Errorf("the cell is at %s", n.Place(n.Cells[1]))
	}
}

func TestBadFilesNameCauseAndPlace(t *testing.T) {
	for want, text := range map[string]string{
		"a.ipynb: the file is empty":                                "\uFEFF\n",
		"a.ipynb: its metadata says that this is a Python":          edit(clean, `"go"`, `"python"`),
		"a.ipynb: its metadata says that this is a Julia":           edit(clean, `"language": "go", `, "", "gamebook", "julia-1.9"),
		"a.ipynb:4: the file is cut off":                            clean[:strings.Index(clean, "x :=")],
		"a.ipynb:3: the file is cut off":                            clean[:strings.Index(clean, "Title")] + "\n",
		"a.ipynb:7: a merge conflict":                               edit(clean, ` "nbformat":`, "<<<<<<< HEAD\n \"nbformat\":"),
		"a.ipynb:4: line 2 of cell 2 of the file: a merge":          edit(clean, `"x"]`, `"<<<<<<< local\n"]`),
		"a.ipynb:8: the JSON is broken at column 2":                 edit(clean, "4,", "4"),
		"a.ipynb:3: this line is not UTF-8":                         edit(clean, "Title", "Caf\xe9"),
		"a.ipynb: the notebook has format 3":                        edit(clean, "4,", "3,"),
		"a.ipynb: this JSON is not a notebook: it has no":           `{"name": "package"}`,
		"a.ipynb: this JSON is not a notebook: it is not":           `[1]`,
		"a.ipynb: this is a web page":                               "\n<!DOCTYPE html>",
		"a.ipynb: this is a Git LFS pointer":                        "version https://git-lfs.github.com/spec/v1\n",
		`a.ipynb: the notebook has no list of "cells"`:              edit(clean, `"cells"`, `"sells"`),
		`a.ipynb:7: the notebook has "cells" twice`:                 edit(clean, "4,", `4, "cells": [],`),
		`a.ipynb:4: cell 2 of the file needs a "source"`:            edit(clean, `"x"]`, `1]`),
		`a.ipynb:4: cell 2 of the file has the "cell_type"`:         edit(clean, `"code"`, `"Code"`),
		"a.md:3: this code block is never closed":                   strings.TrimSuffix(cleanMarkdown, "```\n"),
		"a.md:1: this code block is never closed: it needs":         "```go\n" + cleanMarkdown,
		"a.md:3: this code block is python":                         edit(cleanMarkdown, "```go", "```python"),
		"a.md:3: this block is not understood: its tags":            edit(cleanMarkdown, "```go", "```go tags=[\"skip-execution\""),
		"a.md:3: this block is not understood: its option active":   edit(cleanMarkdown, "```go", "```go active=\"md"),
		"a.md:3: this block is not understood: its options are not": edit(cleanMarkdown, "```go", "```go {\"tags\": ["),
		"a.md:3: this block is not understood: its options cannot":  edit(cleanMarkdown, "```go", "```{code-cell}\n:tags: [a"),
		"a.md:3: this block is not understood: its options need":    edit(cleanMarkdown, "```go", "```{code-cell}\n:tags:[a]"),
		"a.md:3: this block is not understood: its options start":   edit(cleanMarkdown, "```go", "```{code-cell}\n---\ntags: [a]"),
		"a.md:3: this block is not understood: the option :load:":   edit(cleanMarkdown, "```go", "```{code-cell}\n:load: a.go"),
		"a.md:1: this region is never closed":                       "<!-- #raw -->\n<!-- #endregion -->\n" + cleanMarkdown,
		"a.md:3: there is no Go to run: by the rules":               edit(cleanMarkdown, "```go", "```go .noeval"),
		"a.md: its metadata says that this is a Python":             "---\nkernelspec:\n  name: python3\n---\n" + edit(cleanMarkdown, "```go", "```{code-cell}"),
		"a.md: there is no Go to run":                               "# Title",
		"a.md:1: a merge conflict":                                  "<<<<<<< HEAD\n" + cleanMarkdown,
		"a.md:5: a merge conflict":                                  edit(cleanMarkdown, "\nx\n", "\n<<<<<<< HEAD\n"),
		"a.md:1: lists and quotes are nested":                       strings.Repeat("> - ", 1000) + "x\n" + cleanMarkdown,
		"a.md: the file is larger than 4 MiB":                       strings.Repeat("x", MaxMarkdownBytes+1),
		"a.md:20001: the notebook has more than 10000 cells":        strings.Repeat("```go\n```\n", MaxCells+1),
	} {
		name, _, _ := strings.Cut(want, ":")
		if _, err := Parse(name, []byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestIDsSurviveEdits(t *testing.T) {
	read := func(cells string) *Notebook {
		return parse(t, "a.md", "```go\n"+edit(cells, "|", "\n```\n```go\n")+"\n```")
	}
	for _, c := range []struct {
		before, after string
		was           []int // for each cell, where it was; -1 for a new one
	}{
		{"a|b|c", "a|changed|c", []int{0, 1, 2}},
		{"a|b|c", "new|a|b|c", []int{-1, 0, 1, 2}},
		{"a|b|c", "c|a", []int{2, 0}},
		{"a|a|a", "a|b|a", []int{0, 1, 2}},
		{"a|x := 1|c", "a|new|x := 2|c", []int{0, -1, 1, 2}},
		{"f ( 1 )|g = 1", "g = 2", []int{1}},
		{"a", "a|a", []int{0, -1}},
	} {
		before, after := read(c.before), read(c.after)
		after.KeepIDs(before)
		var was []int
		for _, now := range after.Cells {
			was = append(was, slices.IndexFunc(before.Cells, func(old *Cell) bool { return old.ID == now.ID }))
		}
		if !slices.Equal(was, c.was) {
			t.Errorf("from %s to %s: got %v, want %v", c.before, c.after, was, c.was)
		}
	}
}

func TestAPastedCellKeepsItsID(t *testing.T) {
	earlier := parse(t, "a.ipynb", clean)
	for _, text := range []string{edit(clean, `"id": "b"`, `"id": "c"`), edit(clean, `"id": "b"`, `"id": "c"`, "x := 1", "x := 2")} {
		n := parse(t, "a.ipynb", text)
		n.KeepIDs(earlier)
		if c := n.Cells[1]; c.ID != "b" || n.Place(c) != "a.ipynb:4, id c" {
			t.Errorf("%q has the id %s, at %s", c.Source, c.ID, n.Place(c))
		}
		earlier = n
	}
}

func TestCodeThatHasBecomeProseIsFound(t *testing.T) {
	const code = "keys := widgets.NewKeyboard()\ngame := actor.Start(&Game{}, keys)\nwidgets.Show(keys, game)\n"
	const good = "```go\nx := 1\n```\n\nPlay with `widgets.Show(keys, game)`:\n\n```go\n" + code + "```\n"
	earlier := parse(t, "a.md", good)
	for text, want := range map[string]int{
		edit(good, "go\nkeys", "og\nkeys"):                    8,
		edit(good, "go\nkeys", "\nkeys", "Game{}", "Game{1}"): 8,
		edit(good, "```go\nkeys", "keys"):                     7,
		edit(good, "Play with", "```sh\nPlay with"):           9,
		edit(good, "```go\n"+code+"```\n", ""):                0,
		edit(good, "go\nkeys", "go skip-execution\nkeys"):     0,
	} {
		if got := parse(t, "a.md", text).FindInProse(earlier.Cells[2], earlier); got != want {
			t.Errorf("got line %d, want %d, in:\n%s", got, want, text)
		}
	}
	if got := parse(t, "a.ipynb", edit(clean, `"code"`, `"markdown"`)).FindInProse(parse(t, "a.ipynb", clean).Cells[1], earlier); got != 4 {
		t.Errorf("got line %d, want 4", got)
	}
}

func TestSavingKeepsWhatItDoesNotKnow(t *testing.T) {
	tutorial, err := os.ReadFile("../../../notebooks/pong.ipynb")
	must(t, err)
	if got := parse(t, "pong.ipynb", string(tutorial)).Encode(); string(got) != string(tutorial) {
		t.Error("a notebook that Jupyter wrote is saved with changes")
	}
	kept := []string{`"big":12345678901234567890.10`, `"half":"\ud83d <é>"`, `"attachments":{"a.png":{"image/png":"AAAA"}}`, `"cell_type":"novel"`}
	n := parse(t, "a.ipynb", edit(clean, `minor": 5`, `minor": 9`, `{"kernelspec"`, "{"+kept[0]+`,"kernelspec"`,
		`"id": "a", "metadata": {}`, `"id": "a", "metadata": {`+kept[1]+"},"+kept[2], `"x"]}`, `"x"]}, {`+kept[3]+"}"))
	n.Cells[1].SetOutputs(1, []Output{Stream{Text: "out"}})
	for _, want := range append(kept, `"id":"b"`, `"nbformat_minor":9`) {
		if got := string(encode(json.RawMessage(n.Encode()))); !strings.Contains(got, want) {
			t.Errorf("want %s in %s", want, got)
		}
	}
}

func TestSavedFilesAreValid(t *testing.T) {
	// As a warning, nbformat would mend ids that are missing or repeated.
	args := []string{"-W", "error", "-c", `import json, sys, nbformat
for path in sys.argv[1:]:
    print(path)
    nbformat.validate(json.load(open(path, encoding="utf-8")))`}
	dir := t.TempDir()
	for name, text := range untidy() {
		n := parse(t, name, text)
		n.Cells[1].SetOutputs(1, []Output{
			Stream{Text: "a\n\xff"}, Stream{IsStderr: true},
			Display{Bundle: map[string]string{"text/plain": "1", "application/json": `{"a": 1}`}, Result: true},
			Display{Bundle: map[string]string{"image/png": "AAAA", "image/svg+xml": "<svg/>"}},
			Failure{Name: "panic", Message: "no"},
		})
		args = append(args, filepath.Join(dir, name+".ipynb"))
		must(t, n.Save(args[len(args)-1]))
	}
	if out, err := exec.Command("python3", args...).CombinedOutput(); err != nil {
		t.Errorf("%v (for nbformat, run this under .ci/test --with)\n%s", err, out)
	}
}

func TestSaveLeavesLinksAndPermissions(t *testing.T) {
	t.Chdir(t.TempDir())
	n := parse(t, "a.ipynb", clean)
	must(t, errors.Join(os.WriteFile("real.ipynb", nil, 0o600), os.Symlink("real.ipynb", "link.ipynb"),
		os.WriteFile("locked.ipynb", nil, 0o400), os.Mkdir("dir.ipynb", 0o700)))
	must(t, errors.Join(CheckSave("link.ipynb"), n.Save("link.ipynb")))
	if info, err := os.Stat("real.ipynb"); err != nil || info.Size() == 0 || info.Mode() != 0o600 {
		t.Errorf("the file behind the link is %v (%v)", info, err)
	}
	for path, want := range map[string]string{"a.md": "must end in .ipynb", "locked.ipynb": "read-only", "dir.ipynb": "not a plain file", "no/a.ipynb": "no such file"} {
		if err := CheckSave(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got %v", path, want, err)
		}
	}
	if entries, _ := os.ReadDir("."); len(entries) != 4 {
		t.Errorf("files were left behind: %v", entries)
	}
}

// FuzzParse wants an *Error, or else cells with distinct ids that survive saving.
func FuzzParse(f *testing.F) {
	for name, text := range untidy() {
		f.Add([]byte(text), strings.HasSuffix(name, ".md"))
	}
	f.Fuzz(func(t *testing.T, data []byte, isMarkdown bool) {
		name := "a.ipynb"
		if isMarkdown {
			name = "a.md"
		}
		n, err := Parse(name, data)
		if err != nil {
			if fault, ok := errors.AsType[*Error](err); !ok || fault.Line < 0 || fault.Line > len(data) {
				t.Fatalf("got %#v", err)
			}
			return
		}
		again := parse(t, "saved.ipynb", string(n.Encode()))
		if got, want := summary(again.Cells), summary(n.Cells); got != want {
			t.Fatalf("saved %s, and read %s", want, got)
		}
		again.KeepIDs(n)
		ids := map[string]bool{}
		for i, c := range n.Cells {
			if ids[c.ID] || !plainWord.MatchString(c.ID) || again.Cells[i].ID != c.ID {
				t.Fatalf("cell %d has the id %q, and then %q", i, c.ID, again.Cells[i].ID)
			}
			ids[c.ID] = true
		}
	})
}

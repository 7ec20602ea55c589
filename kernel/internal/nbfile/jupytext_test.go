package nbfile

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// convert has the real jupytext write the files in another format, beside them.
func convert(t *testing.T, format string, paths ...string) {
	t.Helper()
	if out, err := exec.Command("jupytext", append([]string{"--to", format}, paths...)...).CombinedOutput(); err != nil {
		t.Fatalf("jupytext: %v\n%s", err, out)
	}
}

func readFile(t *testing.T, path string) *Notebook {
	t.Helper()
	n, err := Read(path)
	must(t, err)
	return n
}

// meaning lists the cells. jupytext cuts prose at places of its own, so only its words count.
func meaning(t *testing.T, n *Notebook) string {
	var text strings.Builder
	for _, c := range n.Cells {
		var metadata map[string]any
		if value := c.fields["metadata"]; value != nil {
			must(t, json.Unmarshal(value, &metadata))
		}
		if c.Kind == Markdown {
			for word := range strings.FieldsSeq(c.Source + " " + strings.Join(c.Tags, " ")) {
				text.WriteString(word + " ")
			}
		} else {
			fmt.Fprintf(&text, "\n%s %q runs=%v tags=%q slideshow=%v\n", c.Kind, c.Source, c.Runs(), c.Tags, metadata["slideshow"])
		}
	}
	return text.String()
}

func TestRoundTripsThroughJupytext(t *testing.T) {
	t.Parallel()
	original, err := os.ReadFile("testdata/options.ipynb")
	must(t, err)
	want := meaning(t, parse(t, "a.ipynb", string(original)))
	for _, format := range []string{"md", "md:myst"} {
		dir := t.TempDir()
		check := func(name string) *Notebook {
			n := readFile(t, filepath.Join(dir, name))
			if got := meaning(t, n); got != want || !strings.Contains(string(n.fields["metadata"]), `"gonb"`) {
				t.Errorf("as %s, %s has %s and:\n%s\nwant:\n%s", format, name, n.fields["metadata"], got, want)
			}
			return n
		}
		must(t, os.WriteFile(filepath.Join(dir, "theirs.ipynb"), original, 0o600))
		convert(t, format, filepath.Join(dir, "theirs.ipynb"))
		must(t, check("theirs.md").Save(filepath.Join(dir, "ours.ipynb")))
		convert(t, format, filepath.Join(dir, "ours.ipynb"))
		check("ours.md")
	}
}

func TestTypedOptionsMeanWhatTheyDoToJupytext(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata")))
	paths := []string{filepath.Join(dir, "jupytext.md"), filepath.Join(dir, "myst.md")}
	convert(t, "ipynb", paths...)
	for _, path := range paths {
		ours, theirs := readFile(t, path), readFile(t, strings.TrimSuffix(path, "md")+"ipynb")
		if got, want := meaning(t, ours), meaning(t, theirs); got != want {
			t.Errorf("%s has:\n%s\nand for jupytext:\n%s", path, got, want)
		}
		text, err := os.ReadFile(path)
		must(t, err)
		lines, running := strings.Split(string(text), "\n"), ours.Runnable()
		if len(running) != strings.Count(string(text), "runs(") || slices.ContainsFunc(running, func(c *Cell) bool { return lines[c.Line] != c.Source }) {
			t.Errorf("%s runs the wrong cells, or misplaces one: %s", path, summary(running))
		}
	}
}

func TestOtherWaysToSkipABlock(t *testing.T) {
	for _, info := range []string{
		"{go eval=FALSE}", "{.go .noeval}", `go tags="a, skip-execution"`, "go tags=[skip-execution]", `go title="a b" skip-execution`,
		"{code-cell} go skip-execution", "{code-cell} go\n:tags: skip-execution",
	} {
		n := parse(t, "a.md", "```"+info+"\nno()\n```\n```{go}\nruns()\n```\n```{code-cell} go\nruns()\n```")
		if got := summary(n.Runnable()); got != `code "runs()", code "runs()"` {
			t.Errorf("after %s: %s", info, got)
		}
	}
}

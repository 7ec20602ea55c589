package markup

import (
	"bytes"
	"fmt"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func notebookOf(t *testing.T, dir, prose string) *nbfile.Notebook {
	t.Helper()
	nb, err := nbfile.Parse(filepath.Join(dir, "book.ipynb"), fmt.Appendf(nil, `{"nbformat": 4, "cells": [
		{"cell_type": "markdown", "source": %q, "attachments": {"my cat.png": {"image/png": ["Y2", "F0"]}}}]}`, prose))
	must(t, err)
	return nb
}

func TestProse(t *testing.T) {
	outside := t.TempDir()
	dir := filepath.Join(outside, "book")
	must(t, os.MkdirAll(filepath.Join(dir, "folder.png"), 0o700))
	for _, name := range []string{"secret.png", "book/a dog.png", "book/notes.txt"} {
		must(t, os.WriteFile(filepath.Join(outside, name), []byte("dog"), 0o600))
	}
	must(t, os.Symlink("../secret.png", filepath.Join(dir, "link.png")))
	link := func(path string) string {
		return map[string]string{filepath.Join(dir, "games", "snake.ipynb"): "snake.html"}[path]
	}
	for source, want := range map[string]string{
		`![](a%20dog.png)`:                           `<img src="data:image/png;base64,ZG9n" alt="">`,
		`<IMG alt="src=x >" SRC='a dog.png'>`:        `<IMG alt="src=x >" src="data:image/png;base64,ZG9n">`,
		`![](attachment:my%20cat.png)`:               `<img src="data:image/png;base64,Y2F0" alt="">`,
		`![](attachment:other.png)`:                  `<img  alt="">`,
		`![](../secret.png)`:                         `<img  alt="">`,
		`![](link.png)`:                              `<img  alt="">`,
		`![](` + outside + `/secret.png)`:            `<img  alt="">`,
		`![](notes.txt)`:                             `<img  alt="">`,
		`![](folder.png)`:                            `<img  alt="">`,
		`[a](games/snake.ipynb#Play)`:                `<a href="snake.html#Play">a</a>`,
		`[a](other.ipynb) [b](notes.txt)`:            `<a >a</a> <a >b</a>`,
		`[a](#Play) [b](https://example.org/a.md)`:   `<a href="#Play">a</a> <a href="https://example.org/a.md">b</a>`,
		"`<img src=link.png>` `$x$`":                 `<code>&lt;img src=link.png&gt;</code> <code>$x$</code>`,
		`\$x$, $5 or $6`:                             `$x$, $5 or $6`,
		`$a_1*b_2<3.5$`:                              `<msub><mi>a</mi><mn>1</mn></msub><mo>∗</mo><msub><mi>b</mi><mn>2</mn></msub><mo>&lt;</mo><mn>3.5</mn>`,
		"$$\n\\frac\\pi{2}\n$$":                      `<math display="block"><mrow><mfrac><mi>π</mi><mrow><mn>2</mn></mrow></mfrac></mrow></math>`,
		`$\text{<b>}$`:                               `<mtext>&lt;b&gt;</mtext>`,
		`$\unknown{<b>}$`:                            `<code>$\unknown{&lt;b&gt;}$</code>`,
		`$x^{2$ $x}$ $\left(x$ $\begin{cases}x$ $^$`: `<code>$x^{2$</code> <code>$x}$</code> <code>$\left(x$</code> <code>$\begin{cases}x$</code> <code>$^$</code>`,
	} {
		nb := notebookOf(t, dir, source)
		if got := Prose(nb, nb.Cells[0], link); !strings.Contains(got, want) {
			t.Errorf("%s became\n%swant\n%s", source, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for source, want := range map[string]string{"Hi\n# *Cat* &amp; `<dog>`\n# Next": "Cat & <dog>", "```sh\n# remark\n```": "book.ipynb"} {
		if got := Title(notebookOf(t, "games", source)); got != want {
			t.Errorf("the title of %q is %q", source, got)
		}
	}
	for path, want := range map[string]string{"games/snake.ipynb": "snake.html", "a:b #1.md": "a-b-1.html", ".md": "notebook.html"} {
		if got := PageName(path); got != want {
			t.Errorf("the page of %q is %q", path, got)
		}
	}
}

func TestPreview(t *testing.T) {
	// Snake's board is 420 by 360, and the menu has only its title.
	for name, width := range map[string]int{"snake": 735, "pong": 1200, "index": 1200} {
		nb, err := nbfile.Read("../../../notebooks/" + name + ".ipynb")
		must(t, err)
		preview := Preview(nb)
		size, err := png.DecodeConfig(bytes.NewReader(preview))
		must(t, err)
		if isCard := bytes.Equal(preview, toPNG(titleCard(Title(nb)))); size.Width != width || isCard != (name == "index") {
			t.Errorf("the preview of %s is %d wide; a card: %v", name, size.Width, isCard)
		}
	}
}

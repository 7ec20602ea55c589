package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// firstRelease was run and saved through the kernel of the first release. Do not write it again.
const firstRelease = "testdata/first-release.ipynb"

func TestSavedNotebooksOpenAsTheirPictures(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	data, err := os.ReadFile(firstRelease)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "old.ipynb"), data, 0o600))
	run(t, dir, nil, gamebook(t), "run", "old.ipynb", "--output", "new.ipynb")
	lab := startLab(t, dir)
	cache, err := os.UserCacheDir()
	must(t, err)
	signatures := "JUPYTER_DATA_DIR=" + filepath.Join(cache, "gamebook-tests", "gamebook", "lab", "data")
	run(t, dir, []string{signatures}, "jupyter", "trust", "old.ipynb", "new.ipynb")

	for _, name := range []string{"old", "new"} {
		link := lab.URL()
		link.Path = "/lab/workspaces/" + name + "/tree/" + name + ".ipynb" // A shared workspace would first show the last one again.
		tab := lab.open(link.String(), readNotebook(t, firstRelease))
		for _, want := range []struct{ cell, selector, text string }{
			{"scene", "img", ""},
			{"layout", "strong", "bold"},
			{"layout", "", "<i>text</i>"},
			{"layout", "", "Pause"},
			{"keyboard", "", "eyboard"},
			{"others", "pre", "plain <b>"},
			{"others", "h1", "Title"},
			{"others", "td", "7"},
			{"others", `img[src^="data:image/png"]`, ""},
			{"markup", "", "marked up"},
		} {
			tab.scrollTo(want.cell)
			tab.await(fmt.Sprint(name, want), fmt.Sprintf("%s?.textContent.includes(%q)", tab.in(want.cell, ".gamebook-still "+want.selector), want.text))
		}
		tab.expect("no script from the file", `!window.ran && !document.querySelector("[onerror]")`)
		for _, cell := range []string{"scene", "layout"} {
			tab.scrollTo(cell)
			still := tab.in(cell, ".gamebook-still")
			tab.await(name+": the live size in "+cell, fmt.Sprintf(`%s.querySelector("img").width === Math.min(800, %[1]s.firstChild.clientWidth - 8)`, still))
			tab.expect("a hint", tab.in(cell, ".gamebook-still .gamebook-still-hint"))
			tab.expect("no caption in place of a scene", "!"+still+`.textContent.includes("[scene")`)
		}
		tab.screenshot("saved-" + name)
		if name == "new" {
			tab.expect("look-alikes that do nothing", `[...document.querySelectorAll(".jp-NotebookPanel:not(.lm-mod-hidden) .gamebook-still > :first-child")]
				.every((still) => !still.textContent.includes("[") && !still.querySelector("button, input, select"))`)
		}
		tab.click("layout", ".gamebook-still-hint > button")
		tab.await("the live layout", tab.in("layout", ".gamebook svg"))
		tab.expectNoErrors()
		tab.MustClose()
	}
}

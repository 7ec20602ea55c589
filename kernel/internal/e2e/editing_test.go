package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

var tour = filepath.Join(moduleRoot, "notebooks", "tour.ipynb")

func TestTourInJupyterLab(t *testing.T) {
	slow(t)
	notebook := readNotebook(t, tour)
	code := notebook.codeCells()
	lab := startLab(t)
	tab := lab.open(strings.Replace(lab.URL().String(), "pong.ipynb", "tour.ipynb", 1), notebook)
	tab.menu("Run", "Run All Cells")
	tab.awaitCount(code[len(code)-1], len(code))
	for id, want := range map[string]string{"change": "365.25", "editing": "MARS 2", "display": "Mars ● ○ ○", "packages": "1", "tests": "BenchmarkMoons", "magics": "Planet.View"} {
		tab.scrollTo(id)
		tab.awaitOutput(id, want)
		tab.screenshot("tour-" + id)
	}
	tab.await("a table", tab.in("change", ".jp-OutputArea table"))
	tab.await("the formatted cell", tab.in("editing", ".cm-content")+`.textContent.startsWith("for _, p := range planets {")`)

	tab.edit("editing", `fmt.Println("😀", planets[0].`)
	tab.Keyboard.MustType(input.Tab)
	tab.await("the completer", `[...document.querySelectorAll(".jp-Completer-item")].map((item) => item.dataset.value).join() === "Moons,Name,View,Year"`)
	tab.screenshot("tour-completion")
	tab.MustElement(`.jp-Completer-item[data-value="Year"]`).MustClick()
	tab.await("the completed name", tab.in("editing", ".cm-content")+`.textContent === 'fmt.Println("😀", planets[0].Year'`)
	tab.KeyActions().Press(input.ShiftLeft).Type(input.Tab).MustDo()
	tab.await("the help", `document.querySelector(".jp-Tooltip")?.textContent.includes("in Earth days")`)
	tab.screenshot("tour-help")
	tab.Keyboard.MustType(input.Escape)

	tab.rewrite("editing", "greet()")
	tab.awaitOutput("editing", "Your name?")
	tab.click("editing", ".jp-Stdin-input")
	tab.screenshot("tour-input")
	tab.MustInsertText("Ada")
	tab.Keyboard.MustType(input.Enter)
	tab.awaitOutput("editing", "Hello, Ada!")

	tab.rewrite("editing", "type Planet struct{ Name string }\nplanets[9]")
	tab.awaitOutput("editing", "index out of range")
	tab.screenshot("tour-error")

	tab.rewrite("editing", `for { fmt.Println("again and again") }`)
	tab.awaitOutput("editing", "which is the limit")
	tab.menu("Kernel", "Interrupt Kernel")
	tab.awaitOutput("editing", "Interrupted")
	tab.rewrite("planets", "len(planets) * 111")
	tab.awaitOutput("planets", "333")
}

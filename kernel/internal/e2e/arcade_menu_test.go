package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheMenuLeadsToAGameInJupyterLab(t *testing.T) {
	slow(t)
	lab := startLab(t)
	menu := lab.open(strings.Replace(lab.URL().String(), "pong.ipynb", "index.ipynb", 1), readNotebook(t, gameFile("index")))
	for _, name := range games {
		menu.await("the picture of "+name, menu.in("menu", fmt.Sprintf(`a[href*="%[1]s.ipynb"] img[src*="%[1]s.svg"]`, name))+"?.naturalWidth > 0")
	}
	menu.screenshot("menu")
	menu.expectNoWayToShare()
	menu.click("menu", `a[href*="stopwatch.ipynb"] img`)
	menu.await("the game's notebook", `document.title.startsWith("stopwatch")`)

	notebook := readNotebook(t, gameFile("stopwatch"))
	game := newTab(menu.Page, t, notebook)
	game.awaitKernel()
	game.scrollTo("play")
	game.await("the saved still, as a trusted notebook shows it", game.in("play", ".gamebook-still-hint"))
	game.screenshot("stopwatch-saved")
	game.menu("Run", "Run All Cells")
	game.awaitCount("play", len(notebook.codeCells()))
	game.awaitOutput("play", "0 / 0")
	game.press("play", "Start / Stop")
	game.await("the clock to run", "!"+game.in("play", ".gamebook svg")+`.textContent.includes("0:00.0")`)
	game.press("play", "Start / Stop")
	game.awaitOutput("play", " / 1")
	game.screenshot("stopwatch-in-lab")

	second := lab.open(strings.Replace(lab.URL().String(), "pong.ipynb", "stopwatch.ipynb", 1), notebook)
	second.scrollTo("play")
	second.await("a game of its own in a second tab", second.in("play", ".gamebook svg")+`?.textContent.includes("0 / 0")`)
}

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
)

const countingGame = `type Count struct{ N, Dots int }

func (c *Count) Handle(*actor.Context, any) { c.N++ }

func (c *Count) View() any {
	dots := make([]scene.Circle, c.Dots)
	for i := range dots {
		at := scene.Polar(float64(i+c.N)/9, float64(i)/40)
		dots[i] = scene.Circle{X: 100 + 2*at.X, Y: 50 + at.Y, R: 1, Fill: "teal"}
	}
	return scene.New(200, 100, scene.All(dots), scene.Text{X: 100, Y: 50, Text: fmt.Sprint(c.N)})
}`

// One comm brings the pictures of all games, so each must go on when others come and go.
func TestManyGamesShareTheCommsOfJupyterLab(t *testing.T) {
	slow(t)
	const games = 12
	dir := t.TempDir()
	start := func(dots int) string {
		return fmt.Sprintf("actor.Start(&Count{Dots: %d}, widgets.Interval(time.Second/60))", dots)
	}
	notebook := writeNotebook(t, filepath.Join(dir, "many.ipynb"), "game", countingGame, "heavy", start(2000),
		"light", fmt.Sprintf("for range %d { widgets.Show(%s) }", games-1, start(3)))
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/many.ipynb"
	page := lab.open(link.String(), notebook)
	page.menu("Run", "Run All Cells")
	counts := `[...document.querySelectorAll('.jp-Notebook [data-kind="svg"]')].map((e) => Number(e.textContent))`
	allGoOn := func(when string, n int) {
		t.Helper()
		page.await(fmt.Sprint(n, " games ", when), fmt.Sprintf("%s.length === %d", counts, n))
		page.MustEval("() => { window.before = " + counts + " }")
		page.await("all to go on "+when, counts+".every((n, i) => n > before[i] + 10)")
	}
	allGoOn("at first", games)
	page.scrollTo("heavy")
	page.await("a canvas", page.in("heavy", "canvas"))
	page.screenshot("heavy-in-lab")

	// ipywidgets gives the kernel four seconds to list its widgets, which a busy page can miss. Then it asks for each.
	page.MustEvalOnNewDocument(`{
		const later = setTimeout;
		window.setTimeout = (f, ms, ...rest) => (ms === 4000 && String(f).includes("Control comm") ? (window.hasMissed = true) && f() : later(f, ms, ...rest));
	}`)
	page.MustReload()
	allGoOn("after a slow reload", games)
	page.expect("the list to have been missed", "window.hasMissed")

	page.rewrite("heavy", `fmt.Println("no", "more")`)
	page.awaitOutput("heavy", "no more")
	allGoOn("without the oldest", games-1)
}

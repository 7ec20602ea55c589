package e2e

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

const keyboardButton = ".gamebook button[aria-pressed]"

// paddleY is JavaScript for where a paddle of the game in an element is.
func paddleY(within string, side int) string {
	return fmt.Sprintf(`Number(%s.querySelectorAll('.gamebook rect[height^="40"]')[%d]?.getAttribute("y"))`, within, side)
}

// score is JavaScript for the sum of both sides' points.
func score(within string) string {
	return fmt.Sprintf(`[...%s.querySelectorAll(".gamebook svg text")].slice(0, 2).reduce((sum, t) => sum + Number(t.textContent), 0)`, within)
}

func (b *tab) number(expression string) float64 { return b.MustEval("() => " + expression).Num() }

// traceBall records each new x of the ball that is drawn in an element.
func (b *tab) traceBall(within string) {
	b.MustEval(fmt.Sprintf(`() => {
		window.trace = [];
		window.tracer?.disconnect();
		const svg = %s.querySelector(".gamebook svg");
		window.tracer = new MutationObserver(() => {
			const x = Number(svg.querySelector("circle").getAttribute("cx"));
			if (x !== trace.at(-1)) trace.push(x);
		});
		tracer.observe(svg, {subtree: true, attributes: true, childList: true});
	}`, within))
}

// awaitStride waits until the ball has moved this far in each of three frames in a row.
func (b *tab) awaitStride(stride float64) {
	b.t.Helper()
	b.await(fmt.Sprint("the ball to move by ", stride), fmt.Sprintf(
		`trace.some((_, i) => i > 2 && [0, 1, 2].every((back) => Math.abs(Math.abs(trace[i - back] - trace[i - back - 1]) - %v) < 0.011))`, stride))
}

func (b *tab) holdUntil(key input.Key, what, condition string) {
	b.t.Helper()
	must(b.t, b.Keyboard.Press(key))
	b.await(what, condition)
	must(b.t, b.Keyboard.Release(key))
}

func TestPongFromTwoTabs(t *testing.T) {
	slow(t)
	notebook := readNotebook(t, tutorial)
	code := notebook.codeCells()
	last, count := code[len(code)-1], len(code)
	lab := startLab(t)
	left := lab.open(lab.URL().String(), notebook)
	left.screenshot("start")
	left.menu("Run", "Run All Cells")
	left.awaitCount(last, count)
	for i, id := range code {
		left.scrollTo(id)
		left.screenshot(fmt.Sprintf("cell-%02d-%s", i+1, id))
	}

	if left.MustHas(".Toastify__toast") {
		t.Error("something pops up over the tutorial")
	}

	left.awaitOutput("play", "The left seat is open")
	left.click("play", keyboardButton)
	left.awaitOutput("play", "The right seat is open")
	left.screenshot("one-player")
	right := lab.open(left.MustInfo().URL, notebook)
	right.click("play", keyboardButton)
	right.awaitOutput("play", "Press any key")
	left.awaitOutput("play", "Press any key")

	// The keys steer, and do nothing else.
	place := `[document.querySelector(".jp-WindowedPanel-outer").scrollTop, [...document.querySelectorAll(".jp-Cell")].findIndex((c) => c.matches(".jp-mod-active"))].join()`
	before := left.MustEval("() => " + place).Str()
	left.holdUntil(input.ArrowUp, "the left paddle to rise", paddleY(left.cell("play"), 0)+" === 0")
	right.await("the left paddle, in the other tab", paddleY(right.cell("play"), 0)+" === 0")
	if y := right.number(paddleY(right.cell("play"), 1)); y != 80 {
		t.Errorf("the left tab's key moved the right paddle to %v", y)
	}
	right.holdUntil(input.ArrowDown, "the right paddle to sink", paddleY(right.cell("play"), 1)+" === 160")
	left.await("the right paddle, in the other tab", paddleY(left.cell("play"), 1)+" === 160")
	if y := left.number(paddleY(left.cell("play"), 0)); y != 0 {
		t.Errorf("the right tab's key moved the left paddle to %v", y)
	}
	left.await("a point", score(left.cell("play"))+" > 0")
	left.awaitOutput("play", "Press any key")
	right.scrollTo("play")
	right.screenshot("two-players")
	left.traceBall(left.cell("play"))
	left.Keyboard.MustType(input.Space)
	left.awaitStride(3)
	left.awaitOutput("play", "Press any key")
	if after := left.MustEval("() => " + place).Str(); after != before {
		t.Errorf("the keys took the notebook from scroll and cell %s to %s", before, after)
	}

	// A slow ball is still in the air when the next change has been compiled.
	setSpeed := func(speed string) {
		left.rewrite("physics", strings.Replace(notebook.source("physics"), "speed = 1.0", "speed = "+speed, 1))
		count++
		left.awaitCount("physics", count)
	}
	setSpeed("0.01")
	points := left.number(score(left.cell("play")))
	right.traceBall(right.cell("play"))
	right.Keyboard.MustType(input.Space)
	right.awaitStride(0.03)
	setSpeed("0.1")
	right.awaitStride(0.3)
	if now := right.number(score(right.cell("play"))); now != points || points < 2 || math.IsNaN(points) {
		t.Errorf("the score went from %v to %v when the physics changed", points, now)
	}
	right.screenshot("new-speed")

	right.MustReload()
	left.awaitOutput("play", "The right seat is open")
	right.awaitKernel()
	right.click("play", keyboardButton)
	right.awaitOutput("play", "Press any key")
	right.holdUntil(input.ArrowUp, "the right paddle to rise after a reload", paddleY(right.cell("play"), 1)+" === 0")
	right.MustClose()
	left.awaitOutput("play", "The right seat is open")

	left.menu("Run", "Run All Cells")
	left.awaitCount(last, count+len(code))
	left.awaitOutput("play", "The left seat is open")
	left.menu("Settings", "Theme", "JupyterLab Dark")
	left.await("the dark theme", `document.body.dataset.jpThemeLight === "false" && !document.querySelector("#jupyterlab-splash")`)
	left.scrollTo("play")
	left.screenshot("dark")
	left.menu("Settings", "Theme", "JupyterLab Light")
	left.await("the light theme", `document.body.dataset.jpThemeLight === "true" && !document.querySelector("#jupyterlab-splash")`)

	// Under a new kernel, the saved notebook shows pictures and no errors.
	left.menu("File", "Save Notebook")
	var kernels []struct{ ID string }
	lab.Call(http.MethodGet, "/api/kernels", "", &kernels)
	lab.Await("the notebook to be saved", func() bool { return lab.savedCount() == count+len(code) })
	lab.Call(http.MethodPost, "/api/kernels/"+kernels[0].ID+"/restart", "", nil)
	left.MustReload()
	left.awaitKernel()
	left.scrollTo("play")
	left.await("a still picture", left.in("play", ".gamebook-still img")+"?.naturalWidth > 0")
	left.screenshot("saved")
	lab.checkReadmePicture()
}

// savedCount is the count of the tutorial's last code cell, on disk.
func (l *lab) savedCount() (count int) {
	var file struct {
		Content struct {
			Cells []struct {
				Count int `json:"execution_count"`
			}
		}
	}
	l.Call(http.MethodGet, "/api/contents/pong.ipynb", "", &file)
	for _, cell := range file.Content.Cells {
		count = max(count, cell.Count)
	}
	return count
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// A walk is a newcomer who does what the tutorial says, and nothing else.
type walk struct {
	*tab
	lab      *lab
	notebook notebookFile
	second   *tab
	shots    int
}

func TestTutorialWalk(t *testing.T) {
	slow(t)
	w := &walk{lab: startLab(t), notebook: readNotebook(t, tutorial)}
	w.tab = w.lab.open(w.lab.URL().String(), w.notebook)
	w.see("the title", w.in("intro", "h1"))
	w.shot("start")
	w.scenesAndFrames()
	w.keyboardAndPaddle()
	w.collisions()
	w.twoPlayers()
	w.livePhysics()
	w.windBack()
	w.thingsToTry()

	// After all that, the notebook still runs from top to bottom, and nothing is left stale.
	w.menu("Run", "Run All Cells")
	w.awaitOutput("play", "The right seat is open") // The friend has the left.
	w.await("Run All to end", `![...document.querySelectorAll(".jp-InputPrompt")].some((e) => e.textContent.includes("*"))`)
	w.expectNoErrors()
	w.await("no stale cell", `!document.querySelector(".gamebook-stale")`)
	w.shipIt()
}

func (w *walk) shipIt() {
	folder := filepath.Join(w.lab.home, "gamebook-notebooks")
	w.says("ship-text", "Delete any cell that you added", "**File > New > Terminal**")
	for _, id := range []string{"share", "save"} {
		w.wheelTo(w.in(id, ".jp-InputPrompt"))
		w.clickInSight("the added cell", w.in(id, ".jp-InputPrompt"))
		w.menu("Edit", "Delete Cell")
	}
	w.chord(input.ControlLeft, input.KeyS)
	w.lab.Await("the notebook to be saved", func() bool {
		saved, _ := os.ReadFile(filepath.Join(folder, "pong.ipynb")) // It may be under way.
		return strings.Count(string(saved), "tl.SaveSVG") == 1
	})
	w.menu("File", "New", "Terminal")
	w.await("a terminal", `document.activeElement.matches(".xterm-helper-textarea")`)
	for command, made := range map[string]string{"gamebook build pong.ipynb": "pong", "gamebook build --web pong.ipynb": "pong-web/pong.html"} {
		w.says("ship-text", command+"\n")
		w.MustInsertText(command)
		w.Keyboard.MustType(input.Enter)
		labtest.Await(w.t, made, func() bool {
			_, err := os.Stat(filepath.Join(folder, made))
			return err == nil
		})
	}
	w.shot("built")
	program, _ := startProgram(w.t, filepath.Join(folder, "pong"), w.t.TempDir())
	for _, link := range []string{program.URL().String(), serveSite(w.t, filepath.Join(folder, "pong-web")) + "a/"} {
		visit(w.t, w.lab.browser, link, false).await("the game, with the square ball", gamePicture+`?.querySelector('rect[width^="16"]')`)
	}
}

func (w *walk) shot(name string) {
	w.shots++
	w.screenshot(fmt.Sprintf("walk-%02d-%s", w.shots, name))
}

// says checks that the prose asks for what the walk is about to do.
func (w *walk) says(id string, phrases ...string) {
	w.t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(w.notebook.source(id), phrase) {
			w.t.Errorf("the cell %s does not say %q", id, phrase)
		}
	}
}

// through presses Shift+Enter from the selected cell until it has run this one, and looks at each picture on the way.
func (w *walk) through(last string) {
	w.t.Helper()
	from := int(w.number(`[...` + cellsInFront + `].findIndex((cell) => cell.matches(".jp-mod-active"))`))
	if from > w.cells[last] {
		w.t.Fatalf("cell %d is selected, which is past %s", from, last)
	}
	for i := from; i <= w.cells[last]; i++ {
		cell := w.notebook.Cells[i]
		if cell.Kind == "code" {
			w.runWith(input.ShiftLeft, cell.ID)
			w.expectNoErrors()
		} else {
			w.chord(input.ShiftLeft, input.Enter)
		}
		w.awaitSelected(w.notebook.Cells[i+1].ID)
	}
}

// runAndSee also waits for these parts of the cell's output to be in sight.
func (w *walk) runAndSee(id string, selectors ...string) {
	w.t.Helper()
	w.through(id)
	var elements []string
	for _, selector := range selectors {
		elements = append(elements, w.in(id, ".jp-OutputArea "+selector))
	}
	w.see("the output of "+id, elements...)
	w.shot(id)
}

// moveOn presses Shift+Enter while a game has the keys or has just had them.
func (w *walk) moveOn(from string) {
	w.t.Helper()
	before := w.MustEval("() => " + w.prompt(from)).Str()
	w.chord(input.ShiftLeft, input.Enter)
	w.awaitSelected(w.notebook.Cells[w.cells[from]+1].ID)
	if after := w.MustEval("() => " + w.prompt(from)).Str(); after != before {
		w.t.Fatalf("Shift+Enter ran %s again: %s became %s", from, before, after)
	}
}

func (w *walk) scenesAndFrames() {
	w.says("intro", "**Shift+Enter**")
	for _, id := range []string{"empty-scene", "court", "ball"} {
		w.runAndSee(id, "img")
	}
	w.runAndSee("twenty-frames", anySVG)
}

func (w *walk) keyboardAndPaddle() {
	w.says("keyboard-text", "click **Keyboard**", "**Escape**", "turns the keyboard off")
	w.runAndSee("keyboard", keyboardButton)
	w.choose(w.cell("keyboard"), "Keyboard")
	w.Keyboard.MustType(input.KeyA)
	w.awaitOutput("keyboard", "Key:a Code:KeyA")
	w.awaitOutput("keyboard", "Keys go to the game")
	w.Keyboard.MustType(input.Escape)
	w.awaitOutput("keyboard", "widgets.Blur")
	w.awaitOutput("keyboard", "keys go to the notebook")
	w.shot("escape")
	w.choose(w.cell("keyboard"), "Keyboard")
	w.choose(w.cell("keyboard"), "Keyboard")
	w.awaitOutput("keyboard", "Enabled:false")
	w.choose(w.cell("keyboard"), "Keyboard")
	w.moveOn("keyboard")

	w.runAndSee("paddle-render", "img")
	w.says("practice-text", "hold **↑** or **↓**")
	w.runAndSee("practice", keyboardButton, anySVG)
	w.choose(w.cell("practice"), "Keyboard")
	w.holdUntil(input.ArrowUp, "the paddle to rise", paddleY(w.cell("practice"), 0)+" === 0")
	w.Keyboard.MustType(input.Escape)
	w.moveOn("practice")
	w.expect("neither Shift nor Enter among the events", "!/Key:(Shift|Enter)/.test("+w.cell("keyboard")+".textContent)")
}

func (w *walk) collisions() {
	w.through("collision-tests")
	w.awaitOutput("collision-tests", "--- PASS: TestBounce")
	w.says("tests-text", "change the `>` in `levelWith` to `>=`", "change it back")
	w.change("collisions", "b.R > p.Y", "b.R >= p.Y")
	w.awaitOutput("collision-tests", "Stale. This cell used Ball.levelWith")
	w.chord(input.ShiftLeft, input.Enter)
	w.awaitSelected("collision-tests")
	w.runWith(input.ShiftLeft, "collision-tests")
	w.awaitOutput("collision-tests", "--- FAIL: TestBounce/just_above_the_left_paddle")
	w.shot("tests-fail")
	w.replaceIn("collisions", "b.R >= p.Y", "b.R > p.Y")
	w.runWith(input.ShiftLeft, "collisions")
	w.through("collision-tests")
	w.runAndSee("round", anySVG)
}

func (w *walk) twoPlayers() {
	link := labelled(w.cell("second-tab-text"), "open a second tab")
	w.runAndSee("play", keyboardButton, anySVG)
	w.choose(w.cell("play"), "Keyboard")
	w.awaitOutput("play", "The right seat is open")
	w.second = w.lab.opened(w.tab, w.notebook, func() { w.clickInSight("the link", link) })
	right := w.second
	right.see("the game, in the second tab", right.in("play", keyboardButton), right.in("play", anySVG))
	right.screenshot("walk-second-tab")
	right.choose(right.cell("play"), "Keyboard")
	right.awaitOutput("play", "Press any key")
	right.holdUntil(input.ArrowDown, "the right paddle to sink", paddleY(right.cell("play"), 1)+" === 160")
	right.await("a point", score(right.cell("play"))+" === 1")

	// A reload comes back to the game.
	right.MustReload()
	right.see("the game, after a reload", right.in("play", keyboardButton), right.in("play", anySVG))
	right.choose(right.cell("play"), "Keyboard")
	right.await("a new match", score(right.cell("play"))+" === 0")

	w.MustActivate()
	w.choose(w.cell("play"), "Keyboard")
	w.holdUntil(input.ArrowUp, "the left paddle to rise", paddleY(w.cell("play"), 0)+" === 0")
	w.await("a point", score(w.cell("play"))+" === 1")
	w.shot("two-players")
	w.Keyboard.MustType(input.Escape)
	w.choose(w.cell("play"), "Keyboard")
	w.moveOn("play")
}

func (w *walk) livePhysics() {
	w.runAndSee("rally", anySVG)
	w.says("tune-text", "Click **Pin**", "set `speed` to `2.5`", "**Go to cell**", "put the first ones back", "**Unpin**")
	w.choose(w.cell("rally"), "Pin")
	rally := pinned + `?.querySelector(".gamebook svg")`
	w.see("the pinned rally", rally)
	w.shot("pinned")
	w.choose(w.cell("tune-text"), "back to the physics")
	w.see("the physics", w.in("physics", ".cm-editor"), rally)
	w.traceBall(pinned)
	w.awaitStride(3)
	points := w.number(score(pinned))
	w.change("physics", "speed = 1.0", "speed = 2.5")
	w.awaitStride(7.5)
	w.see("the rally", rally)
	w.expect("the rally's score", fmt.Sprint(score(pinned), " >= ", points))
	w.awaitOutput("twenty-frames", "Stale. This cell used speed")
	w.shot("new-speed")
	w.expect("the match as it was left, and not stale", fmt.Sprintf(`%s === 1 && !/Stale|open/.test(%s.textContent)`, score(w.cell("play")), w.in("play", ".jp-OutputArea")))

	w.choose(pinned, "Go to cell")
	w.see("the prose", w.in("tune-text", ".jp-RenderedMarkdown"))
	w.says("tune", "try 2.5", "try 0.15", "try 0.04")
	w.change("tune", "= 1.0 ", "= 2.5 ", "gravity = 0.0", "gravity = 0.15", "spin = 0.0", "spin = 0.04")
	w.see("the rally", rally)
	w.change("tune", "= 2.5 ", "= 1.0 ", "gravity = 0.15", "gravity = 0.0", "spin = 0.04", "spin = 0.0")
	w.await("the marks to go, as all is as it was", `!document.querySelector(".gamebook-stale")`)
	w.choose(pinned, "Unpin")
	w.await("the pin to go", "!"+pinned)
}

func (w *walk) windBack() {
	w.says("rewind-text", "click **Pin**")
	w.runAndSee("rewind", anySVG, "input[aria-label=Time]", "input[aria-label=gravity]")
	w.choose(w.cell("rewind"), "Pin")
	w.see("the steps beside the game", w.in("rewind-steps-text", "ol"), pinned+`?.querySelector("input[aria-label=gravity]")`)
	w.rewind(pinned, func() {
		trail := pinned + `.querySelector(".gamebook svg").innerHTML`
		w.choose(w.cell("rewind-steps-text"), "the physics")
		before := w.MustEval("() => " + trail).Str()
		w.change("physics", "speed = 2.5", "speed = 2.0")
		w.await("a new trail", fmt.Sprintf("%s !== %q", trail, before))
		w.awaitOutput("physics", "where its knob was dragged")
		w.shot("trail")
		w.says("rewind-steps-text", "Put `speed` back to `1.0`")
		w.change("physics", "speed = 2.0", "speed = 1.0")
	})
}

func (w *walk) thingsToTry() {
	follow := func(link string) {
		w.t.Helper()
		w.wheelTo(labelled(w.cell("next-text"), link))
		w.choose(w.cell("next-text"), link)
	}
	// The walk's earlier edits have left these lines as they were.
	const circle = "scene.Circle{X: b.X, Y: b.Y, R: b.R, Fill: amber}"
	const square = "scene.Rect{X: b.X - b.R, Y: b.Y - b.R, W: 2 * b.R, H: 2 * b.R, Fill: colour}"
	ball := func(id, fill string) string { return w.in(id, `.gamebook rect[width^="16"][fill="`+fill+`"]`) }
	follow("the ball")
	w.change("ball", "c.Draw("+circle, "colour := map[bool]string{true: teal, false: amber}[b.DX > 0]\nc.Draw("+square)
	w.await("a square that changes colour", ball("rally", "#2ec4b6"))
	w.change("ball", "R float64", "R float64; Age int")
	follow("Step")
	w.change("physics", "b.X += b.DX * speed", "b.Age++; b.X += b.DX * speed")
	follow("the ball")
	w.change("ball", "c.Draw(", "if b.Age > 30 { colour = chalk }; c.Draw(")
	w.await("an old ball", ball("rally", "#f1faee"))

	follow("the game")
	w.change("game", "either := func", "if max(g.Score[Left], g.Score[Right]) >= 3 { return }; either := func")
	w.wheelTo(w.in("play", anySVG))
	w.clickInSight("the court", w.in("play", anySVG))
	points := `Math.max(...[...` + w.cell("play") + `.querySelectorAll(".gamebook svg text")].slice(0, 2).map((t) => Number(t.textContent)))`
	for w.number(points) < 3 {
		before := w.number(score(w.cell("play")))
		w.Keyboard.MustType(input.Space)
		w.await("a point", fmt.Sprint(score(w.cell("play")), " > ", before))
	}
	w.holdUntil(input.ArrowDown, "the paddle to sink", paddleY(w.cell("play"), 0)+" > 100")
	w.expect("no serve after three points", fmt.Sprintf(`%s.textContent.includes("Press any key") && %s === 3`, w.in("play", anySVG), points))

	w.says("next-text", "play one in step 9, and press **Pause**")
	w.clickInSight("the court", pinned+`.querySelector(".gamebook svg")`)
	w.await("a rally", `Math.abs(`+pinned+`.querySelector('rect[width^="16"]').getAttribute("x") - 192) > 20`)
	w.choose(pinned, "Pause")
	w.wheelTo(w.in("ship-text", "h2"))
	w.clickInSight("the last cell", w.in("ship-text", "h2"))
	w.chord(input.ShiftLeft, input.Enter)
	w.inNewCell("save", `tl.SaveSVG("rally.svg", tl.Len()-300, tl.Len())`)
	if film, err := os.ReadFile(filepath.Join(w.lab.home, "gamebook-notebooks", "rally.svg")); err != nil || !strings.Contains(string(film), "<animate") {
		w.t.Errorf("there is no moving picture: %v", err)
	}
	w.inNewCell("share", "widgets.Share(keys, pong)")
	w.see("the link", w.in("share", ".jp-OutputArea a"), w.in("share", ".jp-OutputArea img"))
	w.shot("share")
	w.second.MustActivate()
	w.second.see("its game, whatever has grown above", w.second.in("play", keyboardButton))
	for w.second.MustEval("() => " + w.second.in("play", keyboardButton) + `.ariaPressed === "true"`).Bool() {
		w.second.choose(w.second.cell("play"), "Keyboard")
	}
	friend := visit(w.t, w.lab.browser, w.MustEval("() => "+w.in("share", ".jp-OutputArea a")+".href").Str(), true)
	friend.awaitText("The right seat is open")
	friend.MustElementR("button", "Keyboard").MustTap()
	friend.awaitText("Press any key")
	friend.MustElement(`[data-key="ArrowUp"]`).MustTap()
	friend.await("the friend's serve", `!document.body.textContent.includes("Press any key")`)
	friend.screenshot("walk-friend")
	w.MustActivate()
}

// inNewCell types the prose's code into the empty cell that Shift+Enter has added at the end.
func (w *walk) inNewCell(id, code string) {
	w.t.Helper()
	w.says("next-text", "`"+code+"`")
	w.cells[id] = len(w.cells)
	w.await("a new cell", w.cell(id)+`?.querySelector(".cm-focused")`)
	w.MustInsertText(code)
	w.runWith(input.ShiftLeft, id)
	w.expectNoErrors()
	w.expect("no error as a result", "!/stretch|timeline:/.test("+w.cell(id)+".textContent)")
}

package e2e

import (
	"fmt"
	"testing"
)

const (
	body = "document.body"
	dots = "testdata/dots.md"
	// paintedDots is JavaScript for whether a canvas has the first dot of dots.md.
	paintedDots = `[...document.querySelectorAll(".gamebook canvas")].some((canvas) => {
		const [red, , blue] = canvas.getContext("2d").getImageData(canvas.width / 100, canvas.height / 100, 1, 1).data;
		return red > 200 && blue < 100;
	})`
	isStyled = `getComputedStyle(document.querySelector(".gamebook-frame")).display === "grid"`
)

func knotAt(x int) string {
	return fmt.Sprintf(`document.querySelector('.gamebook circle[cx="%d"]')`, x)
}

func TestPlayPageInOtherBrowsers(t *testing.T) {
	slow(t)
	for name, start := range map[string]func(*testing.T) *driver{"Firefox": startFirefox, "WebKit": startWebKit} {
		t.Run(name, func(t *testing.T) {
			game, _ := startPlay(t, nil, tug)
			picture, _ := startPlay(t, nil, dots)
			browser := start(t)
			left := browser.open(game.URL().String())
			left.click(labelled(body, "Join"))
			left.awaitText(body, "secret of seat 0")
			left.await("the widgets' style", isStyled)
			right := browser.open(game.URL().String())
			right.click(labelled(body, "Join"))
			right.awaitText(body, "secret of seat 1")
			left.awaitText(body, "Ready")
			left.press(" ")
			left.press(arrowLeft)
			right.await("the other window's pull", knotAt(190))
			right.reload()
			right.awaitText(body, "secret of seat 1")
			right.awaitText(body, "Playing")
			right.press(arrowLeft)
			left.await("a pull after a reload", knotAt(200))
			right.screenshot("play")

			page := browser.open(picture.URL().String())
			page.click(labelled(body, "Move"))
			page.awaitText(body, "moved 1")
			page.await("a heavy scene on a canvas", paintedDots)
			page.screenshot("canvas")
		})
	}
}

func TestPongFromTwoTabsOfFirefox(t *testing.T) {
	slow(t)
	notebook := readNotebook(t, tutorial)
	cells, code := newTab(nil, t, notebook), notebook.codeCells()
	lab, firefox := startLabAlone(t), startFirefox(t)
	game := cells.cell("play")
	show := func(w window, id string) {
		w.await("the cell "+id, fmt.Sprintf(`dispatchEvent(new WheelEvent("wheel")) && !%s.scrollIntoView({block: "center"})`, cells.cell(id)))
	}
	join := func(w window) {
		w.await("the notebook and its kernel", isReady(len(notebook.Cells)))
		show(w, "play")
		w.click(cells.in("play", keyboardButton))
	}

	left := firefox.open(lab.URL().String())
	left.await("the notebook and its kernel", isReady(len(notebook.Cells)))
	left.click(`[...document.querySelectorAll(".lm-MenuBar-itemLabel")].find((e) => e.textContent === "Run")`)
	left.click(`[...document.querySelectorAll(".lm-Menu-itemLabel")].find((e) => e.textContent === "Run All Cells")`)
	show(left, code[len(code)-1])
	left.awaitText(cells.in(code[len(code)-1], ".jp-InputPrompt"), fmt.Sprintf("[%d]", len(code)))
	left.await("no error", "!"+anError)
	join(left)
	left.awaitText(game, "The right seat is open")
	right := firefox.open(lab.URL().String())
	join(right)
	right.awaitText(game, "Press any key")

	right.holdUntil(arrowDown, "the right paddle to sink", paddleY(game, 1)+" === 160")
	left.await("the right paddle alone to have moved", paddleY(game, 1)+" === 160 && "+paddleY(game, 0)+" === 80")
	left.holdUntil(arrowUp, "the left paddle to rise", paddleY(game, 0)+" === 0")
	right.await("the left paddle, in the other tab", paddleY(game, 0)+" === 0")
	right.await("a point", score(game)+" > 0")
	right.screenshot("two-players")

	right.reload()
	left.awaitText(game, "The right seat is open")
	join(right)
	right.awaitText(game, "Press any key")
	right.holdUntil(arrowUp, "the right paddle to rise after a reload", paddleY(game, 1)+" === 0")
}

// No iPhone is at hand, so Chromium is given what tells one apart.
func TestPlayPageWithTheAPIsOfAnIPhone(t *testing.T) {
	slow(t)
	play, _ := startPlay(t, nil, dots)
	phone := visit(t, startBrowser(t), "about:blank", true)
	phone.MustEvalOnNewDocument(`
		// iOS 15 lacks these.
		window.CSSStyleSheet = function () { throw new TypeError("Illegal constructor") };
		delete Document.prototype.adoptedStyleSheets;
		delete Navigator.prototype.userActivation;
		delete CanvasRenderingContext2D.prototype.roundRect;
		delete Array.prototype.toReversed;
		delete AbortSignal.timeout;
		// Later ones have this.
		navigator.audioSession = {type: "auto"};`)
	phone.MustNavigate(play.URL().String())
	phone.awaitText("moved 0")
	phone.expect("styled widgets, and rounded shapes as SVG", isStyled+` && document.querySelectorAll(".gamebook rect[rx]").length === 2000`)
	phone.expect("other apps' sound to be left alone at first", `navigator.audioSession.type === "auto"`)
	phone.MustElementR("button", "Move").MustTap()
	phone.awaitText("moved 1")
	phone.await("sound that passes the silent switch", `navigator.audioSession.type === "playback"`)
	phone.screenshot("old-iphone")
	phone.MustElementR("button", "Mute").MustTap()
	phone.await("Mute to give the sound back", `navigator.audioSession.type === "auto"`)
}

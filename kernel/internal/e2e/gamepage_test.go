package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

const (
	gameInSight = `(({top, bottom, left, right, height}) => height > 100 && top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth)(` +
		gamePicture + `.getBoundingClientRect())`
	nothingScrolls = `document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth`
	codeShows      = `document.querySelector(".code")?.checkVisibility()`
)

func TestTheMenuIsAnArcade(t *testing.T) {
	menu := startGame(t, gameFile("index"), t.TempDir())
	p := player{visit(t, menu.browser, menu.URL().String(), false)}
	p.await("the pictures", `document.title === "The arcade" && [...document.images].filter((e) => e.naturalWidth > 0).length === `+fmt.Sprint(len(games)))
	p.screenshot("arcade-menu")
	if strings.Contains(menu.Output(), "Starting") {
		t.Errorf("a game started before it was opened:\n%s", menu.Output())
	}
	for _, name := range append([]string{"pong"}, games...) {
		p = player{visit(t, menu.browser, menu.URL().String(), false)}
		p.MustElement(fmt.Sprintf(`a[href="%s.html"]`, name)).MustClick()
		p.passEntrance()
		for _, size := range []struct{ width, height int }{{1366, 650}, {375, 667}, {740, 360}} {
			p.MustSetViewport(size.width, size.height, 1, size.width < 1000)
			p.await(name+" in sight", gameInSight)
			// Some controls must be scrolled to on a phone on its side, and on any phone the platformer's knobs and timeline.
			if size.height > 400 && (name != "platformer" || size.width > 400) {
				p.await(name+" to fit", nothingScrolls)
			}
			p.MustEval("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
			p.screenshot(fmt.Sprint("arcade-", size.width, "-", name))
		}
		p.expectNoError()
		p.leaveBy("history.back()")
		p.await("the menu", `document.title === "The arcade"`)
		p.MustClose()
	}
}

func TestAGameComesFirstAndHasTheKeys(t *testing.T) {
	game := startGame(t, gameFile("fifteen"), t.TempDir())
	p := player{visit(t, game.browser, game.URL().String(), false)}
	p.await("the game alone", gameInSight+" && !"+codeShows+" && "+nothingScrolls)
	p.expect("a keyboard that is off", `!document.querySelector('.gamebook-keyboard > [aria-pressed="true"]')`)
	p.sees("Moves: 0")
	p.Keyboard.MustType(input.ArrowUp, input.ArrowDown) // The gap may lie at an edge.
	p.await("a move", `/Moves: [12]/.test(`+gameOutput+`.textContent)`)

	p.MustElement("#full-screen").MustClick()
	p.await("the full screen, and the keys still", `document.fullscreenElement && document.activeElement.textContent === "Keyboard"`)
	p.MustElement("#full-screen").MustClick()
	p.await("the window", "!document.fullscreenElement")

	field := p.MustElement(`.game input:not([type])`)
	field.MustClick()
	p.Keyboard.MustType(input.KeyR)
	p.await("a letter in the field", `document.activeElement.value === "r"`)

	p.MustElementR("#view", "Notebook").MustClick()
	p.await("the notebook", codeShows+" && scrollY === 0")
	p.screenshot("notebook-view")
	const top = `Math.round(document.querySelectorAll(".code")[15].getBoundingClientRect().top)`
	p.MustEval(`() => scrollBy(0, ` + top + ` - 123)`)
	p.MustReload()
	p.await("the same place", gamePicture+" && "+top+" === 123")
	p.MustElementR("#view", "Game").MustClick()
	p.await("the game alone", gameInSight+" && !"+codeShows)
	p.MustElementR("#view", "Notebook").MustClick()
	p.await("the same place", top+" === 123")

	phone := player{visit(t, game.browser, game.URL().String(), true)}
	phone.control("Keyboard").MustTap()
	phone.await("the game above a pad", gameInSight+` && `+gamePicture+`.getBoundingClientRect().bottom < document.querySelector(".gamebook-pad").getBoundingClientRect().top`)
	phone.screenshot("pad-upright")
	phone.MustEval(`() => { document.querySelector("main").style.marginBottom = "300px"; scrollTo(0, 200) }`)
	phone.MustSetViewport(740, 360, 2, true)
	phone.await("the game beside the pad", gameInSight)
	phone.screenshot("pad-sideways")
}

func TestProseShowsFormulas(t *testing.T) {
	slow(t)
	path := filepath.Join(t.TempDir(), "motion.md")
	must(t, os.WriteFile(path, []byte(`# Motion

For $5, a ball falls $y_0 + \frac{1}{2} g t^2$ with $\vec v = (\cos\theta, \sin(\theta))$, and $\weird{x}$ is source.

$$\sum_{i=1}^n \left(\frac{x_i}{\sqrt{2\pi}}\right)^2 \le \begin{pmatrix} a & -b \\ b & a \end{pmatrix} \quad
f(x) = \begin{cases} 1 & \text{if } x > 0 \\ -100 & \text{otherwise} \end{cases}$$

<math><mi onclick="alert(1)" href="javascript:alert(1)">z</mi></math>
`+"\n```go\nconst g = 9.8\n```\n"), 0o600))
	play, _ := startPlay(t, nil, path)
	page := visit(t, startBrowser(t), play.URL().String(), false)
	page.await("a fraction", `(([a, b]) => a.getBoundingClientRect().bottom <= b.getBoundingClientRect().top)(document.querySelector("mfrac").children)`)
	page.expect("nothing that runs", `document.querySelectorAll("math").length === 4 && !document.querySelector("main [onclick], main [href]")`)
	page.expect("no buttons without a game", `!document.querySelector("#tools")`)
	page.screenshot("formulas")
}

func TestNoCodeSendsOnlyTheGame(t *testing.T) {
	slow(t)
	path := filepath.Join(t.TempDir(), "quiz.md")
	must(t, os.WriteFile(path, []byte("# Quiz\n\nIt has a `secret`.\n\n```go\nsecret := 41\nfmt.Println(\"secret\")\n```\n\n"+
		"```go game\nfmt.Println(\"answer\", secret+1)\n```\n\n```go game\nsecret.Missing()\n```\n"), 0o600))
	play, _ := startPlay(t, nil, "--no-code", path)
	guest := dial(t, play.URL().String(), "guest")
	guest.find("answer 42")
	guest.find("has a problem")
	if sent := guest.read.String(); strings.Contains(sent, "secret") {
		t.Errorf("a guest got code:\n%s", sent)
	}
	play.Await("the error in the terminal", func() bool { return strings.Contains(play.Output(), "secret.Missing") })
	page := visit(t, startBrowser(t), play.URL().String(), false)
	page.awaitText("answer 42")
	page.expect("no way to a notebook", `!document.querySelector("#view").checkVisibility() && document.querySelector("#full-screen").checkVisibility()`)
}

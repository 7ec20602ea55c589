package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

var updatePictures = flag.Bool("update-pictures", false, "write the pictures and saved stills that are out of date")

// Each game has a cell "cover", which shows its picture in the menu, and a cell
// "play", which shows the game.
var games = []string{"pong-deluxe", "snake", "2048", "asteroids", "memory", "fifteen", "blackjack", "stopwatch", "platformer", "thirty"}

func gameFile(name string) string { return filepath.Join(moduleRoot, "notebooks", name+".ipynb") }

// copyGameFiles copies the folder with a notebook's name, if there is one.
func copyGameFiles(t testing.TB, name, dir string) {
	t.Helper()
	folder := filepath.Join(moduleRoot, "notebooks", name)
	if _, err := os.Stat(folder); err == nil {
		must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(folder)))
	}
}

func TestBundledNotebooksRunToTheirEnd(t *testing.T) {
	slow(t)
	paths, err := filepath.Glob(gameFile("*"))
	must(t, err)
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ipynb")
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			// A copy, since a cell may write beside its notebook.
			data, err := os.ReadFile(path)
			must(t, err)
			must(t, os.WriteFile(filepath.Join(dir, "ran.ipynb"), data, 0o600))
			copyGameFiles(t, name, dir)
			printed := run(t, dir, []string{"GAMEBOOK_STORE=" + dir}, gamebook(t), "run", "ran.ipynb", "--output", "ran.ipynb", "--timeout", "4m")
			ran := readNotebook(t, filepath.Join(dir, "ran.ipynb"))
			checkStills(t, path, ran)
			if !slices.Contains(games, name) {
				return
			}
			if !strings.Contains(printed, "--- PASS: ") || strings.Contains(printed, "panic in") {
				t.Errorf("it passed no test, or an actor panicked:\n%s", printed)
			}
			checkCover(t, name, ran)
		})
	}
}

func checkCover(t *testing.T, name string, ran notebookFile) {
	t.Helper()
	var lines []string
	for _, cell := range ran.Cells {
		if cell.ID == "cover" && len(cell.Outputs) > 0 {
			must(t, json.Unmarshal(cell.Outputs[len(cell.Outputs)-1].Data["image/svg+xml"], &lines))
		}
	}
	cover, path := strings.Join(lines, ""), filepath.Join(moduleRoot, "notebooks", "pictures", name+".svg")
	if cover == "" {
		t.Fatal("no cell with the id cover shows a scene")
	}
	if *updatePictures {
		must(t, os.WriteFile(path, []byte(cover), 0o600))
	}
	if kept, err := os.ReadFile(path); err != nil || string(kept) != cover {
		t.Errorf("%s is not what the cover cell shows; run this test with -update-pictures", path)
	}
}

// An arcade is a game under `gamebook play`, and a browser.
type arcade struct {
	*labtest.Launcher
	t       testing.TB
	browser *rod.Browser
	pid     int
	link    string // of a game that has no launcher
}

// startGame plays a notebook whose scores are kept in the folder store.
func startGame(t testing.TB, path, store string) *arcade {
	t.Helper()
	slow(t)
	launcher, pid := startPlay(t, []string{"GAMEBOOK_STORE=" + store}, path)
	return &arcade{launcher, t, startBrowser(t), pid, ""}
}

// JavaScript for the output of the cell "play", and for the first scene in it.
const (
	gameOutput  = `document.querySelector('[data-section="play output"]')`
	gamePicture = gameOutput + `?.querySelector("svg")`
)

// A player is a tab that has the game in view.
type player struct{ *tab }

// enter opens the game, in a new room if it has rooms.
func (a *arcade) enter(isPhone bool) player {
	a.t.Helper()
	link := a.link
	if link == "" {
		link = a.URL().String()
	}
	return a.follow(link, isPhone)
}

// passEntrance waits for the game, and makes a room if it is asked to.
func (p player) passEntrance() {
	p.t.Helper()
	const entrance = `(!location.hash.startsWith("#room=") && ` + gameOutput + `?.querySelector(".gamebook-entrance > form:not([hidden])"))`
	p.await("the game or its entrance", gamePicture+" || "+entrance+` || document.querySelector(".error")`)
	p.expectNoError()
	if p.MustEval("() => Boolean(" + entrance + ")").Bool() {
		p.makeRoom()
		p.await("the game", gamePicture)
	}
}

// follow opens a link, such as the address of a tab that is in a room.
func (a *arcade) follow(link string, isPhone bool) player {
	a.t.Helper()
	p := player{visit(a.t, a.browser, link, isPhone)}
	p.passEntrance()
	a.t.Cleanup(p.expectNoError)
	p.MustEval(`() => ` + gamePicture + `.scrollIntoView({block: "center"})`)
	p.expect("a page that fits", "document.documentElement.scrollWidth <= innerWidth")
	p.expect("a picture that fits", gamePicture+".getBoundingClientRect().height <= innerHeight")
	return p
}

func (p player) expectNoError() {
	p.t.Helper()
	// The test may have closed the tab.
	if shown, err := p.Eval(`() => document.querySelector(".error, .stderr")?.textContent ?? ""`); err == nil && shown.Value.Str() != "" {
		p.t.Fatalf("the page shows an error: %s", shown.Value.Str())
	}
}

// sees waits until the game's output has the text. That of both kinds of device counts.
func (p player) sees(text string) {
	p.t.Helper()
	p.await(strconv.Quote(text), fmt.Sprintf("%s?.textContent.includes(%q)", gameOutput, text))
}

// control returns the button, the input or the clickable shape with that label.
func (p player) control(label string) control {
	p.t.Helper()
	found := fmt.Sprintf(`[...%s.querySelectorAll("button, [aria-label]")].find((e) => (e.getAttribute("aria-label") ?? e.textContent) === %q)`, gameOutput, label)
	p.await("the control "+label, found)
	return control{p.MustElementByJS("() => " + found), func() control { return p.control(label) }, p.t}
}

// A control is found again if a moving picture replaces its element before it is pressed.
type control struct {
	*rod.Element
	again func() control
	t     testing.TB
}

func (c control) MustTap() { c.press((*rod.Element).Tap) }

func (c control) MustClick() {
	c.press(func(e *rod.Element) error { return e.Click(proto.InputMouseButtonLeft, 1) })
}

func (c control) press(how func(*rod.Element) error) {
	c.t.Helper()
	labtest.Await(c.t, "a press on a control", func() bool {
		err := how(c.Timeout(20 * time.Second)) // It would wait for ever for a replaced element to show.
		if err != nil && !c.MustEval("function () { return this.isConnected }").Bool() {
			c = c.again()
			return false
		}
		must(c.t, err)
		return true
	})
}

// at brings the game's picture into view, and returns where a point of it lies in the window.
func (p player) at(x, y float64) proto.Point {
	point := p.MustEval(`(x, y) => {
		const picture = `+gamePicture+`;
		picture.scrollIntoView({block: "nearest"});
		return new DOMPoint(x, y).matrixTransform(picture.getScreenCTM()).toJSON();
	}`, x, y)
	return proto.Point{X: point.Get("x").Num(), Y: point.Get("y").Num()}
}

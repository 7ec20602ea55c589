package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// A match is the tug of war under `gamebook play`, with both seats taken and the match begun.
type match struct {
	t           *testing.T
	path, text  string
	play        *labtest.Launcher
	left, phone *tab
	knot        int
}

// startMatch plays the game after making these changes to its file.
func startMatch(t *testing.T, browser *rod.Browser, flag string, changes ...string) *match {
	data, err := os.ReadFile(tug)
	must(t, err)
	m := &match{t: t, path: filepath.Join(t.TempDir(), "tug.md"), text: string(data)}
	m.save(changes...)
	m.play, _ = startPlay(t, nil, flag, m.path)
	m.left, m.phone = visit(t, browser, m.play.URL().String(), false), visit(t, browser, m.play.URL().String(), true)
	t.Cleanup(m.left.MustClose)
	t.Cleanup(m.phone.MustClose)
	m.begin()
	return m
}

func (m *match) begin() {
	m.t.Helper()
	m.left.await("the last cell", `document.querySelector(".gamebook-share")`)
	m.left.MustElementR("button", "Join").MustClick()
	m.left.awaitText("secret of seat 0")
	m.phone.MustElementR("button", "Join").MustTap()
	m.serve()
}

// serve starts a match between those who have joined.
func (m *match) serve() {
	m.t.Helper()
	m.left.awaitText("Ready")
	m.left.Keyboard.MustType(input.Space)
	m.knot = 200
	m.pull(10)
}

// save takes pairs of old and new text.
func (m *match) save(changes ...string) {
	m.t.Helper()
	for i := 0; i < len(changes); i += 2 {
		if !strings.Contains(m.text, changes[i]) {
			m.t.Fatalf("the file has no %q", changes[i])
		}
		m.text = strings.Replace(m.text, changes[i], changes[i+1], 1)
	}
	must(m.t, os.WriteFile(m.path+"~", []byte(m.text), 0o600))
	must(m.t, os.Rename(m.path+"~", m.path))
}

// pull works only if the game, its keyboard and its seats have lasted.
func (m *match) pull(strength int) {
	m.t.Helper()
	m.left.Keyboard.MustType(input.ArrowLeft)
	if m.left.MustEval(`() => document.body.textContent.includes("secret of seat 1")`).Bool() {
		strength = -strength // In a new game, seats go by whose page is quicker.
	}
	m.knot -= strength
	m.phone.awaitKnot(m.knot)
}

// awaitBanner waits for the text in the terminal too.
func (m *match) awaitBanner(text string) {
	m.t.Helper()
	m.left.await("the banner "+text, fmt.Sprintf(`document.querySelector("#banner").textContent.includes(%q)`, text))
	m.play.Await(text, func() bool { return strings.Contains(m.play.Output(), text) })
	m.left.expect("no path of the server", fmt.Sprintf(`!document.body.textContent.includes(%q) && !/\.go:\d/.test(document.body.textContent)`, filepath.Dir(m.path)))
}

func (m *match) awaitCalm() {
	m.t.Helper()
	m.left.await("no error and no banner", `!document.querySelector(".error, .stderr, .stale") && !document.querySelector("#banner").textContent`)
}

// awaitUnder waits for text in the output of the cell that has this code, and takes pictures of it.
func (m *match) awaitUnder(code, text, picture string) {
	m.t.Helper()
	output := fmt.Sprintf(`[...document.querySelectorAll("section:has(> .code)")].find((s) => s.textContent.includes(%q))?.nextElementSibling`, code)
	for name, page := range map[string]*tab{"": m.left, "-phone": m.phone} {
		page.await(text+" under "+code, fmt.Sprintf("%s?.textContent.includes(%q)", output, text))
		page.MustEval("() => " + output + `.firstElementChild.scrollIntoView({block: "center"})`)
		page.screenshot(picture + name)
	}
	m.phone.expect("a page that fits", "document.documentElement.scrollWidth <= 375")
}

const (
	startOfPull = "func (g *Game) pull(tab widgets.Origin) {"
	controls    = "lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()\n"
)

func TestWatchedGame(t *testing.T) {
	slow(t)
	browser := startBrowser(t)

	t.Run("outlives broken Markdown", func(t *testing.T) {
		m := startMatch(t, browser, "--watch")
		good := m.text
		for banner, text := range map[string]string{
			"tug.md:9: this code block is never closed": strings.Replace(good, "```\n\n```go\nlobby", "\n```go\nlobby", 1),
			"tug.md:60: this code started a game":       strings.Replace(good, "```go\nlobby", "```og\nlobby", 1),
			"undefined: Game":                           strings.Replace(good, "```go\ntype", "```g\ntype", 1),
			"the file is empty":                         "",
		} {
			m.save(good, text)
			m.awaitBanner(banner)
			m.pull(10)
			m.save(text, good)
			m.awaitCalm()
			m.pull(10)
		}
	})

	t.Run("forgets a removed cell, and computes values again", func(t *testing.T) {
		const stronger = "```go\nconst strength = 30.0\n```\n\n"
		m := startMatch(t, browser, "--watch", "```go\ntype", "```go\ntwice := 2 * strength\n```\n\n```go\nfmt.Println(\"twice is\", twice)\n```\n\n```go\ntype")
		m.save("10.0", "20.0")
		m.left.awaitText("twice is 40")
		m.save("```go\nwidgets.Share", stronger+"```go\nwidgets.Share")
		m.left.awaitText("strength 30")
		m.pull(30)
		m.save(stronger, "")
		m.left.awaitText("strength 20")
		m.pull(20)
	})

	t.Run("keeps controls from another cell, and says what it could not follow", func(t *testing.T) {
		m := startMatch(t, browser, "--watch", controls, controls+"greeting := \"hello\"\n```\n\n```go\nfmt.Println(greeting)\n")
		m.save("hello", "welcome")
		m.awaitUnder("actor.Start", "would restart", "watch-stale")
		m.pull(10)
		m.save("fmt.Println(greeting)", "fmt.Println(greeting, 2)")
		m.left.awaitText("welcome 2")
		m.awaitCalm()
	})

	t.Run("shows a panic at its cause until that is mended", func(t *testing.T) {
		m := startMatch(t, browser, "--watch")
		m.save(startOfPull, startOfPull+"\n\tpanic(\"the rope broke\")", `"strength "`, `"force "`)
		m.left.awaitText("force 10")
		m.left.Keyboard.MustType(input.ArrowLeft)
		m.awaitUnder(startOfPull, "tug.md:31 in (*Game).pull", "watch-panic")
		m.awaitBanner("the rope broke")
		m.save("# Tug of war\n", "# Tug of war\n\nTwo more lines.\n")
		m.left.awaitText("tug.md:33 in (*Game).pull")
		m.save("\n\tpanic(\"the rope broke\")", "", `"force "`, `"power "`)
		m.left.awaitText("power 10")
		m.awaitCalm()
		m.pull(10)
	})

	t.Run("is replaced when it is stuck", func(t *testing.T) {
		m := startMatch(t, browser, "--watch")
		m.save(startOfPull, startOfPull+"\n\tfor {\n\t\ttime.Sleep(time.Second)\n\t}", `"strength "`, `"force "`)
		m.left.awaitText("force 10")
		m.left.Keyboard.MustType(input.ArrowLeft)
		m.awaitBanner("stuck")
		m.awaitUnder("actor.Start", "stuck", "watch-stuck")
		m.save("\n\tfor {\n\t\ttime.Sleep(time.Second)\n\t}", "", `"force "`, `"power "`)
		m.left.awaitText("power 10")
		m.awaitCalm()
		m.serve()
	})

	for flag, advice := range map[string]string{"--watch": "Save the file", "--watch=false": "Start gamebook play again"} {
		t.Run("tells of a crash with "+flag, func(t *testing.T) {
			const endless = "\n\tif g.knot < 0 {\n\t\tg.pull(tab)\n\t}"
			m := startMatch(t, browser, flag, startOfPull, startOfPull+endless)
			m.left.Keyboard.MustType(input.ArrowLeft)
			m.awaitBanner("stack overflow")
			m.awaitBanner(advice)
			m.awaitUnder(startOfPull, "tug.md:32", "crash"+flag)
			if flag == "--watch" {
				m.save(endless, "")
				m.awaitCalm()
				m.begin()
			}
		})
	}
}

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"
)

func TestPhoneJoinsByLink(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	notebook := writeTug(t, dir)
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/tug.ipynb"
	host := lab.open(link.String(), notebook)
	host.menu("Run", "Run All Cells")
	host.awaitCount("share", 4)
	host.await("a QR code", host.in("share", "img")+"?.naturalWidth > 0")
	shared := host.MustEval("() => " + host.in("share", ".jp-OutputArea a") + ".href").Str()
	host.screenshot("share-cell")

	host.click("play", ".gamebook-lobby input")
	host.Keyboard.MustType(input.KeyA, input.KeyD, input.KeyA, input.Enter)
	watcher, phone := visit(t, lab.browser, shared, false), visit(t, lab.browser, shared, true)
	phone.awaitText("Waiting for a player.")
	phone.screenshot("phone-arrives")
	phone.MustElement("input").MustInput("<i>Bo</i>")
	phone.MustElementR("button", "Join").MustTap()
	watcher.awaitText("Ready: ada and <i>Bo</i>.")
	watcher.awaitText("watching 1")
	host.awaitOutput("play", "secret of seat 0")
	phone.awaitText("secret of seat 1")

	phone.MustElement(`[data-key=" "]`).MustTap()
	host.awaitOutput("play", "Playing")
	host.Keyboard.MustType(input.ArrowLeft, input.ArrowLeft, input.ArrowLeft)
	phone.awaitKnot(170)
	phone.MustElement(`[data-key="ArrowRight"]`).MustTap()
	host.awaitKnot(180)
	box := phone.MustElement("svg").MustShape().Box()
	phone.Touch.MustStart(&proto.InputTouchPoint{X: box.X + 20, Y: box.Y + 50})
	for x := 60.0; x < 300; x += 60 {
		phone.Touch.MustMove(&proto.InputTouchPoint{X: box.X + x, Y: box.Y + 50})
	}
	phone.Touch.MustEnd()
	watcher.awaitKnot(190)
	watcher.expect("no private view, other output or markup in a name", `!/secret|not for guests/.test(document.body.textContent) && !document.querySelector("i")`)
	phone.expect("a page that fits", `document.documentElement.scrollWidth <= 375 && !document.body.textContent.includes("seat 0")`)
	phone.screenshotInBothThemes("phone")
	watcher.screenshotInBothThemes("watcher")
	phone.MustSetViewport(667, 375, 2, true)
	phone.screenshot("phone-sideways")

	// The phone reloads into its seat, and its pad still works.
	watcher.MustEval(`() => new MutationObserver(() => { window.sawPause ||= document.body.textContent.includes("Paused until") })
		.observe(document.body, {subtree: true, characterData: true, childList: true})`)
	phone.MustReload()
	phone.awaitText("secret of seat 1")
	phone.awaitText("Playing")
	phone.MustElement(`[data-key="ArrowRight"]`).MustTap()
	watcher.awaitKnot(200)
	watcher.await("a pause during the reload", "window.sawPause")

	host.rewrite("rules", strings.Replace(notebook.source("rules"), "10.0", "25.0", 1))
	phone.awaitText("strength 25")
	phone.MustElement(`[data-key="ArrowRight"]`).MustTap()
	watcher.awaitKnot(225)

	phone.MustClose()
	watcher.awaitText("Paused until <i>Bo</i> can get back.")
	host.scrollTo("play")
	host.awaitOutput("play", "You won: <i>Bo</i> left.")
	watcher.awaitText("ada won: <i>Bo</i> left.")
	host.screenshot("forfeit")

	// The link and its guests follow a new game, and outlast their own cell's run.
	watcher.MustElementR("button", "Join").MustClick()
	watcher.awaitText("secret of seat")
	host.rewrite("play", strings.Replace(notebook.source("play"), "&Game{}", "&Game{knot: 7}", 1))
	watcher.awaitKnot(207)
	watcher.awaitText("secret of seat 0")
	watcher.await("the keys", `document.activeElement.matches('.gamebook-keyboard > [aria-pressed="true"]')`)
	host.rewrite("share", strings.Replace(notebook.source("share"), "Tug of war", "Rematch", 1))
	watcher.awaitText("Rematch")
	watcher.awaitText("secret of seat 0")
	sharedLink := host.in("share", ".jp-OutputArea a") + "?.href"
	host.await("the same link", fmt.Sprintf("%s === %q", sharedLink, shared))

	// Guests are told that the game has halted, and not why.
	host.rewrite("game", strings.Replace(notebook.source("game"), "g.court.Grace =", "panic(`a secret`)\ng.court.Grace =", 1))
	host.awaitCount("game", 8)
	watcher.MustActivate().Keyboard.MustType(input.ArrowLeft, input.ArrowLeft)
	watcher.awaitText("Paused by an error")
	host.scrollTo("play")
	host.awaitOutput("play", "Paused by an error")
	watcher.expect("no stack trace", `!/a secret|cell\[/.test(document.body.textContent)`)
	watcher.screenshot("guest-paused")
	host.rewrite("game", notebook.source("game"))
	watcher.await("the game to go on", `!document.querySelector(".gamebook-halt")`)
	host.rewrite("rules", "game.Stop()")
	watcher.awaitText("Stopped")

	host.press("share", "New link")
	watcher.awaitText("This link has ended.")
	watcher.screenshot("link-ended")
	host.await("another link", fmt.Sprintf("%[1]s && %[1]s !== %[2]q", sharedLink, shared))
	visit(t, lab.browser, host.MustEval("() => "+sharedLink).Str(), false).awaitText("Rematch")
}

func TestASocketCarriesNoOtherPrivateView(t *testing.T) {
	slow(t)
	play, _ := startPlay(t, nil, tug)
	author := dial(t, play.URL().String(), "author")
	link := author.find(`http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/`)
	ada, bo, spy := dial(t, link, "ada"), dial(t, link, "bo"), dial(t, link, "spy")
	lobby, keys := ada.find(`lobby-[\w-]+`), ada.find(`keyboard-[\w-]+`)
	ada.send(lobby, `{"type":"on","name":"Ada","joined":true}`)
	adasOrigin := strings.TrimPrefix(ada.find(`seat 0: [\w-]+`), "seat 0: ")
	bo.send(lobby, `{"type":"on","name":"Bo","joined":true}`)
	ada.find("Ready")
	ada.send(keys, `{"type":"down","key":" "}`)
	bo.find("Playing")

	// Knowing Ada's origin gives neither her seat nor her view.
	poser := dial(t, link, adasOrigin)
	for _, field := range []string{"origin", "Origin", "ORIGIN"} {
		as := `,"` + field + `":"` + adasOrigin + `"}`
		spy.send(spy.find(`frame-[\w-]+`), `{"type":"hello"`+as)
		spy.send(keys, `{"type":"down","key":"ArrowLeft"`+as)
		spy.send(lobby, `{"type":"off"`+as)
	}
	spy.send(lobby, `{"type":"on"}`)
	bo.find("Playing[^{]*watching 1") // the spy, who is thus done
	bo.send(keys, `{"type":"down","key":"ArrowRight"}`)

	for guest, forbidden := range map[*socket][]string{
		ada: {"seat 1"}, bo: {"seat 0", adasOrigin}, spy: {"secret", adasOrigin}, poser: {"secret"},
	} {
		guest.find(`cx=\\"210`)
		for _, text := range append(forbidden, "not for guests", "func ", "Paused", `cx=\"190`) {
			if strings.Contains(guest.read.String(), text) {
				t.Errorf("a guest was sent %q in:\n%s", text, guest.read.String())
			}
		}
	}
}

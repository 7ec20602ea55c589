package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// patientTug is the tug of war with a grace that outlasts a busy machine.
func patientTug(t *testing.T) (path string) {
	data, err := os.ReadFile(tug)
	must(t, err)
	path = filepath.Join(t.TempDir(), "tug.md")
	must(t, os.WriteFile(path, []byte(strings.Replace(string(data), "6 * time.Second", "time.Hour", 1)), 0o600))
	return path
}

func (b *tab) awaitBanner(text string) {
	b.t.Helper()
	b.await("the banner "+text, fmt.Sprintf(`document.querySelector("#banner").textContent.includes(%q)`, text))
}

func TestAGuestKeepsItsSeat(t *testing.T) {
	slow(t)
	play, pid := startPlay(t, nil, patientTug(t))
	link, err := url.Parse(dial(t, play.URL().String(), "author").find(`http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/`))
	must(t, err)
	browser := startBrowser(t)
	join := func(link, name string) *tab {
		guest := visit(t, browser, "data:text/html,Before", false)
		guest.MustWaitLoad().MustNavigate(link)
		guest.MustElement("input").MustInput(name).MustType(input.Enter)
		guest.awaitText("secret of seat")
		return guest
	}
	wifi := startNetwork(t, link, true)
	ada, bo := join(link.String(), "Ada"), join(wifi.link, "Bo")
	ada.awaitText("Ready")
	ada.Keyboard.MustType(input.Space)
	knot := 200
	pulls := func(guest *tab, by int) {
		t.Helper()
		guest.await("the match, and the keys", `document.body.textContent.includes("Playing") && document.activeElement.ariaPressed === "true"`)
		guest.Keyboard.MustType(input.ArrowLeft)
		knot += by
		ada.awaitKnot(knot)
	}
	goesBackAndForward := func(guest, other *tab, name string, wantCached bool) {
		t.Helper()
		guest.leaveBy("window.isCached = true; history.back()")
		other.awaitText("Paused until " + name)
		// A page that follows within a second has always had the last one's origin.
		guest.await("a while on the page before", `location.protocol === "data:" && (window.since ??= Date.now()) < Date.now() - 1100`)
		guest.leaveBy("history.forward()")
		other.awaitText("Playing")
		guest.await("the game", `document.querySelector("[data-joined]")`)
		guest.expect(fmt.Sprint("a page from the cache: ", wantCached), fmt.Sprint("Boolean(window.isCached) === ", wantCached))
	}

	goesBackAndForward(ada, bo, "Ada", false)
	pulls(ada, -10)
	goesBackAndForward(bo, ada, "Bo", true)
	pulls(bo, 10)

	// A server that does not get to run blames no guest for the silence.
	ada.MustEval(`() => new MutationObserver(() => { window.sawPause ||= document.body.textContent.includes("Paused") })
		.observe(document.body, {subtree: true, characterData: true, childList: true})`)
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	resume := sync.OnceFunc(func() { must(t, syscall.Kill(pid, syscall.SIGCONT)) })
	defer resume()
	ada.awaitBanner("Waiting for the network")
	bo.awaitBanner("Waiting for the network")
	resume()
	pulls(bo, 10)
	ada.expect("no pause", "!window.sawPause")

	// The pause does not wait for the connection to be given up, which then goes on.
	bo.MustEval(`() => {
		window.WebSocket = new Proxy(WebSocket, {construct: (Real, args) => { window.reopened = true; return new Real(...args) }});
	}`)
	wifi.lose()
	ada.awaitText("Paused until Bo")
	bo.awaitBanner("Waiting for the network")
	wifi.restore()
	bo.await("no banner", `!document.querySelector("#banner").textContent`)
	ada.awaitText("Playing")
	pulls(bo, 10)
	bo.expect("the same connection", "!window.reopened")

	// Bo does not hear of the end, and finds the port closed.
	wifi.lose()
	play.Signal(os.Interrupt)
	ada.awaitBanner("This link has ended. Ask")
	wifi.reset()
	wifi.restore()
	bo.awaitBanner("ask for a new link")
	bo.screenshot("out-of-reach")
}

package e2e

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

var portsTried atomic.Int64

// freeAddr returns a loopback address on which nothing listens just now. Its port is below
// those that Linux gives out, so no other socket takes it before its server has started.
func freeAddr(t testing.TB) string {
	t.Helper()
	const first, count = 20_000, 10_000
	for range count {
		port := first + (int64(os.Getpid())*100+portsTried.Add(1))%count
		if listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			must(t, listener.Close())
			return listener.Addr().String()
		}
	}
	t.Fatal("no port is free")
	return ""
}

func serveTLS(t testing.TB, handler http.Handler) (link string) {
	server := httptest.NewUnstartedServer(handler)
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // Chromium breaks off each first handshake.
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL
}

// startTLSProxy offers addr under the link's prefix, and can cut all connections.
func startTLSProxy(t testing.TB, addr string) (link string, cut func()) {
	var upstream sync.Map
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: addr})
	proxy.Transport = &http.Transport{DialContext: func(ctx context.Context, network, addr string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, addr)
		if err == nil {
			upstream.Store(conn, true)
		}
		return conn, err
	}}
	return serveTLS(t, http.StripPrefix("/games", proxy)) + "/games/", func() {
		for conn := range upstream.Range {
			_ = conn.(net.Conn).Close() // It may be closed already.
		}
	}
}

func TestPlayFollowsItsFileBehindAProxy(t *testing.T) {
	slow(t)
	data, err := os.ReadFile(tug)
	must(t, err)
	text, path := string(data), filepath.Join(t.TempDir(), "tug.md")
	save := func(old, next string) { // by renaming, as many editors do
		text = strings.Replace(text, old, next, 1)
		must(t, os.WriteFile(path+"~", []byte(text), 0o600))
		must(t, os.Rename(path+"~", path))
	}
	other := serveTLS(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the page loaded something from another site") }))
	save("```go", "![A picture]("+other+"/picture.png)\n\n```go")
	addr := freeAddr(t)
	public, cut := startTLSProxy(t, addr)
	play, _ := startPlay(t, []string{"GAMEBOOK_SHARE_URL=" + public}, "--watch", "--addr", addr, path)
	browser := startBrowser(t).MustIgnoreCertErrors(true) // of the proxy above
	left, right := visit(t, browser, play.URL().String(), false), visit(t, browser, play.URL().String(), true)
	left.awaitText("Anyone who has this link")
	left.await("prose, coloured code and output", `document.querySelector("h1").textContent === "Tug of war" &&
		document.querySelector(".code .keyword").textContent === "const" && document.querySelector(".stdout").textContent === "not for guests"`)
	left.await("the picture to be refused", `document.querySelector(".prose img").complete`)
	left.MustElementR("button", "Join").MustClick()
	left.awaitText("secret of seat 0")
	right.MustElementR("button", "Join").MustTap()
	left.awaitText("Ready")
	right.expect("a page that fits", "document.documentElement.scrollWidth <= 375")
	left.Keyboard.MustType(input.Space, input.ArrowLeft)
	right.awaitKnot(190)
	pull := func(to int) {
		t.Helper()
		left.Keyboard.MustType(input.ArrowLeft)
		right.awaitKnot(to)
	}

	save("10.0", "20.0")
	left.awaitText("strength 20")
	pull(170)
	if runs := strings.Count(play.Output(), "Running "); runs != 1 {
		t.Errorf("%d cells ran again, want 1", runs)
	}

	save("20.0", "twenty")
	left.awaitText("The last good code is still running.")
	left.await("the error at its cell", `document.querySelector(".error")?.textContent.includes("tug.md:8:18: undefined: twenty")`)
	pull(150)
	left.MustEval("() => scrollTo(0, 0)")
	left.screenshotInBothThemes("play-error")
	right.MustEval("() => scrollTo(0, 0)")
	right.screenshotInBothThemes("play-phone")
	save("twenty", "20.0")
	left.await("no error", `!document.querySelector(".error") && !document.querySelector("#banner").textContent`)

	// A mistake in the cell that shows the game leaves the game there.
	save("widgets.Show(lobby, keys, game)", "widgets.Show(lobby, keys, gmae)")
	left.awaitText("undefined: gmae")
	pull(130)
	save("gmae", "game")
	save("Space starts", "The space bar starts")
	left.awaitText("The space bar starts")

	left.MustEval(`() => new MutationObserver(() => { window.sawCut ||= document.body.textContent.includes("Reconnecting") })
		.observe(document.querySelector("#banner"), {childList: true})`)
	right.MustEval(`() => addEventListener("gamebook-reconnected", () => { window.isBack = true })`)
	cut()
	right.await("a new connection", "window.isBack")
	left.await("the match to go on", `window.sawCut && !document.querySelector("#banner").textContent`)
	labtest.Await(t, "a pull after the cut", func() bool {
		left.Keyboard.MustType(input.ArrowLeft)
		return !right.MustHas(`circle[cx="130"]`)
	})

	// Deleting a cell stops what it began, and a cell that never ends does not block a save.
	shared := visit(t, browser, left.MustEval(`() => document.querySelector(".gamebook-share a").href`).Str(), false)
	shared.awaitText("strength 20")
	save("```go\nwidgets.Share(", "```text\nwidgets.Share(")
	shared.awaitText("This link has ended.")
	text += "\n```go\nfmt.Println(\"waiting at\", strength)\nfor range widgets.Stream(keys) {\n}\n```\n"
	save("", "")
	left.awaitText("waiting at 20")
	save("20.0", "30.0")
	left.awaitText("waiting at 30")

	if status := play.Signal(os.Interrupt); status != 0 {
		t.Errorf("Ctrl-C gave the status %d", status)
	}
	left.awaitText("This link has ended.")
}

func TestTheTutorialPlaysWithoutJupyter(t *testing.T) {
	slow(t)
	// A machine with Go and its C compiler alone. It shares all caches but JupyterLab.
	home, bin, cache := t.TempDir(), t.TempDir(), t.TempDir()
	for _, name := range []string{"go", "gcc", "as", "ld", "ld.gold", "ld.bfd", "sh"} {
		if path, err := exec.LookPath(name); err == nil {
			must(t, os.Symlink(path, filepath.Join(bin, name)))
		}
	}
	usual, err := os.UserCacheDir()
	must(t, err)
	must(t, os.Mkdir(filepath.Join(cache, "gamebook"), 0o700))
	entries, _ := os.ReadDir(filepath.Join(usual, "gamebook")) // With none, the test is only slower.
	for _, entry := range entries {
		if entry.Name() != "lab" {
			must(t, os.Symlink(filepath.Join(usual, "gamebook", entry.Name()), filepath.Join(cache, "gamebook", entry.Name())))
		}
	}
	cmd := exec.Command(gamebook(t), "--no-browser")
	cmd.Env = append(goEnvironment(t), "HOME="+home, "PATH="+bin, "XDG_CACHE_HOME="+cache)
	run(t, "", cmd.Env, "go", "telemetry", "off") // It would write to home while that is removed.
	launcher := labtest.Start(t, cmd)
	launcher.Await("the link", func() bool { return strings.Contains(launcher.Output(), "Ctrl-C") })
	why, rest, _ := strings.Cut(launcher.Output(), "http://127.0.0.1")
	if !strings.Contains(why, "JupyterLab cannot be set up: none of") {
		t.Errorf("it gave no reason:\n%s", launcher.Output())
	}

	page := visit(t, startBrowser(t), "http://127.0.0.1"+strings.Fields(rest)[0], true)
	picture := func(text string) string {
		found := fmt.Sprintf(`[...document.querySelectorAll("svg")].find((e) => e.textContent.includes(%q))`, text)
		page.await(text, found)
		return found
	}
	page.MustElementByJS("() => " + picture("The left seat is open") + `.closest("section").querySelector("button")`).MustTap()
	picture("The right seat is open")
	page.await("a pad, and no error", `document.querySelector(".gamebook-pad") && !document.querySelector(".error")`)
	page.screenshot("tutorial-on-a-phone")
}

// goEnvironment keeps Go's settings and caches where the home folder is another.
func goEnvironment(t testing.TB) []string {
	env := os.Environ()
	for _, name := range []string{"GOCACHE", "GOENV", "GOMODCACHE"} {
		env = append(env, name+"="+strings.TrimSpace(run(t, "", nil, "go", "env", name)))
	}
	return append(env, "XDG_CONFIG_HOME=", "XDG_DATA_HOME=")
}

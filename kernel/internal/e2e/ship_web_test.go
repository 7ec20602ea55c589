package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// serveSite is a static host that has a folder under both a/ and b/, and knows only the commonest types.
func serveSite(t testing.TB, dir string) (link string) {
	mux := http.NewServeMux()
	for _, prefix := range []string{"/games/a/", "/games/b/"} {
		mux.Handle(prefix, http.StripPrefix(prefix, http.FileServer(http.Dir(dir))))
	}
	mux.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("the page asked for %s, outside its folder", r.URL)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/games/"
}

func unpack(t testing.TB, packed []byte) []byte {
	t.Helper()
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	content, err := io.ReadAll(reader)
	must(t, err)
	return content
}

func TestPongAsAPage(t *testing.T) {
	site := build(t, "--web", tutorial)
	expectNoneIn(t, site, builderPaths(t)...)
	browser, link := startBrowser(t), serveSite(t, site)+"a/"
	left, right := seatBothAtPong(t, browser, link)
	left.screenshot("page-pong")
	right.expect("nothing from another site", `performance.getEntriesByType("resource").every(({name}) => name.startsWith(location.origin))`)

	left.MustClose()
	right.sees("The left seat is open")
	right.expect("the same score", score(gameOutput)+" > 0")
	right.holdUntil(input.ArrowUp, "the paddle to rise", paddleY(gameOutput, 1)+" === 0")

	alone := player{visit(t, browser, "about:blank", false)}
	alone.MustEvalOnNewDocument("delete window.SharedWorker")
	alone.MustNavigate(link)
	alone.await("a game of its own", gamePicture+" && "+paddleY(gameOutput, 1)+" === 80")

	visit(t, browser, "file://"+filepath.Join(site, "index.html"), false).awaitText("only from a web server")
}

func TestSnakeAsAPage(t *testing.T) {
	host := serveSite(t, build(t, "--web", gameWith(t, "snake", snakeRig)))
	game := &arcade{t: t, browser: startBrowser(t), link: host + "a/"}
	playSnakeTwice(game)
	for _, page := range game.browser.MustPages() {
		if strings.HasPrefix(page.MustInfo().URL, host) {
			page.MustClose()
		}
	}
	// A worker of its own has nothing but what the browser has stored.
	p := player{visit(t, game.browser, "about:blank", false)}
	p.MustEvalOnNewDocument("delete window.SharedWorker")
	for site, want := range map[string]string{"a/": "Games 2,", "b/": "Best 0"} {
		p.MustNavigate(host + site)
		p.sees(want)
	}
}

func TestAPageHasKnobsTimeSoundAndFiles(t *testing.T) {
	dir := t.TempDir()
	notebook := filepath.Join(dir, "parts.ipynb")
	must(t, os.WriteFile(filepath.Join(dir, "level.txt"), []byte("first level"), 0o600))
	writeNotebook(t, notebook, "play", `var stride = 1.0
type Walker struct{ Steps float64; Speaker *sound.Speaker }
func (w *Walker) Handle(c *actor.Context, msg any) {
	if _, ok := msg.(widgets.Click); ok {
		w.Steps += stride
		w.Speaker.Play(sound.Tone{Hz: 440, Length: time.Second / 10})
	}
}
func (w *Walker) View() any { return fmt.Sprint("walked ", w.Steps, ".") }
step, speaker := widgets.NewButton("Walk"), sound.NewSpeaker()
walker := actor.Start(&Walker{Speaker: speaker}, step)
level, _ := os.ReadFile("level.txt")
fmt.Println(string(level))
widgets.Show(timeline.New(walker), widgets.NewKnob("stride", &stride, 1, 5), speaker)
widgets.Share(step, walker)`)
	site := build(t, "--web", notebook)
	p := player{visit(t, startBrowser(t), "about:blank", false)}
	p.MustEvalOnNewDocument(`{
		const {start} = AudioScheduledSourceNode.prototype;
		AudioScheduledSourceNode.prototype.start = function (...values) { window.hasSounded = true; return start.apply(this, values) };
	}`)
	p.MustNavigate(serveSite(t, site) + "a/")
	p.awaitText("first level")
	p.sees("A link for friends needs a server")
	p.control("Walk").MustClick()
	p.sees("walked 1.")
	slide := func(index int, key input.Key) {
		p.MustElementByJS(fmt.Sprintf(`() => document.querySelectorAll("input[type=range]")[%d]`, index)).MustFocus()
		p.Keyboard.MustType(key)
	}
	slide(1, input.End)
	p.sees("stride = 5")
	p.control("Walk").MustClick()
	p.sees("walked 6.")
	p.await("a sound", "window.hasSounded")
	p.control("Pause").MustClick()
	p.control("Resume")
	slide(0, input.Home)
	p.await("an earlier state", `/walked [01]\./.test(document.body.textContent)`)
	p.screenshot("page-parts")

	own := filepath.Join(site, "CNAME")
	must(t, os.WriteFile(own, nil, 0o600))
	writeNotebook(t, notebook, "first", "1", "second", `import "golang.org/x/sys/unix"
unix.Getpid()`)
	expectRefusal(t, []string{"build", "--web", "-o", site, notebook}, "cell[2]", "unix")
	p.MustReload()
	p.awaitText("first level")
	writeNotebook(t, notebook, "play", `fmt.Println("second build")`)
	run(t, "", nil, gamebook(t), "build", "--web", "-o", site, notebook)
	programs, _ := filepath.Glob(filepath.Join(site, "*.game"))
	if _, err := os.Stat(own); err != nil || len(programs) != 1 {
		t.Errorf("a second build left the programs %v, and of the user's file: %v", programs, err)
	}
}

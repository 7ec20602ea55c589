package e2e

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// In both, a key moves a paddle on a court, and nothing else happens.
const (
	ourPaddle = `keys, frame, x := widgets.NewKeyboard(), widgets.NewFrame(), 0
draw := func() {
	frame.Render(scene.New(400, 200, scene.Rect{W: 400, H: 200, Fill: "navy"}, scene.Rect{X: float64(x), Y: 80, W: 4, H: 40, Fill: "gold"}))
}
draw()
widgets.Show(keys, frame)
widgets.Listen(func(e widgets.Event) {
	if _, ok := e.(widgets.KeyDown); ok {
		x += 2
		draw()
	}
}, keys)`

	ipycanvasPaddle = `from ipycanvas import Canvas, hold_canvas
canvas, x = Canvas(width=400, height=200), 0
def draw(*key):
    global x
    x += 2
    with hold_canvas():
        canvas.fill_style = "navy"
        canvas.fill_rect(0, 0, 400, 200)
        canvas.fill_style = "gold"
        canvas.fill_rect(x, 80, 4, 40)
draw()
canvas.on_key_down(draw)
canvas`
)

// writePaddle saves paddle.ipynb, whose one cell has the id play.
func writePaddle(b *testing.B, kernel, code string) (dir string, notebook notebookFile) {
	dir = b.TempDir()
	cell := map[string]any{"id": "play", "cell_type": "code", "source": []string{code}, "metadata": struct{}{}, "outputs": []any{}, "execution_count": nil}
	spec := map[string]string{"name": kernel, "display_name": kernel}
	data, err := json.Marshal(map[string]any{"cells": []any{cell}, "nbformat": 4, "nbformat_minor": 5, "metadata": map[string]any{"kernelspec": spec}})
	must(b, err)
	must(b, os.WriteFile(filepath.Join(dir, "paddle.ipynb"), data, 0o600))
	return dir, readNotebook(b, filepath.Join(dir, "paddle.ipynb"))
}

// startStockJupyter serves dir with ipycanvas. Its only settings keep it off the internet.
func startStockJupyter(b *testing.B, dir string) (link string) {
	cache, err := os.UserCacheDir()
	must(b, err)
	prefix := filepath.Join(cache, "gamebook-tests", "ipycanvas-0.14")
	program := filepath.Join(prefix, "bin", "jupyter-lab")
	if _, err := os.Stat(program); err != nil {
		run(b, "", nil, "micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "jupyterlab=4.6", "ipycanvas=0.14")
	}
	addr, token := freeAddr(b), rand.Text()
	host, port, err := net.SplitHostPort(addr)
	must(b, err)
	cmd := exec.Command(program, "-y", "--no-browser", "--allow-root", "--ip", host, "--port", port, "--IdentityProvider.token", token,
		"--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate", "--LabApp.extension_manager=readonly")
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + b.TempDir(), "PATH=" + filepath.Dir(program) + string(filepath.ListSeparator) + os.Getenv("PATH")}
	server := labtest.Start(b, cmd)
	server.Await("JupyterLab", func() bool { return strings.Contains(server.Output(), "is running at") })
	return fmt.Sprintf("http://%s/lab/tree/paddle.ipynb?token=%s", addr, token)
}

// keyTimer makes expectKey(), after which keyTime gives the milliseconds from a keydown until the
// browser renders the frame that holds the change. Resize observers run just then.
const keyTimer = `() => {
	const probe = document.body.appendChild(document.createElement("div"));
	Object.assign(probe.style, {position: "fixed", width: "1px", height: "1px"});
	let pressed, report, width = 1;
	const changed = () => { if (pressed) probe.style.width = ++width + "px" };
	addEventListener("keydown", (event) => { pressed = event.timeStamp }, true);
	new ResizeObserver(() => {
		if (pressed) report(performance.now() - pressed);
		pressed = undefined;
	}).observe(probe);
	window.expectKey = () => { window.keyTime = new Promise((resolve) => { report = resolve }) };

	const picture = document.querySelector(".gamebook svg");
	if (picture) new MutationObserver(changed).observe(picture, {subtree: true, attributes: true});
	const {drawImage} = CanvasRenderingContext2D.prototype; // how ipycanvas updates a view
	CanvasRenderingContext2D.prototype.drawImage = function (...given) {
		drawImage.apply(this, given);
		if (this.canvas.isConnected) changed();
	};
}`

// BenchmarkVersusKeyToPicture presses a key in each of three windows in turn.
func BenchmarkVersusKeyToPicture(b *testing.B) {
	ourDir, notebook := writePaddle(b, "gamebook", ourPaddle)
	theirDir, _ := writePaddle(b, "python3", ipycanvasPaddle)
	lab := startLab(b, ourDir)
	ourLink := lab.URL()
	ourLink.Path = "/lab/tree/paddle.ipynb"
	start := func(link, target string) *tab {
		page := lab.open(link, notebook)
		page.menu("Run", "Run All Cells")
		page.awaitCount("play", 1)
		page.await("the picture", page.in("play", ".jp-OutputArea :is(canvas, .gamebook svg)"))
		page.click("play", target)
		return page
	}
	inLab, peer := start(ourLink.String(), keyboardButton), start(startStockJupyter(b, theirDir), "canvas")
	play, _ := startPlay(b, nil, filepath.Join(ourDir, "paddle.ipynb"))
	onLink := visit(b, lab.browser, play.URL().String(), false)
	onLink.await("the picture", `document.querySelector(".gamebook svg")`)
	onLink.MustElement(keyboardButton).MustClick()

	times := map[*tab][]float64{}
	for round := range 101 {
		for _, page := range []*tab{inLab, peer, onLink} {
			if round == 0 {
				page.MustEval(keyTimer)
			}
			page.MustEval("() => expectKey()")
			// Keys fall all over the screen's refresh, at about the pace of a player.
			time.Sleep(50*time.Millisecond + time.Duration(round%17)*time.Millisecond)
			must(b, page.Keyboard.Press(input.KeyQ))
			times[page] = append(times[page], page.Timeout(patience).MustEval("() => keyTime").Num())
			must(b, page.Keyboard.Release(input.KeyQ))
		}
	}
	versus(b, comparison{work: "Key press to picture in JupyterLab", peer: "ipycanvas", unit: "ms", ours: times[inLab], theirs: times[peer], limit: 0.4})
	versus(b, comparison{work: "Key press to picture on a play link", peer: "ipycanvas", unit: "ms", ours: times[onLink], theirs: times[peer], limit: 0.25})
}

package e2e

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// hasColor is JavaScript for whether a canvas has pixels of a colour.
func hasColor(rgb string) string {
	return `[...document.querySelectorAll("canvas")].some((c) => c.width && new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer)
		.includes(new Uint32Array(Uint8Array.fromHex("` + rgb + `ff").buffer)[0]))`
}

const foxOrange, grassGreen, magenta = "f5863a", "a4e05a", "ff00ff"

// spyOnLoops keeps the sources of the music that is playing in window.loops.
const spyOnLoops = `() => {
	window.loops = new Set();
	const { start, stop } = AudioBufferSourceNode.prototype;
	AudioBufferSourceNode.prototype.start = function (...all) { if (this.loop) loops.add(this); start.apply(this, all) };
	AudioBufferSourceNode.prototype.stop = function (...all) { loops.delete(this); stop.apply(this, all) };
}`

// takeFirstCoins sees that the platformer has its pictures, its level and its music.
func (b *tab) takeFirstCoins() {
	b.t.Helper()
	b.await("the fox on the grass", hasColor(foxOrange)+" && "+hasColor(grassGreen))
	b.MustEval(spyOnLoops)
	b.MustElementR("button", "^Keyboard$").MustClick()
	must(b.t, b.Keyboard.Press(input.ArrowRight))
	b.await("three coins", `[...document.querySelectorAll('[data-kind="svg"]')].some((e) => e.textContent.includes("3 / "))`)
	b.await("the music", "[...loops][0]?.buffer.duration > 13")
}

func repaint(t testing.TB, path string) {
	t.Helper()
	sheet := image.NewNRGBA(image.Rect(0, 0, 128, 16))
	draw.Draw(sheet, sheet.Rect, image.NewUniform(color.NRGBA{255, 0, 255, 255}), image.Point{}, draw.Src)
	var out bytes.Buffer
	must(t, png.Encode(&out, sheet))
	must(t, os.WriteFile(path, out.Bytes(), 0o600))
}

func TestPlatformerPlaysRewindsAndFollowsItsFiles(t *testing.T) {
	path := gameWith(t, "platformer", "// as it is")
	game := startGame(t, path, t.TempDir())
	desk := game.enter(false)
	desk.takeFirstCoins()
	const time = `document.querySelector('.gamebook-inspector [aria-label="Time"]').value`
	desk.await("the fox to fall", "!"+time+`.endsWith("ms") && parseFloat(`+time+") > 2.8")
	must(t, desk.Keyboard.Release(input.ArrowRight))
	desk.control("Pause").MustClick()
	desk.await("the music to pause", "loops.size === 0")
	desk.control("Time").MustEval(`function () { this.value = 300; this.dispatchEvent(new Event("input", {bubbles: true})) }`)
	desk.await("a trail of the fox", gameOutput+`.querySelector("[data-trail] [data-sprite]")`)
	desk.expect("no tiles in the trail", "!"+gameOutput+`.querySelector("[data-trail] [data-tiles]")`)
	desk.screenshot("platformer-trail")

	repaint(t, filepath.Join(filepath.Dir(path), "platformer", "fox.png"))
	desk.await("the new sheet, although the game is paused", hasColor(magenta))
	desk.control("Resume").MustClick()
	desk.await("the music to go on", "loops.size === 1")

	phone := game.enter(true)
	phone.MustEval(spyOnLoops)
	phone.control("Keyboard").MustTap()
	phone.await("the music in a late tab", "loops.size === 1")
	phone.MustElement(`.gamebook-pad [data-key=" "]`).MustTap()
	phone.await("the phone's own view", "!"+gameOutput+`.textContent.includes("Tap Keyboard")`)
	phone.screenshot("platformer-phone")
}

func TestFilesAreLiveInJupyterLab(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	copyGameFiles(t, "platformer", dir)
	notebook := writeNotebook(t, filepath.Join(dir, "files.ipynb"), "show", `frame := widgets.NewFrame()
row := scene.Tiles{Sheet: scene.Sheet{URL: "platformer/fox.png", W: 16, H: 16}, Rows: slices.Repeat([][]int{make([]int, 20)}, 10)}
frame.Render(scene.New(320, 160, row, scene.Image{URL: "gone.png"}))
level, _ := scene.LoadMap("platformer/level.tmj")
frame`)
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/files.ipynb"
	first := lab.open(link.String(), notebook)
	first.awaitKernel()
	first.menu("Run", "Run All Cells")
	first.await("the foxes", hasColor(foxOrange))
	first.awaitOutput("show", "gone.png: there is no such file")
	first.screenshot("files-in-lab")
	second := lab.open(link.String(), notebook)
	second.await("the foxes in a late tab", hasColor(foxOrange))
	repaint(t, filepath.Join(dir, "platformer", "fox.png"))
	second.await("the new sheet", hasColor(magenta))
	must(t, os.WriteFile(filepath.Join(dir, "platformer", "level.tmj"), []byte("{}"), 0o600))
	second.awaitOutput("show", "platformer/level.tmj has changed since this cell loaded it")
}

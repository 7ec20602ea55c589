package browser_test

import (
	"fmt"
	"image/color"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/internal/assets/assetstest"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/sound"
)

// inFolder gives the notebook files, and stays in the folder from which the page is served.
func inFolder(t *testing.T, namesAndContents ...string) (dir string) {
	home, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	assetstest.Folder(t, namesAndContents...)
	dir = os.Getenv("PWD") // which t.Chdir sets
	t.Chdir(home)
	return dir
}

func TestTilesHaveNoSeamsInEitherPainter(t *testing.T) {
	green := color.NRGBA{G: 200, A: 255}
	inFolder(t, "tile.png", assetstest.PNG(16, 16, green))
	frame := widgets.NewFrame()
	heard := listen(t, widgets.NewPointer(frame))
	page := newNotebook(t, frame).open()
	tiles := scene.Tiles{Sheet: scene.Sheet{URL: "tile.png", W: 16, H: 16}, Rows: slices.Repeat([][]int{make([]int, 99)}, 99)}
	for i, size := range []float64{24, 7.3} {
		tiles.Size = size
		frame.Render(scene.New(200, 100, scene.Rect{W: 200, H: 100, Fill: "red"}, scene.Camera{X: 300.25, Y: 200.37, Zoom: 1.13, Objects: []scene.Renderer{tiles}}))
		page.await([]string{`document.querySelector("[data-sprite]")`, `document.querySelector("canvas")`}[i])
		page.MustEval(`async () => { await Object.assign(new Image(), {src: document.querySelector("image").getAttribute("href")}).decode(); for (const _ of [1, 2]) await new Promise(requestAnimationFrame) }`)
		shot, seams := page.pixels("svg"), 0
		for y := 4; y < shot.Bounds().Dy()-4; y++ {
			for x := 4; x < shot.Bounds().Dx()-4; x++ {
				if r, _, _, _ := shot.At(x, y).RGBA(); r > 8<<8 {
					seams++
				}
			}
		}
		if seams > 0 {
			t.Errorf("with tiles of %v, the ground shows in %d pixels", size, seams)
		}
		at := page.pixel(313, 100)
		page.Mouse.MustMoveTo(at.X, at.Y).MustClick("left")
		if e := nextOf[widgets.PointerDown](heard); math.Hypot(e.World.X-300.25-(e.X-100)/1.13, e.World.Y-200.37-(e.Y-50)/1.13) > 0.01 {
			t.Errorf("the click was %+v", e)
		}
	}
}

func TestABadFileIsNamed(t *testing.T) {
	dir := inFolder(t, "bad.ogg", "OggS and no more", "still.png", assetstest.PNG(1, 1, color.Black))
	speaker, button := sound.NewSpeaker(), widgets.NewButton("Go")
	n := newNotebook(t, widgets.Row(speaker, button, scene.New(9, 9, scene.Image{URL: "still.png"})))
	page := n.open()
	page.MustElementR("button", "Go").MustClick()
	for range 2 {
		speaker.Play(sound.File{URL: "gone.wav"}, sound.File{URL: "bad.ogg"})
	}
	page.await(`document.body.textContent.includes("cannot decode bad.ogg")`)
	assetstest.Write(t, filepath.Join(dir, "still.png"), "no picture")
	notices := func() string { return strings.Join(n.host.Record().Notices, "\n") }
	for deadline := time.Now().Add(patience); !strings.Contains(notices(), "still.png") && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	if got := notices(); strings.Count(got, "gone.wav") != 1 || strings.Count(got, "still.png") != 1 {
		t.Errorf("the notices are %q", got)
	}
}

// Headless Chromium has no pads, so these stand in for the browser's list.
func TestGamepadsAreRead(t *testing.T) {
	pads := widgets.NewGamepad()
	heard := listen(t, pads)
	page := newNotebook(t, pads).open()
	page.MustEval(`() => {
		window.pads = [null, {index: 1, connected: true, axes: [0.05, 0, 1, 0], buttons: [{}, {pressed: true}]}];
		navigator.getGamepads = () => pads;
		dispatchEvent(new Event("gamepadconnected"));
	}`)
	down, move := nextOf[widgets.PadDown](heard), nextOf[widgets.PadMove](heard)
	page.expect(`document.querySelector(".gamebook-gamepad").textContent`, "1 gamepad")
	page.MustEval(`() => pads.pop()`)
	if up, gone := nextOf[widgets.PadUp](heard), nextOf[widgets.PadStatus](heard); down.Button != "B" || down.Pad != 1 || move.Stick != "Right" || move.X != 1 || up.Button != "B" || gone.Connected {
		t.Errorf("got %+v, %+v, %+v and %+v", down, move, up, gone)
	}
}

type inspected struct {
	Name   string
	Places []scene.Vec
	lives  uint8
}

func (*inspected) Handle(*actor.Context, any) {}
func (s *inspected) View() any                { return fmt.Sprint("at ", s.Places, s.lives) }

func TestTheInspectorFoldsAndEdits(t *testing.T) {
	game := actor.Start(&inspected{Name: "<b>", Places: []scene.Vec{{X: 1, Y: 2}}, lives: 3})
	defer game.Stop()
	page := newNotebook(t, widgets.Column(game, widgets.Inspect(game))).open()
	page.await(`document.querySelector(".gamebook-inspector button")`)
	page.MustElementR("button", "Places").MustClick()
	page.MustElementR("button", "^0$").MustType(input.Enter)
	page.MustElement(`[aria-label="Y"]`).MustSelectAllText().MustInput("7.5").MustType(input.Enter)
	page.await(`document.body.textContent.includes("at [{1 7.5}] 3")`)
	page.MustElement(`[aria-label="lives"]`).MustSelectAllText().MustInput("-1").MustType(input.Enter)
	page.await(`document.body.textContent.includes("lives is a uint8")`)
	page.keep("inspector")
}

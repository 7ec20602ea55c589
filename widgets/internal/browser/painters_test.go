package browser_test

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
)

// whole returns, in base64, a message that shows one part in a widget.
func whole(widget string, part picture.Part) string {
	difference := picture.AppendDifference(nil, picture.Picture{}, picture.Picture{Views: []picture.View{{Parts: []picture.Part{part}}}})
	counts := append(binary.AppendUvarint([]byte{1, 1}, uint64(len(difference))), byte(len(widget)))
	return base64.StdEncoding.EncodeToString(slices.Concat(counts, []byte(widget), difference))
}

// An artist makes random shapes of every kind, within about 200 by 150.
type artist struct {
	*rand.Rand
	labels     int
	hasSprites bool // in place of the other shapes
}

func pick[T any](a *artist, choices ...T) T { return choices[a.IntN(len(choices))] }

var checkers = func() string {
	pixels := image.NewPaletted(image.Rect(0, 0, 24, 16), color.Palette{color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}})
	for i := range pixels.Pix {
		pixels.Pix[i] = uint8(i % 24 / 12)
	}
	var out bytes.Buffer
	_ = png.Encode(&out, pixels) // A buffer takes all.
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString(out.Bytes())
}()

// quarters has four tiles of 4×4, each with a corner that tells how it is turned.
var quarters = func() scene.Sheet {
	pixels := image.NewNRGBA(image.Rect(0, 0, 8, 8))
	for i := range 64 {
		x, y := i%8, i/8
		pixels.Set(x, y, color.NRGBA{uint8(x / 4 * 255), uint8(y / 4 * 255), 200, 255})
		if x%4 < 2 && y%4 == 1 {
			pixels.Set(x, y, color.Black)
		}
	}
	return scene.SheetOf(pixels, 4, 4)
}()

func (a *artist) objects(n, depth int) (objects []scene.Renderer) {
	for range n {
		objects = append(objects, a.object(depth))
	}
	return objects
}

func (a *artist) object(depth int) scene.Renderer {
	x, y, w, h := 180*a.Float64(), 130*a.Float64(), 10+40*a.Float64(), 10+40*a.Float64()
	fill := pick(a, "", "", "tomato", "#08f", "rgb(0 160 0 / 50%)", "gold", "none", "transparent",
		"linear-gradient(135deg, navy, gold)", "radial-gradient(at 35% 35%, red, transparent)")
	stroke, width := pick(a, "", "", "purple", "teal"), pick(a, 0, 0, 3.0, 6)
	dash, fade := pick(a, 0, 0, 0, 7.0), pick(a, 0, 0, 0, 0, 0, 0.5)
	switch kind := a.IntN(24); {
	case kind < 7 && depth > 0:
		within := a.objects(1+a.IntN(3), depth-1)
		a.labels++
		button := scene.Clickable(fmt.Sprint("button ", a.labels), within...)
		return pick[scene.Renderer](a, button, button, button, scene.Rotate(a.Float64()-0.5, within...),
			scene.Translate(x, 0, scene.Scale(-0.7, 1.2, within...)), scene.ForDevice{Desktop: within[0], Touch: scene.Rect{W: 200, H: 150}},
			scene.Group{X: w - 30, Y: h - 30, Fill: pick(a, "", "orange"), Stroke: stroke, StrokeWidth: width, Transparency: fade, Objects: within})
	case a.hasSprites:
		sprite := scene.Sprite{Sheet: quarters, N: a.IntN(4), X: x, Y: y, W: w, H: h, FlipX: a.IntN(2) == 0, FlipY: a.IntN(2) == 0, Transparency: fade}
		tiles := scene.Tiles{Sheet: quarters, X: x, Y: y, Size: w / 2, Rows: [][]int{{0, -1, 3 + scene.FlipDiagonal + scene.FlipX}, {1 + scene.FlipY, 2}}}
		return pick[scene.Renderer](a, sprite, tiles, scene.Camera{X: x, Y: y, Zoom: 1.5, Objects: []scene.Renderer{tiles}})
	case kind < 11:
		return scene.Circle{X: x, Y: y, R: pick(a, w/2, w/2, w/2, 0), Fill: fill, Stroke: stroke, StrokeWidth: width, Dash: dash, Transparency: fade}
	case kind < 14:
		return scene.Rect{X: x, Y: y, W: w, H: -h, Radius: pick(a, 0, 6.0), Fill: fill, Stroke: stroke, StrokeWidth: width, Dash: dash, Transparency: fade}
	case kind < 16:
		return scene.Line{X1: x, Y1: y, X2: x + w, Y2: y - h, Stroke: stroke, StrokeWidth: width, Dash: dash, Transparency: fade}
	case kind < 18:
		points := []scene.Vec{{X: x, Y: y}, {X: x + w, Y: y + 4}, {X: x + 5, Y: y + h}, {X: x + w, Y: y + h}}
		return scene.Polygon{Points: points, Fill: fill, Stroke: stroke, StrokeWidth: width, Dash: dash, Transparency: fade}
	case kind < 19:
		return scene.Path{D: fmt.Sprintf("M%.1f %.1fq20 40 %.1f 0", x, y, w), Fill: pick(a, "", "pink"), Stroke: stroke, StrokeWidth: width, Dash: dash}
	case kind < 22:
		return scene.Text{
			X: x, Y: y, Text: pick(a, "Go <&>", "two\nlines", " a  b"), Size: 8 + h/3, Bold: a.IntN(2) == 0, Font: pick(a, "", "monospace"),
			Align: scene.Align(a.IntN(16)), Fill: pick(a, "", "crimson"), Stroke: stroke, StrokeWidth: width / 2, Transparency: fade,
		}
	case kind < 23:
		return pick(a, scene.Image{X: x, Y: y, W: w, H: h, URL: checkers, Transparency: fade}, scene.Image{X: x, Y: y, URL: checkers})
	default:
		return markup(fmt.Sprintf(`<ellipse cx="%.1f" cy="%.1f" rx="20" ry="9" fill="olive"/>`, x, y))
	}
}

func (p tab) pixels(selector string) image.Image {
	p.t.Helper()
	decoded, err := png.Decode(bytes.NewReader(p.MustElement(selector).MustScreenshot()))
	if err != nil {
		p.t.Fatal(err)
	}
	return decoded
}

// unlike counts the pixels of a whose colour b has nowhere within one pixel, between the least and the most that it has there.
// Edges may be smoothed in other ways, but nothing may move or change its colour.
func unlike(a, b image.Image) (count int) {
	const tolerance = 40 << 8
	channels := func(c color.Color) [3]int {
		r, g, b, _ := c.RGBA()
		return [3]int{int(r), int(g), int(b)}
	}
	for y := 1; y < a.Bounds().Dy()-1; y++ {
		for x := 1; x < a.Bounds().Dx()-1; x++ {
			own := channels(a.At(x, y))
			if own == channels(b.At(x, y)) {
				continue
			}
			var below, above [3]bool
			for n := range 9 {
				for i, value := range channels(b.At(x+n%3-1, y+n/3-1)) {
					below[i], above[i] = below[i] || value <= own[i]+tolerance, above[i] || value >= own[i]-tolerance
				}
			}
			if slices.Contains(below[:], false) || slices.Contains(above[:], false) {
				count++
			}
		}
	}
	return count
}

func TestBothPaintersGiveTheSamePixelsAndClicks(t *testing.T) {
	page := newNotebook(t, widgets.NewFrame()).open()
	script, err := os.ReadFile("testdata/painters.js")
	if err != nil {
		t.Fatal(err)
	}
	page.MustEval("async () => {" + string(script) + "}")
	buttons := 0
	for seed := range uint64(20) {
		if seed == 8 {
			page.MustEval(`() => document.body.classList.add("dark")`)
		}
		a := &artist{Rand: rand.New(rand.NewPCG(seed, 0)), hasSprites: seed >= 16}
		list := drawing.Of(scene.New(200, 150, a.objects(map[bool]int{false: 24, true: 6}[a.hasSprites], 2)...))
		if page.MustEval("(message) => showBoth(message)", whole("both", picture.Part{Kind: picture.SVG, Scene: list})).Int() == 0 {
			t.Fatalf("seed %d: nothing went on a canvas", seed)
		}
		elements, canvas := page.pixels("#svg > svg"), page.pixels("#canvas > svg")
		pixels := max(unlike(elements, canvas), unlike(canvas, elements))

		clicks := page.MustEval("() => compareClicks(14)")
		buttons += clicks.Get("buttons").Int()
		// Of 120,000 pixels, a few lie on the edges of letters.
		if wrong := clicks.Get("unlike").Arr(); pixels > 30 || len(wrong) > 0 {
			page.keep(fmt.Sprint("seed-", seed))
			t.Errorf("seed %d: %d pixels differ, and the clicks %v", seed, pixels, wrong)
		}
	}
	if buttons < 300 {
		t.Errorf("only %d clicks were on buttons", buttons)
	}
}

func TestAHeavySceneGoesOnACanvasAndKeepsItsButtons(t *testing.T) {
	withDots := func(n int) scene.Scene {
		dots := make([]scene.Circle, n)
		for i := range dots {
			dots[i] = scene.Circle{X: float64(i % 50 * 4), Y: float64(i / 50 * 2), R: 1, Fill: "teal"}
		}
		return scene.New(200, 100, scene.All(dots), scene.Clickable("Deal", scene.Rect{X: 80, Y: 40, W: 40, H: 20}), scene.Text{X: 100, Y: 80, Text: "3 : 1"})
	}
	frame := widgets.NewFrame()
	frame.Render(withDots(10))
	heard := listen(t, widgets.NewPointer(frame))
	page := newNotebook(t, frame).open()
	page.MustElement(`[data-label="Deal"]`).MustFocus()
	frame.Render(withDots(2000))
	page.await(`document.querySelector("canvas") && !` + ball)
	page.expect(`[document.activeElement.ariaLabel, document.activeElement.role, document.querySelector("canvas").textContent]`, "Deal,button,3 : 1")
	page.expect(`(({width, height}) => [width, height])(document.querySelector("canvas"))`, "400,200")

	page.Keyboard.MustType(input.Enter)
	centre := page.MustElement("canvas").MustShape().OnePointInside()
	page.Mouse.MustMoveTo(centre.X, centre.Y).MustClick("left")
	for range 2 {
		if got := nextOf[widgets.Click](heard).Label; got != "Deal" {
			t.Errorf("the click was on %q", got)
		}
	}
	page.keep("heavy")

	const button = `document.querySelector("canvas").getContext("2d").getImageData(200, 100, 1, 1).data.join()`
	page.expect(button, "0,0,0,255")
	page.MustEval(`() => document.body.classList.add("dark")`)
	page.await(button + ` === "255,255,255,255"`)
	page.MustSetViewport(300, 600, 2, false)
	page.await(`document.querySelector("canvas").width === 2 * document.querySelector("svg").clientWidth`)

	frame.Render(withDots(10))
	page.await(ball + ` && !document.querySelector("canvas")`)
}

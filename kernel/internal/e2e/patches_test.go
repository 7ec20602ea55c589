package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/patch"
	"github.com/gamebook/gamebook/kernel/internal/patch/patchtest"
	"github.com/gamebook/gamebook/kernel/internal/play"
	"github.com/gamebook/gamebook/scene"
)

// pictureMessage is what the host publishes for a frame that shows s.
func pictureMessage(t testing.TB, s scene.Scene) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	must(t, encoder.Encode(map[string]any{"type": "picture", "parts": []any{map[string]string{"kind": "svg", "data": scene.SVG(s)}}}))
	return out.Bytes()
}

type noGame struct{}

func (noGame) GuestInput(string, string, []byte) {}
func (noGame) GuestArrived(string, string, bool) {}
func (noGame) GuestLeft(string)                  {}

// A gallery is a play page of frames that a test fills itself.
type gallery struct {
	*tab
	server *play.Server
}

func openGallery(t *testing.T, frames int) gallery {
	server := play.NewServer(os.DirFS(moduleRoot))
	server.Game = noGame{}
	t.Cleanup(server.Close)
	page, err := server.Open(play.Place{})
	must(t, err)
	section := play.Section{ID: "frames"}
	for i := range frames {
		section.Items = append(section.Items, play.Item{Widget: fmt.Sprint("frame-", i)})
	}
	page.SetSections([]play.Section{section})
	g := gallery{visit(t, startBrowser(t), page.Link(), false), server}
	g.await("the frames", `document.querySelector(".gamebook-frame")`)
	script, err := os.ReadFile("testdata/gallery.js")
	must(t, err)
	g.MustEval("async () => {" + string(script) + "}")
	return g
}

func (g gallery) publish(frame int, s scene.Scene) {
	g.server.Publish(engine.Picture{Widget: fmt.Sprint("frame-", frame), Shared: pictureMessage(g.t, s)})
}

// show draws a scene in each frame, and checks that the page has rebuilt the very
// text, and shows what parsing all of that would.
func (g gallery) show(scenes ...scene.Scene) {
	g.t.Helper()
	sources := make([]string, len(scenes))
	for i, s := range scenes {
		g.publish(i, s)
		sources[i] = scene.SVG(s)
	}
	if difference := g.MustEval("(sources) => compare(sources)", sources).Str(); difference != "" {
		g.t.Fatal(difference)
	}
}

func TestPatchesRebuildScenesInChromium(t *testing.T) {
	slow(t)
	const frames, steps = 12, 30
	g := openGallery(t, frames)

	// Shapes that stay keep their nodes, and a button its focus.
	dot := func(x float64) scene.Renderer { return scene.Circle{X: x, R: 1} }
	button := func(label string) scene.Renderer { return scene.Clickable(label, scene.Text{Text: label}) }
	g.show(scene.New(9, 9, dot(1), dot(2), dot(3), button("a"), button("b"), dot(4)))
	g.MustEval(`() => { window.kept = document.querySelector('[cx="3"]'); document.querySelector('[data-label="b"]').focus() }`)
	g.show(scene.New(9, 9, dot(1.5), dot(3), button("b"), scene.Rect{}, dot(4)))
	g.show(scene.New(9, 9, scene.Rotate(1, dot(7)), dot(8), dot(9), dot(3), button("c"), button("b")))
	g.expect("the same nodes", `kept === document.querySelector('[cx="3"]') && document.activeElement.dataset.label === "b"`)
	g.expect("only the first picture to be parsed", "counts.parsed === 1")
	g.MustEval("() => kept.remove()")
	g.show(scene.New(9, 9, dot(3), button("b")))

	histories := make([][]scene.Scene, frames)
	for seed := range histories {
		histories[seed] = patchtest.Scenes(uint64(seed), steps)
	}
	for step := range steps {
		var scenes []scene.Scene
		for _, history := range histories {
			scenes = append(scenes, history[step])
		}
		if step%5 == 3 { // These may be skipped by the server, or not drawn.
			for i, s := range scenes {
				g.publish(i, s)
			}
			continue
		}
		g.show(scenes...)
	}
	g.expect("nothing to have run", "!window.ran")
	parsed, patches := g.number("counts.parsed"), g.number("counts.patches")
	if parsed > frames*steps/3 || patch.Enabled() != (patches > frames*steps/2) {
		t.Errorf("of %d pictures, %v were parsed and %v came as patches", frames*steps, parsed, patches)
	}
}

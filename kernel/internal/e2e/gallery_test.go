package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/gamebook/gamebook/internal/drawing"
	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/scene"
)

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
	server := play.NewServer(os.DirFS(filepath.Join(moduleRoot, "widgets/internal/browser")))
	server.Game = noGame{}
	t.Cleanup(server.Close)
	page, err := server.Open(play.Place{})
	must(t, err)
	section := tabs.Section{ID: "frames"}
	for i := range frames {
		section.Items = append(section.Items, tabs.Item{Widget: fmt.Sprint("frame-", i)})
	}
	page.SetSections([]tabs.Section{section})
	g := gallery{visit(t, startBrowser(t), page.Link(), false), server}
	g.await("the frames", `document.querySelector(".gamebook-frame")`)
	script, err := os.ReadFile("testdata/gallery.js")
	must(t, err)
	g.MustEval("async () => {" + string(script) + "}")
	return g
}

// pictureOf is what the host publishes for a frame that shows s.
func pictureOf(widget string, s scene.Scene) []picture.Picture {
	return []picture.Picture{{Widget: widget, Views: []picture.View{{Parts: []picture.Part{{Kind: picture.SVG, Scene: drawing.Of(s)}}}}}}
}

func (g gallery) publish(frame int, s scene.Scene) {
	g.server.Publish(pictureOf(fmt.Sprint("frame-", frame), s))
}

// show draws a scene in each frame, and checks that the page comes to show
// what parsing its SVG would.
func (g gallery) show(scenes ...scene.Scene) {
	g.t.Helper()
	sources := make([]string, len(scenes))
	for i, s := range scenes {
		g.publish(i, s)
		sources[i] = scene.SVG(s)
	}
	if difference := g.MustEval("(...given) => compare(...given)", sources, patience.Milliseconds()).Str(); difference != "" {
		g.t.Fatal(difference)
	}
}

func TestDifferencesRebuildScenesInChromium(t *testing.T) {
	slow(t)
	const frames, steps = 12, 30
	g := openGallery(t, frames)

	// Shapes that stay keep their nodes, and a button its focus.
	dot := func(x float64) scene.Renderer { return scene.Circle{X: x, R: 1} }
	ring := scene.Circle{X: 3, R: 1, Fill: "none"}
	button := func(label string) scene.Renderer { return scene.Clickable(label, scene.Text{Text: label}) }
	g.show(scene.New(9, 9, dot(1), dot(2), ring, button("a"), button("b"), dot(4)))
	g.MustEval(`() => { window.kept = document.querySelector('[cx="3"]'); document.querySelector('[data-label="b"]').focus() }`)
	g.show(scene.New(9, 9, dot(1.5), ring, button("b"), scene.Rect{}, dot(4)))
	g.show(scene.New(9, 9, scene.Rotate(1, dot(7)), dot(8), scene.Line{}, ring, button("c"), button("b")))
	g.expect("the same nodes", `kept === document.querySelector('[cx="3"]') && document.activeElement.dataset.label === "b"`)
	g.expect("nothing to be parsed", "counts.parsed === 0")
	g.MustEval("() => kept.remove()")
	g.show(scene.New(9, 9, ring, dot(8), dot(9), button("b")))

	histories := make([][]scene.Scene, frames)
	for seed := range histories {
		histories[seed] = tabstest.Scenes(uint64(seed), steps)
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
}

package e2e

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	svg "github.com/ajstarks/svgo/float"
	"github.com/coder/websocket"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/scene"
)

// orbit returns circles of which every one moves from step to step.
func orbit(n, step int) []scene.Circle {
	circles := make([]scene.Circle, n)
	for i := range circles {
		x, y := math.Sincos(float64(i) + float64(step)/60)
		circles[i] = scene.Circle{X: 200 + 190*x, Y: 100 + 90*y, R: 2, Fill: "tomato"}
	}
	return circles
}

// A cost is that of one picture.
type cost struct{ micros, allocations float64 }

func costOf(pictures int, work func()) cost {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	work()
	took := time.Since(start)
	runtime.ReadMemStats(&after)
	return cost{took.Seconds() * 1e6 / float64(pictures), float64(after.Mallocs-before.Mallocs) / float64(pictures)}
}

// A counter is a tabs.Transport that passes on the size of each message.
type counter chan int

func (c counter) Send(m tabs.Message) error {
	c <- len(m.Data)
	return nil
}

func (counter) Close(string) {}

// wireCost runs from a scene in the host to a tab's message in the kernel, with a buffer for the pipe between them.
func wireCost(b *testing.B, steps [2][]scene.Circle, pictures int) (c cost, messageBytes int) {
	page, sizes := tabs.NewPage(nil), make(counter)
	page.SetWidgets([]string{"frame"})
	defer page.Join(tabs.Notebook, sizes).Leave()

	var pipe bytes.Buffer
	var marshalled []byte
	marker := protocol.NewMarker()
	encoder, left := protocol.NewEncoder(&pipe, marker), pictures
	sendNext := func() {
		left--
		if left >= 0 {
			marshalled = picture.Marshal(marshalled[:0], pictureOf("frame", scene.New(400, 200, scene.All(steps[left%2]))))
			must(b, encoder.Encode(&protocol.Event{Pictures: marshalled}))
		}
	}
	c = costOf(pictures, func() {
		sendNext()
		must(b, protocol.Decode(&pipe, marker, func([]byte) {}, func(e *protocol.Event) {
			received, err := picture.Unmarshal(e.Pictures)
			must(b, err)
			page.Publish(received)
			messageBytes = <-sizes
			sendNext()
		}))
	})
	return c, messageBytes
}

func svgoCost(steps [2][]scene.Circle, pictures int) cost {
	var out bytes.Buffer
	return costOf(pictures, func() {
		for i := range pictures {
			out.Reset()
			document := svg.New(&out)
			document.Start(400, 200)
			for _, c := range steps[i%2] {
				document.Circle(c.X, c.Y, c.R, `fill="tomato"`)
			}
			document.End()
		}
	})
}

// BenchmarkVersusSceneToWire leaves out system calls on both sides.
func BenchmarkVersusSceneToWire(b *testing.B) {
	for _, shapes := range []int{1000, 10_000} {
		pictures := 100_000 / shapes
		steps := [2][]scene.Circle{orbit(shapes, 0), orbit(shapes, 1)}
		var ours, theirs, drawing, allocations, sizes []float64
		for range 21 {
			wire, size := wireCost(b, steps, pictures)
			ours, theirs = append(ours, wire.micros), append(theirs, svgoCost(steps, pictures).micros)
			drawing = append(drawing, costOf(pictures, func() {
				for i := range pictures {
					scene.SVG(scene.New(400, 200, scene.All(steps[i%2])))
				}
			}).micros)
			allocations, sizes = append(allocations, wire.allocations), append(sizes, float64(size)/float64(shapes))
		}
		work := fmt.Sprintf("%d,000 moving shapes", shapes/1000)
		versus(b, comparison{work: "Scene to wire, " + work, peer: "svgo", unit: "µs", ours: ours, theirs: theirs, limit: 0.3})
		versus(b, comparison{work: "  to an SVG document instead", peer: "svgo", unit: "µs", ours: drawing, theirs: theirs, limit: 0.5})
		versus(b, comparison{work: "  bytes for each shape", peer: "the aim", unit: "B", ours: sizes, theirs: []float64{6}, limit: 1})
		figure(b, "Allocations for a picture of "+work, median(allocations), "")
	}
}

// BenchmarkVersusPongBytes watches the tutorial's rally, in which the ball and both paddles move.
func BenchmarkVersusPongBytes(b *testing.B) {
	const frames = 300
	play, _ := startPlay(b, nil, tutorial)
	guest := dial(b, play.URL().String(), "guest")
	var sent, whole []float64
	for held := (tabstest.Guest{}); len(sent) < frames; {
		kind, data, err := guest.Read(b.Context())
		must(b, err)
		if kind != websocket.MessageBinary {
			continue
		}
		pictures, err := held.Pictures(data)
		must(b, err)
		if len(pictures) != 1 || len(pictures[0].Views[0].Parts) != 1 || pictures[0].Views[0].Parts[0].Scene == nil {
			continue
		}
		// Of the pictures with a ball and a score, only the rally's has no caption.
		if document := pictures[0].Views[0].Parts[0].Scene.SVG(); strings.Count(document, "<text") == 2 && !strings.Contains(document, `y="80" width="2"`) {
			sent, whole = append(sent, float64(len(data))), append(whole, float64(len(document)))
		}
	}
	versus(b, comparison{work: "Bytes per Pong frame on a play link", peer: "the whole SVG", unit: "B", ours: sent, theirs: whole, limit: 0.2})
	play.Signal(os.Interrupt)

	notebook := readNotebook(b, tutorial)
	lab := startLab(b)
	page := lab.open(lab.URL().String(), notebook)
	page.menu("Run", "Run All Cells")
	page.awaitCount("rewind", len(notebook.codeCells()))
	var contents, envelopes []float64
	page.EachEvent(func(e *proto.NetworkWebSocketFrameReceived) (done bool) {
		frame, _ := base64.StdEncoding.DecodeString(e.Response.PayloadData) // Only a kernel's frames matter, and they are binary.
		if start := bytes.Index(frame, []byte(`{"comm_id":`)); start >= 0 && bytes.Contains(frame, []byte(`"custom"`)) {
			contents, envelopes = append(contents, float64(len(frame)-start)), append(envelopes, float64(start))
		}
		return len(contents) == frames
	})()
	versus(b, comparison{work: "Bytes per Pong frame in JupyterLab", peer: "the whole SVG", unit: "B", ours: contents, theirs: whole, limit: 0.2})
	figure(b, "Jupyter's header around each such frame", median(envelopes), "B")
}

// BenchmarkVersusScreen counts the pictures that a tab draws of a game with 60 ticks a second.
func BenchmarkVersusScreen(b *testing.B) {
	play, _ := startPlay(b, nil, "testdata/swarms.md")
	page := visit(b, startBrowser(b), play.URL().String(), false)
	page.await("the keyboard", fmt.Sprintf("document.querySelector(%q)", keyboardButton))
	page.MustElement(keyboardButton).MustClick()
	page.await("the picture", `document.querySelector(".gamebook svg")`)
	page.MustEval(countFrames)
	for _, what := range []string{"a snake with 150 sparks", "60 turning rocks and 40 shots", "1,000 moving shapes"} {
		page.await(what, fmt.Sprintf(`document.querySelector('[data-kind="svg"]').textContent === %q`, what))
		var rates []float64
		for range 9 {
			rates = append(rates, page.framesInASecond())
		}
		figure(b, "Frames drawn of "+what, median(rates), "a second")
		page.Keyboard.MustType(' ')
	}
}

// countFrames counts the animation frames in which a picture has changed, as elements or on a canvas.
const countFrames = `() => {
	const picture = document.querySelector('[data-kind="svg"]');
	picture.scrollIntoView({block: "center"});
	window.drawn = 0;
	let hasChanged = false;
	const count = () => { hasChanged = true };
	const frame = () => {
		if (hasChanged) drawn++;
		hasChanged = false;
		requestAnimationFrame(frame);
	};
	frame();
	new MutationObserver(count).observe(picture, {subtree: true, attributes: true, childList: true});
	const { clearRect } = CanvasRenderingContext2D.prototype;
	CanvasRenderingContext2D.prototype.clearRect = function (...box) { count(); clearRect.apply(this, box) };
}`

func (b *tab) framesInASecond() float64 {
	return b.MustEval(`async () => {
		const [before, start] = [drawn, performance.now()];
		await new Promise((resolve) => setTimeout(resolve, 1000));
		return (drawn - before) * 1000 / (performance.now() - start);
	}`).Num()
}

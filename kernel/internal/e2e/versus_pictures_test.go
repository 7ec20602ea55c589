package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	svg "github.com/ajstarks/svgo/float"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/patch"
	"github.com/gamebook/gamebook/kernel/internal/patch/patchtest"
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

// hostCost runs from Render to the host's message. No package may import both the
// host's widgets and the kernel, so this part is a benchmark of its own.
func hostCost(b *testing.B, program string, shapes, pictures int) cost {
	printed := run(b, "", nil, program, "-test.run=^$", fmt.Sprintf("-test.bench=SceneToMessage/^%d$", shapes), fmt.Sprintf("-test.benchtime=%dx", pictures))
	match := regexp.MustCompile(`([\d.]+) ns/op.*\s(\d+) allocs/op`).FindStringSubmatch(printed)
	if match == nil {
		b.Fatalf("no result in:\n%s", printed)
	}
	nanos, err := strconv.ParseFloat(match[1], 64)
	must(b, err)
	allocations, err := strconv.ParseFloat(match[2], 64)
	must(b, err)
	return cost{nanos / 1000, allocations}
}

// kernelCost runs from the host's message to the patch, with a buffer for the pipe between them.
func kernelCost(b *testing.B, messages [2][]byte, pictures int) (c cost, patchBytes int) {
	var pipe bytes.Buffer
	marker := protocol.NewMarker()
	encoder, left := protocol.NewEncoder(&pipe, marker), pictures
	sendNext := func() {
		if left--; left >= 0 {
			must(b, encoder.Encode(&protocol.Event{Picture: &protocol.Picture{Shared: messages[left%2]}}))
		}
	}
	var stream patch.Stream
	stream.Next(messages[pictures%2])
	c = costOf(pictures, func() {
		sendNext()
		must(b, protocol.Decode(&pipe, marker, func([]byte) {}, func(e *protocol.Event) {
			patchBytes = len(stream.Next(e.Picture.Shared))
			sendNext()
		}))
	})
	return c, patchBytes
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
	program := filepath.Join(b.TempDir(), "hosted")
	run(b, moduleRoot, nil, "go", "test", "-c", "-o", program, "./widgets/internal/hosted")
	for _, shapes := range []int{1000, 10_000} {
		pictures := 100_000 / shapes
		steps := [2][]scene.Circle{orbit(shapes, 0), orbit(shapes, 1)}
		var messages [2][]byte
		for i, circles := range steps {
			messages[i] = pictureMessage(b, scene.New(400, 200, scene.All(circles)))
		}
		var ours, theirs, drawing, allocations, sizes []float64
		for range 21 {
			host := hostCost(b, program, shapes, pictures)
			kernel, size := kernelCost(b, messages, pictures)
			ours, theirs = append(ours, host.micros+kernel.micros), append(theirs, svgoCost(steps, pictures).micros)
			drawing = append(drawing, costOf(pictures, func() {
				for i := range pictures {
					scene.SVG(scene.New(400, 200, scene.All(steps[i%2])))
				}
			}).micros)
			allocations, sizes = append(allocations, host.allocations+kernel.allocations), append(sizes, float64(size)/1000)
		}
		work := fmt.Sprintf("%d,000 moving shapes", shapes/1000)
		versus(b, comparison{work: "Scene to wire, " + work, peer: "svgo", unit: "µs", ours: ours, theirs: theirs, limit: 0.5})
		versus(b, comparison{work: "  only as far as the SVG", peer: "svgo", unit: "µs", ours: drawing, theirs: theirs, limit: 0.5})
		figure(b, "A patch of "+work, median(sizes), "kB")
		figure(b, "Allocations for a picture of "+work, median(allocations), "")
	}
}

// BenchmarkVersusPongBytes watches the tutorial's rally, in which the ball and both paddles move.
func BenchmarkVersusPongBytes(b *testing.B) {
	const frames = 300
	play, _ := startPlay(b, nil, tutorial)
	guest := dial(b, play.URL().String(), "guest")
	var sent, whole []float64
	for held := (patchtest.Guest{}); len(sent) < frames; {
		_, data, err := guest.Read(b.Context())
		must(b, err)
		text, err := held.Decode(data)
		must(b, err)
		var message struct {
			Message struct{ Parts []struct{ Data string } }
		}
		must(b, json.Unmarshal(text, &message))
		// Of the pictures with a ball and a score, only the rally's has no caption.
		if parts := message.Message.Parts; len(parts) == 1 && strings.Count(parts[0].Data, "<text") == 2 && !strings.Contains(parts[0].Data, `y="80" width="2"`) {
			sent, whole = append(sent, float64(len(data))), append(whole, float64(len(parts[0].Data)))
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
	page.MustEval(`() => {
		const picture = document.querySelector(".gamebook svg");
		picture.scrollIntoView({block: "center"});
		window.drawn = 0;
		new MutationObserver(() => drawn++).observe(picture, {subtree: true, attributes: true, childList: true});
	}`)
	for _, what := range []string{"a snake with 150 sparks", "60 turning rocks and 40 shots", "1,000 moving shapes"} {
		page.await(what, fmt.Sprintf(`document.querySelector(".gamebook svg text").textContent === %q`, what))
		var rates []float64
		for range 9 {
			rates = append(rates, page.MustEval(`async () => {
				const [before, start] = [drawn, performance.now()];
				await new Promise((resolve) => setTimeout(resolve, 1000));
				return (drawn - before) * 1000 / (performance.now() - start);
			}`).Num())
		}
		figure(b, "Frames drawn of "+what, median(rates), "a second")
		page.Keyboard.MustType(' ')
	}
}

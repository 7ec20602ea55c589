package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

const (
	pixiPackage = "pixi.js@8.23.0"
	// release is the one against which processor time is compared.
	release = "c95cec2"
)

// BenchmarkVersusCircles runs one side at a time, so the peers have the machine without our server.
func BenchmarkVersusCircles(b *testing.B) {
	dir := b.TempDir()
	run(b, dir, nil, "sh", "-c", "tar -xzf $(npm pack --silent --ignore-scripts "+pixiPackage+")")
	mux := http.NewServeMux()
	mux.Handle("/circles.html", http.FileServer(http.Dir("testdata")))
	mux.Handle("/pixi.min.mjs", http.FileServer(http.Dir(filepath.Join(dir, "package", "dist"))))
	peers := httptest.NewServer(mux)
	defer peers.Close()

	page := visit(b, startBrowser(b), "about:blank", false)
	page.MustSetViewport(1000, 800, 1, false)
	measure := func(rates []float64) []float64 {
		page.await("the first frames", "window.drawn > 30")
		page.expect("a canvas of 800 by 600", `(({width, height}) => width === 800 && height === 600)(document.querySelector("canvas"))`)
		for range 3 {
			rates = append(rates, page.framesInASecond())
		}
		page.screenshot(fmt.Sprint("circles-", filepath.Base(page.MustInfo().URL)))
		page.MustNavigate("about:blank")
		return rates
	}
	var ours, bare, pixi []float64
	for range 5 {
		play, _ := startPlay(b, nil, "testdata/circles.md")
		page.MustNavigate(play.URL().String())
		page.await("the canvas", `document.querySelector("canvas")`)
		page.MustEval(countFrames)
		ours = measure(ours)
		play.Signal(os.Interrupt)
		page.MustNavigate(peers.URL + "/circles.html")
		bare = measure(bare)
		page.MustNavigate(peers.URL + "/circles.html?pixi")
		pixi = measure(pixi)
	}
	const work = "Frames of 5,000 moving circles on a play page"
	versus(b, comparison{work: work, peer: "bare Canvas2D", unit: "/s", ours: ours, theirs: bare, least: 0.8})
	versus(b, comparison{work: work, peer: "PixiJS", unit: "/s", ours: ours, theirs: pixi, least: 1.2})
}

// processorTime returns that of a process and its descendants so far.
func processorTime(pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
	for _, thread := range threads {
		var running time.Duration
		data, _ := os.ReadFile(thread + "/schedstat") // The thread may have ended.
		_, _ = fmt.Sscan(string(data), &running)
		total += running
		data, _ = os.ReadFile(thread + "/children")
		for _, child := range regexp.MustCompile(`\d+`).FindAllString(string(data), -1) {
			_, _ = fmt.Sscan(child, &pid)
			total += processorTime(pid)
		}
	}
	return total
}

// BenchmarkVersusPongProcessorTime has one guest watch a rally, under this tree and under the release in turn.
func BenchmarkVersusPongProcessorTime(b *testing.B) {
	dir := b.TempDir()
	run(b, moduleRoot, nil, "sh", "-c", fmt.Sprintf("git archive %s | tar -x -C %s", release, dir))
	run(b, dir, nil, "go", "build", "-o", "gamebook", ".")
	var micros [2][]float64
	var bare []float64
	for range 3 {
		bare = append(bare, bareTime(b, 1, 2).Seconds()*1e6/60)
		for i, program := range []string{gamebook(b), filepath.Join(dir, "gamebook")} {
			cmd := exec.Command(program, "play", "--no-browser", "testdata/rally.md")
			play := labtest.Start(b, cmd)
			var frames atomic.Int64
			go dial(b, play.URL().String(), "guest").count(&frames)
			play.Await("a second of frames", func() bool { return frames.Load() > 60 })
			for range 3 {
				before, start := frames.Load(), processorTime(cmd.Process.Pid)
				time.Sleep(2 * time.Second)
				micros[i] = append(micros[i], (processorTime(cmd.Process.Pid)-start).Seconds()*1e6/float64(frames.Load()-before))
			}
			play.Signal(os.Interrupt)
		}
	}
	versus(b, comparison{work: "Processor time of a displayed Pong frame", peer: release, unit: "µs", ours: micros[0], theirs: micros[1], limit: 0.33})
	figure(b, "That of two processes that only pass a frame's bytes on", median(bare), "µs")
}

// BenchmarkVersusFiftyGames gives each game of one notebook a link and a guest of its own.
func BenchmarkVersusFiftyGames(b *testing.B) {
	const games = 50
	play, _ := startPlay(b, []string{fmt.Sprint("GAMES=", games)}, "testdata/rally.md")
	author := dial(b, play.URL().String(), "author")
	author.find(`All started`)
	links := regexp.MustCompile(`http://127\.0\.0\.1:\d+/[A-Z2-7]{26}/`).FindAllString(author.read.String(), -1)
	links = slices.Compact(slices.Sorted(slices.Values(links)))
	if len(links) != games {
		b.Fatalf("there are %d links", len(links))
	}
	frames := make([]atomic.Int64, games)
	for i, link := range links {
		go dial(b, link, "guest").count(&frames[i])
	}
	var slowest []float64
	for range 5 {
		start := time.Now()
		for i := range frames {
			frames[i].Store(0)
		}
		time.Sleep(2 * time.Second)
		least := frames[0].Load()
		for i := range frames {
			least = min(least, frames[i].Load())
		}
		slowest = append(slowest, float64(least)/time.Since(start).Seconds())
	}
	versus(b, comparison{work: "Pictures for the slowest guest of 50 games", peer: "the aim", unit: "/s", ours: slowest, theirs: []float64{55}, least: 1})
}

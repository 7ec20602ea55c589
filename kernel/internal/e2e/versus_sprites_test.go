package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

// besideTheArt returns a copy of a notebook from testdata, in a folder with the platformer's files.
func besideTheArt(b *testing.B, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(b, err)
	path := filepath.Join(b.TempDir(), name)
	must(b, os.WriteFile(path, data, 0o600))
	copyGameFiles(b, "platformer", filepath.Dir(path))
	return path
}

// BenchmarkVersusSprites runs one side at a time, so PixiJS has the machine without our server.
func BenchmarkVersusSprites(b *testing.B) {
	dir, notebook := b.TempDir(), besideTheArt(b, "sprites.md")
	run(b, dir, nil, "sh", "-c", "tar -xzf $(npm pack --silent --ignore-scripts "+pixiPackage+")")
	mux := http.NewServeMux()
	mux.Handle("/sprites.html", http.FileServer(http.Dir("testdata")))
	mux.Handle("/fox.png", http.FileServer(http.Dir(filepath.Join(filepath.Dir(notebook), "platformer"))))
	mux.Handle("/pixi.min.mjs", http.FileServer(http.Dir(filepath.Join(dir, "package", "dist"))))
	peer := httptest.NewServer(mux)
	defer peer.Close()

	page := visit(b, startBrowser(b), "about:blank", false)
	page.MustSetViewport(1000, 800, 1, false)
	measure := func(name string) (rates []float64) {
		page.await("the first frames", "window.drawn > 30")
		page.expect("a canvas of 800 by 600", `(({width, height}) => width === 800 && height === 600)(document.querySelector("canvas"))`)
		for range 3 {
			rates = append(rates, page.framesInASecond())
		}
		page.screenshot("sprites-" + name)
		page.MustNavigate("about:blank")
		return rates
	}
	var ours, pixi []float64
	for range 3 {
		play, _ := startPlay(b, nil, notebook)
		page.MustNavigate(play.URL().String())
		page.await("the sprites", hasColor(foxOrange))
		page.MustNavigate(play.URL().String()) // Reading its pixels may have changed how the canvas is drawn.
		page.await("the canvas", `document.querySelector("canvas")`)
		page.MustEval(countFrames)
		ours = append(ours, measure("ours")...)
		play.Signal(os.Interrupt)
		page.MustNavigate(peer.URL + "/sprites.html")
		pixi = append(pixi, measure("pixi")...)
	}
	versus(b, comparison{work: "Frames of 2,000 moving sprites on a play page", peer: "PixiJS", unit: "/s", ours: ours, theirs: pixi, least: 1})
}

// BenchmarkVersusScrolling has one guest watch whole turns of a camera over a large map and a small one.
func BenchmarkVersusScrolling(b *testing.B) {
	const turn = 120 // frames
	notebook := besideTheArt(b, "scroll.md")
	sheet, err := os.ReadFile(filepath.Join(filepath.Dir(notebook), "platformer", "tiles.png"))
	must(b, err)
	var micros, sizes [2][]float64
	var sheets []float64
	for range 3 {
		for i, side := range []int{500, 50} {
			play, pid := startPlay(b, []string{fmt.Sprint("SIDE=", side)}, notebook)
			guest, copies := dial(b, play.URL().String(), "guest"), 0
			read := func(messages int) (size int) {
				for range messages {
					_, data, err := guest.Read(b.Context())
					must(b, err)
					size, copies = size+len(data), copies+bytes.Count(data, sheet)
				}
				return size
			}
			read(turn)
			for range 2 {
				start := processorTime(pid)
				sizes[i] = append(sizes[i], float64(read(turn))/turn)
				micros[i] = append(micros[i], (processorTime(pid)-start).Seconds()*1e6/turn)
			}
			if copies == 0 {
				b.Fatal("the sheet never came")
			}
			sheets = append(sheets, float64(copies*len(sheet)))
			play.Signal(os.Interrupt)
		}
	}
	const work, peer = " for a frame that scrolls 500×500 tiles", "ours of 50×50"
	versus(b, comparison{work: "Processor time" + work, peer: peer, unit: "µs", ours: micros[0], theirs: micros[1], limit: 1.2})
	versus(b, comparison{work: "Bytes" + work, peer: peer, unit: "B", ours: sizes[0], theirs: sizes[1], limit: 1.2})
	versus(b, comparison{work: "A sheet on the wire to a tab, in 360 frames", peer: "its file", unit: "B", ours: sheets, theirs: []float64{float64(len(sheet))}, limit: 1})
}

package e2e

import (
	"strings"
	"testing"
)

// BenchmarkPongFrames counts, for a second at a time, the positions of the
// ball that two tabs draw. The tutorial's later games are left out.
func BenchmarkPongFrames(b *testing.B) {
	notebook := readNotebook(b, tutorial)
	code := notebook.codeCells()
	lab := startLab(b)
	left := lab.open(lab.URL().String(), notebook)
	left.edit("practice", strings.Replace(notebook.source("practice"), "33 * time.Millisecond", "time.Second / 60", 1))
	left.edit("tune", strings.Replace(notebook.source("tune"), "1.0", "0.02", 1)) // The round must last.
	left.edit("rally", "// No second game.")
	left.edit("rewind", "// Nor a third.")
	left.menu("Run", "Run All Cells")
	left.awaitCount("rewind", len(code))
	left.click("play", keyboardButton)
	right := lab.open(left.MustInfo().URL, notebook)
	right.click("play", keyboardButton)
	right.awaitOutput("play", "Press any key")
	right.Keyboard.MustType(' ')
	tabs, rates := []*tab{left, right}, [2][]float64{}
	for _, tab := range tabs {
		tab.scrollTo("play")
		tab.traceBall("play")
		tab.awaitStride(0.06)
	}
	for b.Loop() {
		for i, tab := range tabs {
			rates[i] = append(rates[i], tab.MustEval(`async () => {
				const [frames, start] = [trace.length, performance.now()];
				await new Promise((resolve) => setTimeout(resolve, 1000));
				return (trace.length - frames) * 1000 / (performance.now() - start);
			}`).Num())
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates[0]), "left-frames/s")
	b.ReportMetric(median(rates[1]), "right-frames/s")
}

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// runWith runs the cells of a notebook that make its game, and then those of files in
// testdata/timeline. It returns their folder and what they have printed.
func runWith(t testing.TB, path string, files ...string) (dir, printed string) {
	t.Helper()
	text, notebook := "", readNotebook(t, path)
	if path == tutorial {
		text = "```go\nconst tick = 33 * time.Millisecond\n```\n\n"
	}
	for _, id := range notebook.codeCells() {
		source, _, _ := strings.Cut(notebook.source(id), "\nactor.Start(")
		isShowOrTest := slices.ContainsFunc([]string{"widgets.Show(", "%test"}, func(mark string) bool { return strings.Contains(source, mark) })
		if !isShowOrTest && id != "play" {
			text += "```go\n" + source + "\n```\n\n"
		}
	}
	for _, name := range files {
		data, err := os.ReadFile(filepath.Join("testdata", "timeline", name))
		must(t, err)
		text += string(data) + "\n"
	}
	dir = t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "game.md"), []byte(text), 0o600))
	return dir, run(t, dir, []string{"GAMEBOOK_STORE=" + dir}, gamebook(t), "run", "game.md", "--timeout", "8m")
}

func TestSeekAndReplayGiveTheRecordedGame(t *testing.T) {
	slow(t)
	t.Run("pong", func(t *testing.T) {
		dir, printed := runWith(t, tutorial, "property.md", "pong.md")
		picture, err := os.ReadFile(filepath.Join(dir, "pong.svg"))
		if must(t, err); !strings.Contains(printed, "--- PASS: TestPongHistory") || !strings.Contains(string(picture), `attributeName="cx"`) {
			t.Errorf("the test did not run, or the picture's ball stands still:\n%s", printed)
		}
		if *updatePictures {
			must(t, os.WriteFile(readmePicture, picture, 0o600))
		}
	})
	t.Run("snake", func(t *testing.T) {
		if _, printed := runWith(t, gameFile("snake"), "property.md", "snake.md"); !strings.Contains(printed, "--- PASS: TestSnakeHistory") {
			t.Errorf("the test did not run:\n%s", printed)
		}
	})
}

var readmePicture = filepath.Join(moduleRoot, "docs", "pong.svg")

// BenchmarkTimeline measures the recording of the tutorial's Pong, in its cells.
func BenchmarkTimeline(b *testing.B) {
	var printed string
	for b.Loop() {
		_, printed = runWith(b, tutorial, "measure.md")
	}
	b.ReportMetric(0, "ns/op")
	limits := map[string]float64{"%-added/turn": 10, "%-added/frame": 10, "MB/10min": 20, "ms/seek": 16, "ms/seek+trail": 16}
	for line := range strings.Lines(printed) {
		var value float64
		var unit string
		if _, err := fmt.Sscanf(line, "metric %g %s", &value, &unit); err == nil {
			b.ReportMetric(value, unit)
			if limit, ok := limits[unit]; ok && value > limit {
				b.Logf("%.3g %s is past the aim of %v", value, unit, limit)
			}
		}
	}
}

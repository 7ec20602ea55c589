package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const gonbModule = "github.com/janpfeifer/gonb@v0.11.4"

// A timedKernel runs cells through jupyter_client.
type timedKernel struct {
	b      *testing.B
	cells  *json.Encoder
	times  io.Reader
	stderr strings.Builder
}

func startTimed(b *testing.B, name string, env []string) *timedKernel {
	b.Helper()
	k := &timedKernel{b: b}
	cmd := exec.Command("python", absolute(b, "testdata/timer.py"), name)
	cmd.Dir, cmd.Env, cmd.Stderr = b.TempDir(), append(os.Environ(), env...), &k.stderr
	input, err := cmd.StdinPipe()
	must(b, err)
	k.cells = json.NewEncoder(input)
	k.times, err = cmd.StdoutPipe()
	must(b, err)
	must(b, cmd.Start())
	b.Cleanup(func() {
		must(b, input.Close())
		if err := cmd.Wait(); err != nil {
			b.Errorf("%s: %v\n%s", name, err, &k.stderr)
		}
	})
	return k
}

// run returns the milliseconds until a cell has ended, having shown want.
func (k *timedKernel) run(id, code, want string) (ms float64) {
	k.b.Helper()
	must(k.b, k.cells.Encode(map[string]string{"id": id, "code": code, "want": want}))
	_, err := fmt.Fscanln(k.times, &ms)
	must(k.b, err)
	return ms * 1000
}

// moduleDir downloads a module. One with no version is taken at the version in go.mod.
func moduleDir(t testing.TB, module string) string {
	t.Helper()
	run(t, moduleRoot, nil, "go", "mod", "download", module)
	return strings.TrimSpace(run(t, moduleRoot, nil, "go", "list", "-m", "-f", "{{.Dir}}", module))
}

// buildFromModule stands for go install, which needs a list of versions that gonb lacks.
func buildFromModule(t testing.TB, dir, module, pkg string) {
	t.Helper()
	run(t, moduleDir(t, module), nil, "go", "build", "-o", dir, pkg)
}

func startGonb(b *testing.B) *timedKernel {
	b.Helper()
	dir := b.TempDir()
	buildFromModule(b, dir, gonbModule, ".")
	buildFromModule(b, dir, "golang.org/x/tools", "./cmd/goimports")
	spec, err := json.Marshal(map[string]any{"argv": []string{filepath.Join(dir, "gonb"), "--kernel", "{connection_file}"}, "display_name": "gonb", "language": "go"})
	must(b, err)
	must(b, os.MkdirAll(filepath.Join(dir, "kernels", "gonb"), 0o700))
	must(b, os.WriteFile(filepath.Join(dir, "kernels", "gonb", "kernel.json"), spec, 0o600))
	return startTimed(b, "gonb", []string{"JUPYTER_PATH=" + dir, "PATH=" + dir + string(filepath.ListSeparator) + os.Getenv("PATH")})
}

// BenchmarkVersusNewCell gives each kernel the same new one-line cells, in turn.
func BenchmarkVersusNewCell(b *testing.B) {
	ours, theirs := startTimed(b, "gamebook", install(b, gamebook(b))), startGonb(b)
	salt := os.Getpid() // So that no cache has the cell.
	next := func(k *timedKernel, n int) float64 {
		return k.run(fmt.Sprint(n), fmt.Sprintf("%%%%\nfmt.Println(%d + %d)", salt, n), fmt.Sprint(salt+n))
	}
	next(ours, 0)
	next(theirs, 0)
	var gamebookTimes, gonbTimes []float64
	for n := 1; n <= 11; n++ {
		gamebookTimes, gonbTimes = append(gamebookTimes, next(ours, n)), append(gonbTimes, next(theirs, n))
	}
	versus(b, comparison{work: "A new one-line cell", peer: "gonb", unit: "ms", ours: gamebookTimes, theirs: gonbTimes, limit: 0.75})
}

// BenchmarkPongFrames counts, for a second at a time, the positions of the
// ball that two tabs draw. The tutorial's second game is left out.
func BenchmarkPongFrames(b *testing.B) {
	notebook := readNotebook(b, tutorial)
	code := notebook.codeCells()
	lab := startLab(b)
	left := lab.open(lab.URL().String(), notebook)
	left.edit("practice", strings.Replace(notebook.source("practice"), "33 * time.Millisecond", "time.Second / 60", 1))
	left.edit("tune", strings.Replace(notebook.source("tune"), "1.0", "0.02", 1)) // The round must last.
	left.edit("rally", "// No second game.")
	left.menu("Run", "Run All Cells")
	left.awaitCount("tune", len(code))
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

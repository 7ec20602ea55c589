package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

const gonbModule = "github.com/janpfeifer/gonb@v0.11.4"

// A timedKernel runs cells through jupyter_client.
type timedKernel struct {
	b       *testing.B
	cells   *json.Encoder
	timings *json.Decoder
	stop    func() // It is also called when the benchmark ends.
	stderr  strings.Builder
}

func startTimed(b *testing.B, name string, env []string) *timedKernel {
	b.Helper()
	k := &timedKernel{b: b}
	cmd := exec.Command("python", absolute(b, "testdata/timer.py"), name)
	cmd.Dir, cmd.Env, cmd.Stderr = b.TempDir(), append(os.Environ(), env...), &k.stderr
	input, err := cmd.StdinPipe()
	must(b, err)
	k.cells = json.NewEncoder(input)
	output, err := cmd.StdoutPipe()
	must(b, err)
	k.timings = json.NewDecoder(output)
	must(b, cmd.Start())
	k.stop = sync.OnceFunc(func() {
		must(b, input.Close())
		if err := cmd.Wait(); err != nil {
			b.Errorf("%s: %v\n%s", name, err, &k.stderr)
		}
	})
	b.Cleanup(k.stop)
	return k
}

type timing struct {
	MS, MSSinceLaunch float64
	Shown             string
}

// run returns the milliseconds until a cell has ended, and some cell has shown want.
func (k *timedKernel) run(id, code, want string) (ms float64) {
	k.b.Helper()
	return k.time(id, code, want).MS
}

func (k *timedKernel) time(id, code, want string) (t timing) {
	k.b.Helper()
	must(k.b, k.cells.Encode(map[string]string{"id": id, "code": code, "want": want}))
	must(k.b, k.timings.Decode(&t))
	return t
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

// startOurs gives the kernel a cache of its own, so that it has built no cell before.
func startOurs(b *testing.B, env ...string) *timedKernel {
	b.Helper()
	goCache := strings.TrimSpace(run(b, moduleRoot, nil, "go", "env", "GOCACHE"))
	return startTimed(b, "gamebook", slices.Concat(install(b, gamebook(b)), []string{"GOCACHE=" + goCache, "XDG_CACHE_HOME=" + benchCache()}, env))
}

func benchCache() string { return filepath.Join(scratch, "cache") }

func startGonb(b *testing.B) *timedKernel {
	b.Helper()
	dir := filepath.Join(scratch, "gonb")
	must(b, os.MkdirAll(dir, 0o700))
	buildFromModule(b, dir, gonbModule, ".")
	buildFromModule(b, dir, "golang.org/x/tools", "./cmd/goimports")
	spec, err := json.Marshal(map[string]any{"argv": []string{filepath.Join(dir, "gonb"), "--kernel", "{connection_file}"}, "display_name": "gonb", "language": "go"})
	must(b, err)
	must(b, os.MkdirAll(filepath.Join(dir, "kernels", "gonb"), 0o700))
	must(b, os.WriteFile(filepath.Join(dir, "kernels", "gonb", "kernel.json"), spec, 0o600))
	return startTimed(b, "gonb", []string{"JUPYTER_PATH=" + dir, "PATH=" + dir + string(filepath.ListSeparator) + os.Getenv("PATH")})
}

// Package e2e tests the built command with real Jupyter clients and Chromium.
// go test -short leaves out the slow ones.
package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

const moduleRoot = "../../.."

var scratch string

func TestMain(m *testing.M) {
	var err error
	scratch, err = os.MkdirTemp("", "gamebook-e2e")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	m.Run()
	printMeasurements(os.Stdout)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func slow(t testing.TB) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
}

// run returns what a command that must succeed has printed.
func run(t testing.TB, dir string, env []string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, output)
	}
	return string(output)
}

var built = sync.OnceValue(func() error {
	cmd := exec.Command("go", "build", "-o", filepath.Join(scratch, "gamebook"), ".")
	cmd.Dir = moduleRoot
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
})

// gamebook returns the path of the command.
func gamebook(t testing.TB) string {
	t.Helper()
	must(t, built())
	return filepath.Join(scratch, "gamebook")
}

// install returns the environment in which Jupyter finds the kernel of program.
func install(t testing.TB, program string) []string {
	t.Helper()
	prefix := t.TempDir()
	run(t, prefix, nil, program, "install", "--prefix", prefix)
	return []string{"JUPYTER_PATH=" + filepath.Join(prefix, "share", "jupyter"), "JUPYTER_RUNTIME_DIR=" + t.TempDir(), "PYTHONDONTWRITEBYTECODE=1"}
}

func absolute(t testing.TB, path string) string {
	t.Helper()
	path, err := filepath.Abs(path)
	must(t, err)
	return path
}

type notebookFile struct {
	Cells []struct {
		ID      string
		Kind    string `json:"cell_type"`
		Count   int    `json:"execution_count"`
		Source  []string
		Outputs []struct {
			Kind string `json:"output_type"`
			Name string
			Text []string
			Data map[string]json.RawMessage
		}
	}
}

func readNotebook(t testing.TB, path string) notebookFile {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	var n notebookFile
	must(t, json.Unmarshal(data, &n))
	return n
}

var tutorial = filepath.Join(moduleRoot, "notebooks", "pong.ipynb")

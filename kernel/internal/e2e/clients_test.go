package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestProtocol(t *testing.T) {
	slow(t)
	t.Log(run(t, t.TempDir(), install(t, gamebook(t)), "python", absolute(t, "testdata/test_protocol.py")))
}

// runNotebook runs a notebook under nbclient, which fails on any error.
func runNotebook(t *testing.T, env []string, path, times string) notebookFile {
	t.Helper()
	dir := t.TempDir()
	run(t, dir, env, "python", absolute(t, "testdata/run_notebook.py"), absolute(t, path), "result.ipynb", times)
	return readNotebook(t, filepath.Join(dir, "result.ipynb"))
}

func checkTutorial(t *testing.T, n notebookFile) {
	t.Helper()
	var printed string
	pictures := map[string]bool{}
	for _, cell := range n.Cells {
		for _, output := range cell.Outputs {
			if output.Name == "stderr" {
				t.Errorf("cell %s wrote to stderr: %s", cell.ID, output.Text)
			}
			printed += strings.Join(output.Text, "")
			pictures[cell.ID] = pictures[cell.ID] || output.Data["image/svg+xml"] != nil
		}
	}
	if passed := strings.Count(printed, "--- PASS: TestBounce/"); passed != 17 || !strings.HasSuffix(printed, "\nPASS\n") {
		t.Errorf("%d of the 17 collisions passed:\n%s", passed, printed)
	}
	for _, id := range []string{"empty-scene", "court", "twenty-frames", "practice", "round", "play", "rally"} {
		if !pictures[id] {
			t.Errorf("cell %s saved no picture", id)
		}
	}
}

func TestInstalledBinaryRunsTheTutorialTwice(t *testing.T) {
	slow(t)
	clone, bin := t.TempDir(), t.TempDir()
	for name := range strings.Lines(run(t, moduleRoot, nil, "git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		name = strings.TrimSuffix(name, "\n")
		if data, err := os.ReadFile(filepath.Join(moduleRoot, name)); !os.IsNotExist(err) {
			must(t, err)
			must(t, os.MkdirAll(filepath.Join(clone, filepath.Dir(name)), 0o700))
			must(t, os.WriteFile(filepath.Join(clone, name), data, 0o600))
		}
	}
	run(t, clone, []string{"GOBIN=" + bin}, "go", "install", ".")
	must(t, os.RemoveAll(clone))

	env := append(install(t, filepath.Join(bin, "gamebook")),
		"XDG_CACHE_HOME="+t.TempDir(), "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw")
	checkTutorial(t, runNotebook(t, env, tutorial, "2"))
}

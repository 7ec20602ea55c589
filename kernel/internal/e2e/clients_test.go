package e2e

import (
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

package wire

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestJupyterClient(t *testing.T) {
	f := newFixture(t, func(c *Connection, _ *limits) { c.Transport, c.SignatureScheme = "tcp", "hmac-sha512" })
	file := filepath.Join(t.TempDir(), "kernel.json")
	data, err := json.Marshal(f.Connection())
	must(t, err)
	must(t, os.WriteFile(file, data, 0o600))
	go func() {
		for m := range f.Shell() {
			// A failure shows as a message that the client misses.
			_ = f.Publish(m, "status", nil, nil)
			_ = f.Reply(m, "execute_reply", m.Content)
		}
	}()
	var stderr strings.Builder
	client := exec.CommandContext(t.Context(), "python", "testdata/client.py", file)
	client.Stderr = &stderr
	got, err := client.Output()
	if err != nil {
		t.Fatalf("%v (.ci/test provides Python with jupyter_client)\n%s%s%s", err, got, &stderr, f.log())
	}
	if want := "ping\nexecute_reply True 600\nstatus True UTC\n"; string(got) != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var moduleFiles = os.DirFS("../../..")

// start returns an engine whose generated code is logged if the test fails.
func start(t testing.TB, options Options) *Engine {
	t.Helper()
	var generated strings.Builder
	options.Files, options.Generated = moduleFiles, &generated
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	e := New(options)
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
		if sources := strings.Split(generated.String(), "// Generated for "); t.Failed() && testing.Verbose() {
			t.Log(sources[len(sources)-1])
		}
	})
	return e
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	names, err := filepath.Glob("t[re]*/*.txt")
	if err != nil || len(names) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txt"), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			if err := start(t, Options{}).runScenario(t.Context(), text); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

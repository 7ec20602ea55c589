package engine

import (
	"go/version"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/linker"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

var moduleFiles = os.DirFS("../../..")

// start returns an engine whose generated code is logged if the test fails.
// Unless the options ask for that code, our linker must refuse none of it.
func start(t testing.TB, options Options) *Engine {
	t.Helper()
	var generated strings.Builder
	options.Files = moduleFiles
	if options.Generated == nil {
		options.Generated = &generated
	}
	if options.Dir == "" {
		options.Dir = t.TempDir()
	}
	e := New(options)
	t.Cleanup(func() {
		if err := e.Close(); err != nil {
			t.Error(err)
		}
		for line := range strings.Lines(generated.String()) {
			if strings.HasPrefix(line, leftToGo) && linker.Knows(toolchain.Running(), runtime.GOARCH) {
				t.Error(line)
			}
		}
		if sources := strings.Split(generated.String(), "// Generated for "); t.Failed() && testing.Verbose() {
			t.Log(sources[len(sources)-1])
		}
	})
	return e
}

// mixedLinkers leaves about every other plugin to Go's linker.
func mixedLinkers(seed uint64) Options {
	random := rand.New(rand.NewPCG(seed, 2))
	return Options{forGoLinker: func() bool { return random.IntN(2) == 0 }}
}

func runScenarios(t *testing.T, pattern string, options func() Options) {
	t.Parallel()
	names, err := filepath.Glob(pattern)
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
			if err := start(t, options()).runScenario(t.Context(), text); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		})
	}
}

func TestScenarios(t *testing.T) {
	runScenarios(t, "t[re]*/*.txt", func() Options { return Options{} })
}

// TestNewerLanguage runs the scenarios in each folder whose name is a Go version that this Go has reached.
func TestNewerLanguage(t *testing.T) {
	t.Parallel()
	folders, err := filepath.Glob("testdata/go1.*")
	if err != nil || len(folders) == 0 {
		t.Fatalf("no folders: %v", err)
	}
	for _, folder := range folders {
		for name, options := range map[string]Options{"fast": {}, "plain": {isPlain: true}} {
			t.Run(filepath.Base(folder)+"/"+name, func(t *testing.T) {
				needGo(t, filepath.Base(folder))
				runScenarios(t, folder+"/*.txt", func() Options { return options })
			})
		}
	}
}

func needGo(t *testing.T, least string) {
	if version.Compare(toolchain.Running(), least) < 0 {
		t.Skipf("needs %s, with which .ci/test runs it too", least)
	}
}

func TestWithoutFastPaths(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	runScenarios(t, "t[re]*/*.txt", func() Options { return Options{isPlain: true} })
}

func TestWithLinkersInTurn(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]int{"ours first": 0, "Go's first": 1} {
		t.Run(name, func(t *testing.T) {
			runScenarios(t, "traps/*.txt", func() Options {
				turn := first
				return Options{forGoLinker: func() bool { turn++; return turn%2 == 0 }}
			})
		})
	}
}

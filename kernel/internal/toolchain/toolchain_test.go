package toolchain

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFindNamesWhatIsMissing(t *testing.T) {
	found, err := Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	onlyGo := t.TempDir()
	if err := os.Symlink(found.Go, filepath.Join(onlyGo, "go")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{t.TempDir(): "Install Go", onlyGo: "no C compiler"} {
		t.Setenv("PATH", path)
		t.Setenv("CC", "")
		t.Setenv(goVariable, "")
		if _, err := Find(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestKernelEnvStandsInForPath(t *testing.T) {
	first, err := Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", t.TempDir())
	for name, value := range first.KernelEnv() {
		t.Setenv(name, value)
	}
	second, err := Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if second.Go != first.Go || second.CC != first.CC {
		t.Errorf("found %s and %s, want %s and %s", second.Go, second.CC, first.Go, first.CC)
	}
}

func TestUnsupportedPlatformPointsToDocker(t *testing.T) {
	if err := checkPlatform("darwin", "arm64"); err == nil || !strings.Contains(err.Error(), "Docker") {
		t.Errorf("got %v", err)
	}
}

func TestLockExcludes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	unlock, err := Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 1e8)
	defer cancel()
	if _, err := Lock(ctx, path); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("second lock: got %v, want it to wait", err)
	}
	unlock()
	unlock, err = Lock(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
}

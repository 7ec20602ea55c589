package lab

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// A runDir holds what belongs to one server: its kernelspec, secrets and log. Launchers of
// different builds can so run side by side. It stays, for its log, until the next launch.
type runDir struct {
	dir     string
	release func()
}

func (r runDir) logFile() string { return filepath.Join(r.dir, "jupyter.log") }

// newRunDir also removes the folders of launchers that have ended. Call it under the lock.
func newRunDir(ctx context.Context, parent string) (runDir, error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return runDir{}, err
	}
	earlier, err := os.ReadDir(parent)
	if err != nil {
		return runDir{}, err
	}
	for _, entry := range earlier {
		removeIfUnused(ctx, filepath.Join(parent, entry.Name()))
	}
	var r runDir
	r.dir, err = os.MkdirTemp(parent, "")
	if err != nil {
		return runDir{}, err
	}
	r.release, err = toolchain.Lock(ctx, filepath.Join(r.dir, "lock"))
	return r, err
}

func removeIfUnused(ctx context.Context, dir string) {
	ctx, cancel := context.WithTimeout(ctx, 40*time.Millisecond)
	defer cancel()
	if unlock, err := toolchain.Lock(ctx, filepath.Join(dir, "lock")); err == nil {
		defer unlock()
		_ = os.RemoveAll(dir) // the next launch tries again
	}
}

package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// CacheDir returns Gamebook's folder under the user's cache, creating it if
// need be. Everything in it can be made again.
func CacheDir() (string, error) {
	base, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no cache folder (%w): set XDG_CACHE_HOME to one", err)
	}
	dir := filepath.Join(base, "gamebook")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", fmt.Errorf("cannot make the cache folder (%w): set XDG_CACHE_HOME to a writable one", err)
	}
	return dir, nil
}

// Lock waits until no other process holds the file at path, and holds it
// until unlock is called or this process ends.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("locking %s: %w", path, err)
	}
	return func() { _ = lock.Close() }, nil
}

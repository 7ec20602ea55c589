package book

import (
	"context"
	"os"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// pollTime is how often the file is looked at. Polling works alike for editors
// that write in place or rename, and on folders that are mounted from elsewhere.
const pollTime = 100 * time.Millisecond

// A save is a new reading of the file.
type save struct {
	notebook *nbfile.Notebook
	err      error
}

type file struct {
	path string
	read os.FileInfo // as it was when last read; nil if it was missing
}

// newFile must come before the first reading, so that no save is missed.
func newFile(path string) *file { return &file{path, stat(path)} }

func stat(path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil // Reading it tells why.
	}
	return info
}

func unchanged(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// watch sends a reading whenever the file has changed and then kept still, since
// an editor may save in several steps.
func (f *file) watch(ctx context.Context, saves chan<- save) {
	polls := time.NewTicker(pollTime)
	defer polls.Stop()
	for last := f.read; ; {
		select {
		case <-polls.C:
		case <-ctx.Done():
			return
		}
		now := stat(f.path)
		isStill := unchanged(last, now)
		if last = now; !isStill || unchanged(f.read, now) {
			continue
		}
		f.read = now
		notebook, err := nbfile.Read(f.path)
		select {
		case saves <- save{notebook, err}:
		case <-ctx.Done():
		}
	}
}

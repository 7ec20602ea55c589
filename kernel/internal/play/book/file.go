package book

import (
	"bytes"
	"context"
	"os"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// pollTime is how often the file is looked at. Polling works alike for editors
// that write in place or rename, and on folders that are mounted from elsewhere.
const pollTime = 100 * time.Millisecond

// cutTime is how long a file that has only lost its end must keep still, since
// its writer may be half done.
const cutTime = time.Second

// A save is a new reading of the file.
type save struct {
	notebook *nbfile.Notebook
	err      error
}

type file struct {
	path string
	read os.FileInfo // as it was when last read; nil if it was missing
	data []byte      // of that reading
}

// openFile returns the first reading too.
func openFile(path string) (*file, save) {
	f := &file{path: path, read: stat(path)} // Before the reading, so that no save is missed.
	s, data, _ := f.load()
	f.data = data
	return f, s
}

// load reads the notebook, and reports whether the file is the start of what it was.
func (f *file) load() (s save, data []byte, isCut bool) {
	data, err := nbfile.ReadFile(f.path)
	if err != nil {
		return save{err: err}, nil, false
	}
	notebook, err := nbfile.Parse(f.path, data)
	return save{notebook, err}, data, len(data) < len(f.data) && bytes.HasPrefix(f.data, data)
}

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
	last, since := f.read, time.Now()
	for {
		select {
		case <-polls.C:
		case <-ctx.Done():
			return
		}
		if now := stat(f.path); !unchanged(last, now) {
			last, since = now, time.Now()
			continue
		}
		if unchanged(f.read, last) {
			continue
		}
		s, data, isCut := f.load()
		if isCut && time.Since(since) < cutTime || !unchanged(last, stat(f.path)) {
			continue
		}
		f.read, f.data = last, data
		select {
		case saves <- s:
		case <-ctx.Done():
		}
	}
}

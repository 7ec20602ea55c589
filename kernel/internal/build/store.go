package build

import (
	"bytes"
	"crypto/sha256"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

const (
	storeLimit = 256 << 20
	blockSize  = 4096 // The least that a file takes.

	// Each build of Gamebook has its own host and library. This many of each
	// stay however old they are, and any that was used within buildGrace.
	buildsKept = 4
	buildGrace = time.Hour
)

// A store keeps what the tools have made, under a hash of all that went in.
// Kernels share it without locks: a file appears whole, and carries a checksum.
// It only saves time, so nothing that goes wrong with it is an error. A nil
// store keeps nothing.
type store struct {
	dir       string
	limit     int64
	untilTrim int64 // bytes. It starts at none, since many kernels each write little.
}

func (s *store) get(key string) []byte {
	if s == nil {
		return nil
	}
	path := filepath.Join(s.dir, key)
	data, _ := os.ReadFile(path)
	content := data[:max(0, len(data)-sha256.Size)]
	if sum := sha256.Sum256(content); !bytes.Equal(sum[:], data[len(content):]) {
		return nil
	}
	touch(path)
	return content
}

func (s *store) put(key string, content []byte) {
	if s == nil {
		return
	}
	sum := sha256.Sum256(content)
	_ = atomicfile.Write(filepath.Join(s.dir, key), slices.Concat(content, sum[:]), 0o600)
	s.untilTrim -= int64(len(content)) + blockSize
	if s.untilTrim < 0 {
		s.trim()
	}
}

// trim removes the files that were used longest ago, until the rest fit. What a
// killed writer has left goes the same way.
func (s *store) trim() {
	s.untilTrim = s.limit / 16
	var total int64
	for _, file := range newestFirst(s.dir) {
		total += (file.Size()/blockSize + 1) * blockSize
		if total > s.limit {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
	}
}

// touch marks a file or folder as used. One that is not marked is just made again sooner.
func touch(path string) { _ = os.Chtimes(path, time.Time{}, time.Now()) }

func newestFirst(dir string) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(dir) // Another kernel may be removing the same files.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	return files
}

// pruneBuilds removes from dir what earlier builds of Gamebook have left. A
// kernel of such a build makes its own again when it needs it.
func pruneBuilds(dir string) {
	for i, folder := range newestFirst(dir) {
		if i >= buildsKept && time.Since(folder.ModTime()) > buildGrace {
			_ = os.RemoveAll(filepath.Join(dir, folder.Name()))
		}
	}
}

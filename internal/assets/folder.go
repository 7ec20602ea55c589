// Package assets reads the pictures, sounds and maps in a notebook's folder, and
// notices when they change. Its errors are fit for guests: they hold no path of the server.
package assets

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync/atomic"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 16 << 20

var errOutside = errors.New("it is outside the notebook's folder")

var folder atomic.Pointer[string]

func init() { UseWorkingFolder() }

// UseWorkingFolder makes that the notebook's, wherever cells go later.
func UseWorkingFolder() {
	dir, err := os.Getwd()
	if err != nil {
		dir = "."
	}
	folder.Store(&dir)
	cache.Lock()
	defer cache.Unlock()
	clear(cache.entries)
}

// IsFile reports whether a URL names a file, which is so if it has no scheme and no host.
func IsFile(url string) bool {
	end := strings.IndexAny(url, ":/")
	return url != "" && url[0] != '#' && !strings.HasPrefix(url, "//") && (end < 0 || url[end] != ':')
}

// Beside returns the name of a file that another refers to.
func Beside(name, reference string) string {
	reference = strings.ReplaceAll(reference, `\`, "/")
	if path.IsAbs(reference) || !IsFile(reference) {
		return reference
	}
	return path.Join(path.Dir(name), reference)
}

// Read returns a file's content as it is now.
func Read(name string) ([]byte, error) {
	info, err := stat(name)
	if err != nil {
		return nil, describe(name, err)
	}
	if !info.Mode().IsRegular() { // Opening a pipe would wait.
		return nil, describe(name, errors.New("it is not an ordinary file"))
	}
	if info.Size() > MaxBytes {
		return nil, describe(name, fmt.Errorf("it is past the limit of %d MiB", MaxBytes>>20))
	}
	file, err := open(*folder.Load(), path.Clean(name))
	if err != nil {
		return nil, describe(name, err)
	}
	defer func() { _ = file.Close() }() // It was only read.
	data, err := io.ReadAll(io.LimitReader(file, MaxBytes))
	if err != nil {
		return nil, describe(name, err)
	}
	return data, nil
}

func stat(name string) (fs.FileInfo, error) {
	if name = path.Clean(name); !fs.ValidPath(name) || !IsFile(name) {
		return nil, errOutside
	}
	return statIn(*folder.Load(), name)
}

func describe(name string, err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("there is no such file in the notebook's folder")
	case strings.Contains(err.Error(), "escapes from parent"): // Package os does not export it.
		err = errOutside
	}
	if !fs.ValidPath(path.Clean(name)) || !IsFile(name) {
		name = "…/" + path.Base(name)
	}
	return fmt.Errorf("%.200s: %w", name, err)
}

package store

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A pathless error names files without their folder, since games show errors to their guests.
type pathless struct {
	text  string
	cause error
}

func (e *pathless) Error() string { return e.text }
func (e *pathless) Unwrap() error { return e.cause }

func (f file) withoutPaths(err error) error {
	if err == nil {
		return nil
	}
	text := hidePaths(err.Error(), err)
	return &pathless{strings.ReplaceAll(text, f.path(), filepath.Base(f.path())), err}
}

func hidePaths(text string, err error) string {
	switch err := err.(type) { //nolint:errorlint // This walks the whole tree.
	case *fs.PathError:
		name := filepath.Base(err.Path)
		if err.Op == "mkdir" {
			name = "the store's folder"
		}
		return strings.ReplaceAll(text, err.Error(), err.Op+" "+name+": "+err.Err.Error())
	case *os.LinkError:
		return strings.ReplaceAll(text, err.Error(), err.Op+" "+filepath.Base(err.Old)+": "+err.Err.Error())
	case interface{ Unwrap() error }:
		return hidePaths(text, err.Unwrap())
	case interface{ Unwrap() []error }:
		for _, cause := range err.Unwrap() {
			text = hidePaths(text, cause)
		}
	}
	return text
}

// Package atomicfile replaces files so that a reader finds the old content or the new.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write is like os.WriteFile, and also makes missing folders. A program that is running from
// the old file goes on undisturbed.
func Write(path string, content []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return replace(path, content, mode, func(*os.File) error { return nil })
}

// Save is for what cannot be made again, and so waits for the disk. The folder must exist.
func Save(path string, content []byte, mode fs.FileMode) error {
	return replace(path, content, mode, (*os.File).Sync)
}

func replace(path string, content []byte, mode fs.FileMode, flush func(*os.File) error) error {
	temp, err := os.CreateTemp(filepath.Dir(path), ".partial-")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	err = errors.Join(err, temp.Chmod(mode), flush(temp), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // The error in hand says more than this one would.
	}
	return err
}

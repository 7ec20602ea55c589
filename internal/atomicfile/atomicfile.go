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
	return replace(path, content, mode, newTemp, func(*os.File) error { return nil })
}

// Save is for what cannot be made again, and so waits for the disk. The folder must exist.
func Save(path string, content []byte, mode fs.FileMode) error {
	return replace(path, content, mode, newTemp, (*os.File).Sync)
}

// SaveLocked is Save for a caller that keeps other writers out. Crashes then leave one partial file at most.
func SaveLocked(path, partial string, content []byte, mode fs.FileMode) error {
	open := func(string) (*os.File, error) { return os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600) }
	return replace(path, content, mode, open, (*os.File).Sync)
}

func newTemp(path string) (*os.File, error) { return os.CreateTemp(filepath.Dir(path), ".partial-") }

func replace(path string, content []byte, mode fs.FileMode, open func(string) (*os.File, error), flush func(*os.File) error) error {
	temp, err := open(path)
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

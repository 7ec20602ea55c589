// Package disk reads and writes the files that users keep.
package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
)

// Read is like os.ReadFile, but refuses a file of more than limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err = errors.Join(err, file.Close()); err == nil && len(data) > limit {
		return nil, fmt.Errorf("%s is past the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// Replace writes data to a file by way of partial, a name in the same folder that
// nobody else is using. A reader or a crash finds the old content or the new.
func Replace(path, partial string, data []byte, mode os.FileMode) error {
	file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // The error in hand says more than this one would.
	}
	return err
}

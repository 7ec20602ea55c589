// Package disk reads the files that users keep.
package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Read is like os.ReadFile, but refuses a file of more than limit bytes.
func Read(path string, limit int) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	err = errors.Join(err, file.Close())
	if err == nil && len(data) > limit {
		return nil, fmt.Errorf("%s is past the limit of %d MiB", path, limit>>20)
	}
	return data, err
}

// UserData returns the folder for what Gamebook keeps for the user.
func UserData() (string, error) {
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "gamebook"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "gamebook"), err
}

//go:build !js

package assets

import (
	"io/fs"
	"os"
)

func open(dir, name string) (*os.File, error) { return os.OpenInRoot(dir, name) }

func statIn(dir, name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }() // It was only read.
	return root.Stat(name)
}

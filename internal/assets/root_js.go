package assets

import (
	"io/fs"
	"os"
	"path"
)

// A worker's files are in memory, and none is a symbolic link.

func open(dir, name string) (*os.File, error) { return os.Open(path.Join(dir, name)) }

func statIn(dir, name string) (fs.FileInfo, error) { return os.Stat(path.Join(dir, name)) }

//go:build !unix

package store

import (
	"errors"
	"fmt"
	"os"
	"runtime"
)

func tryLock(string) (*os.File, error) {
	return nil, fmt.Errorf("locking a file on %s: %w", runtime.GOOS, errors.ErrUnsupported)
}

func unlock(*os.File) {}

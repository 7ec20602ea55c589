package disk

import "context"

// A Database holds the values of package store for several machines, in place of files.
type Database interface {
	// ReadValue fails with fs.ErrNotExist for an unused name.
	ReadValue(name string) ([]byte, error)
	// LockValue keeps other writers out until unlock. The other methods need it.
	LockValue(ctx context.Context, name string) (unlock func(), err error)
	WriteValue(name string, data []byte) error
	RenameValue(name, to string) error
}

// Shared is nil unless a program has set it, before any cell runs.
var Shared Database

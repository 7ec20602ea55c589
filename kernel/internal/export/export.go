// Package export writes a notebook as a Go module that prints the same.
//
// It runs no cell. Package notebook checks each in turn, and so decides what its
// names mean. Every distinct meaning of a name becomes a symbol, and the symbols
// that cells use become the program's declarations; the statements become its
// main function. What only a live notebook can do is refused.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// Options configure Write.
type Options struct {
	// Files are as in engine.Options.
	Files fs.FS
	// Path is the notebook, and Dir the folder of the module.
	Path, Dir string
	// Module is the module's path. If it is empty, the name of Dir is used.
	Module string
	// Force allows files in Dir to be replaced.
	Force bool
	// Log gets progress and remarks.
	Log io.Writer
}

// Write exports a notebook. It writes nothing until the module has been built.
func Write(ctx context.Context, o Options) (err error) {
	file, err := nbfile.Read(o.Path)
	if err != nil {
		return err
	}
	if len(file.Runnable()) == 0 {
		return fmt.Errorf("%s has no code to export", o.Path)
	}
	steps, err := readSteps(file)
	if err != nil {
		return err
	}
	if err := checkDestination(o); err != nil {
		return err
	}
	w, err := newWorkshop(ctx, o)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	sources, err := w.translate(ctx, filepath.Base(o.Path), steps)
	if err != nil {
		return err
	}
	files, err := w.module(ctx, sources)
	if err != nil {
		return err
	}
	return deliver(o, files)
}

// translate returns the Go files of the module, by name.
func (w *workshop) translate(ctx context.Context, origin string, steps []*step) (map[string]source, error) {
	if err := w.fetch(ctx, steps); err != nil {
		return nil, err
	}
	p := newProgram(w.packages)
	if err := w.replay(ctx, p, steps); err != nil {
		return nil, err
	}
	if err := p.plan(); err != nil {
		return nil, err
	}
	return p.write(origin)
}

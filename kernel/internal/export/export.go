// Package export writes notebooks as Go modules. Write gives a program that prints
// what the notebook does, and WriteApp the notebook's last word, for a build.
//
// It runs no cell. Package notebook checks each in turn, and so decides what its
// names mean, what it does in which order, and what it displays. A meaning of a
// name is a symbol. Write keeps each one that a cell used, and refuses what only a
// live notebook can do. WriteApp keeps the last, and checks the statements again.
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
	steps, err := readSteps(file, exporting)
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
	if err := w.fetch(steps); err != nil {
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

// Package batch runs a notebook file from top to bottom, without Jupyter.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// Options configure Run.
type Options struct {
	// Files are as in engine.Options.
	Files fs.FS
	// Path is the notebook. Its cells run in its folder.
	Path string
	// Output, unless it is empty, is where the executed notebook is saved.
	Output string
	// Timeout, unless it is 0, limits the whole run.
	Timeout time.Duration
	// Stdin, unless it is nil, is read when a cell reads its standard input.
	Stdin io.Reader
	// Stdout gets what the cells print there and the text of what they display. Stderr gets all else.
	Stdout, Stderr io.Writer
}

// Run runs the cells until one fails or ctx is done, and saves the notebook either way.
func Run(ctx context.Context, o Options) error {
	asRead, _ := os.Stat(o.Path) // Read reports a failure.
	notebook, err := nbfile.Read(o.Path)
	if err != nil {
		return err
	}
	if o.Output != "" {
		if err := nbfile.CheckSave(o.Output); err != nil {
			return err
		}
	}
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	r := run{Options: o, notebook: notebook, terminal: &terminal{stdout: o.Stdout, stderr: o.Stderr}}
	err = errors.Join(r.cells(ctx), r.terminal.err)
	if o.Output == "" {
		return err
	}
	saveErr := r.save(asRead)
	if saveErr != nil && errors.Is(ctx.Err(), context.Canceled) {
		fmt.Fprintln(o.Stderr, saveErr) // The caller will speak of the interrupt alone.
	}
	return errors.Join(err, saveErr)
}

type run struct {
	Options
	notebook *nbfile.Notebook
	terminal *terminal
	outputs  []*output // of the cells that have begun
}

func (r *run) cells(ctx context.Context) (err error) {
	cells := r.notebook.Runnable()
	if len(cells) == 0 {
		fmt.Fprintf(r.Stderr, "%s has no code to run.\n", r.Path)
		return nil
	}
	dir, err := filepath.Abs(filepath.Dir(r.Path))
	if err != nil {
		return err
	}
	e := engine.New(engine.Options{Files: r.Files, Dir: dir})
	defer func() {
		err = errors.Join(err, e.Close())
		if err == nil && e.Panics() > 0 {
			err = errors.New("a goroutine, an actor or a listener panicked, as shown above")
		}
	}()
	input := r.input()
	for i, c := range cells {
		out := &output{terminal: r.terminal, cell: c, keeps: r.Output != ""}
		r.outputs = append(r.outputs, out)
		failure, failed := errors.AsType[*engine.Error](e.Execute(ctx, engine.Cell{Code: c.Source, ID: c.ID, Count: i + 1, Input: input}, out))
		if !failed {
			continue
		}
		out.fail(failure)
		name := fmt.Sprintf("%s (%s)", cell.FileName(i+1), r.notebook.Place(c))
		switch {
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return fmt.Errorf("the time limit of %v ran out in %s", r.Timeout, name)
		case ctx.Err() != nil:
			return fmt.Errorf("%s: %w", name, ctx.Err())
		case !c.MayFail():
			return fmt.Errorf("%s failed", name)
		}
	}
	return nil
}

// save must wait until the engine is closed, since a cell can print after its end.
func (r *run) save(asRead fs.FileInfo) error {
	for _, c := range r.notebook.Cells {
		if !c.IsSkipped() {
			c.SetOutputs(0, nil) // So that no output of an earlier run passes for one of this.
		}
	}
	for i, out := range r.outputs {
		out.cell.SetOutputs(i+1, out.saved())
	}
	if !r.wouldLoseEdits(asRead) {
		return r.notebook.Save(r.Output)
	}
	aside := fmt.Sprintf("%s.run-%s.ipynb", strings.TrimSuffix(r.Output, filepath.Ext(r.Output)), time.Now().Format("20060102-150405"))
	if err := r.notebook.Save(aside); err != nil {
		return err
	}
	return fmt.Errorf("%s changed while it ran, so it is left as it is; the run is saved in %s", r.Output, aside)
}

func (r *run) wouldLoseEdits(asRead fs.FileInfo) bool {
	source, sourceErr := os.Stat(r.Path)
	target, targetErr := os.Stat(r.Output)
	return asRead != nil && sourceErr == nil && targetErr == nil && os.SameFile(source, target) &&
		(!source.ModTime().Equal(asRead.ModTime()) || source.Size() != asRead.Size())
}

package export

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// progressPace is the least time between two lines of progress.
const progressPace = 2 * time.Second

// A workshop is the tools and the scratch folder of one export.
type workshop struct {
	Options
	tools      *toolchain.Toolchain
	scratch    string // holds the go.mod in which imports are resolved, as in a kernel
	fset       *token.FileSet
	packages   *build.Ordinary
	progressAt time.Time
}

// newWorkshop resolves imports as a kernel does for the notebook o.Path. settings are for the go command.
func newWorkshop(ctx context.Context, o Options, settings ...string) (*workshop, error) {
	home, err := filepath.Abs(filepath.Dir(o.Path))
	if err != nil {
		return nil, err
	}
	tools, err := toolchain.FindGoAlone(ctx, settings...)
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "gamebook-export-")
	if err != nil {
		return nil, err
	}
	w := &workshop{Options: o, tools: tools, scratch: scratch, fset: token.NewFileSet()}
	builder, err := build.New(ctx, tools, o.Files, scratch, home)
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	w.packages = builder.Ordinary(ctx, w.fset, w.progress)
	return w, nil
}

func (w *workshop) close() error { return os.RemoveAll(w.scratch) }

func (w *workshop) progress(text string) {
	if text != "" && time.Since(w.progressAt) >= progressPace {
		fmt.Fprintln(w.Log, text)
		w.progressAt = time.Now()
	}
}

// goCommand runs the go command in dir. Its error is what that printed.
func (w *workshop) goCommand(ctx context.Context, dir string, args ...string) ([]byte, error) {
	cmd := w.tools.Command(ctx, w.tools.Go, args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(cmd.Env, "GOWORK=off"), &stderr
	output, err := cmd.Output()
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case stderr.Len() == 0:
		return nil, fmt.Errorf("go %s: %w", args[0], err)
	}
	return nil, errors.New(strings.TrimSpace(stderr.String()))
}

// fetch carries out each %get. They come before any cell, since a module has one version of each dependency.
func (w *workshop) fetch(steps []*step) error {
	for _, s := range steps {
		if len(s.gets) > 0 {
			if err := w.packages.Get(s.gets); err != nil {
				return s.refuse("%v", err)
			}
		}
	}
	return nil
}

// replay checks the cells in order, as a kernel would, and adds them to p.
func (w *workshop) replay(ctx context.Context, p *program, steps []*step) error {
	book := notebook.New(w.fset)
	for _, s := range steps {
		update, err := book.Apply(s.parsed, s.String(), w.packages)
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return s.doesNotCompile(err)
		}
		if strings.Contains(update.Entry.Source.Text, mark.Import(build.Display, "")) {
			return s.refuse("it uses gophernotes' display, which only a notebook has. Use widgets.Show, %s", s.leaveItOut())
		}
		for _, notice := range update.Notices {
			fmt.Fprintf(w.Log, "%s: %s\n", s, notice)
		}
		s.Update, book = update, update.Next
		p.add(s)
	}
	return nil
}

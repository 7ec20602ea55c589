package export

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/build"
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
	builder    *build.Builder
	known      map[string]string
	progressAt time.Time
}

func newWorkshop(ctx context.Context, o Options) (*workshop, error) {
	home, err := filepath.Abs(filepath.Dir(o.Path))
	if err != nil {
		return nil, err
	}
	w := &workshop{Options: o}
	if w.tools, err = toolchain.Find(ctx); err != nil {
		return nil, err
	}
	if w.scratch, err = os.MkdirTemp("", "gamebook-export-"); err != nil {
		return nil, err
	}
	if w.builder, err = build.New(ctx, w.tools, o.Files, w.scratch, home); err != nil {
		return nil, errors.Join(err, w.close())
	}
	w.known = w.builder.KnownPackages()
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
func (w *workshop) goCommand(ctx context.Context, dir string, args ...string) error {
	cmd := w.tools.Command(ctx, w.tools.Go, args...)
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "GOWORK=off")
	output, err := cmd.CombinedOutput()
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case len(output) == 0:
		return fmt.Errorf("go %s: %w", args[0], err)
	}
	return errors.New(strings.TrimSpace(string(output)))
}

// replay checks the cells in order, as a kernel would.
func (w *workshop) replay(ctx context.Context, steps []*step) (*program, error) {
	for _, s := range steps {
		if len(s.gets) > 0 { // First, since a module has one version of each dependency.
			if err := w.goCommand(ctx, w.scratch, append([]string{"get", "--"}, s.gets...)...); err != nil {
				return nil, s.refuse("%v", err)
			}
		}
	}
	fset := token.NewFileSet()
	packages := &importer{
		Importer: w.builder.NewImporter(fset), known: w.known,
		need: func(paths ...string) error { return w.builder.Need(ctx, paths, w.progress) },
	}
	p, book := newProgram(packages), notebook.New(fset)
	for _, s := range steps {
		var err error
		if s.Update, err = book.Apply(s.parsed, s.String(), packages); ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			return nil, s.refuse("it does not compile:\n%v", err)
		}
		for _, notice := range s.Notices {
			fmt.Fprintf(w.Log, "%s: %s\n", s, notice)
		}
		book = s.Next
		p.add(s)
	}
	return p, nil
}

// importer is the notebook.Packages of an export.
type importer struct {
	types.Importer
	known map[string]string
	need  func(paths ...string) error
}

func (i *importer) Known(name string) string { return i.known[name] }

func (i *importer) Prepare(paths []string) {
	if len(paths) > 1 {
		_ = i.need(paths...) // Import tells which one failed.
	}
}

func (i *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if err := i.need(path); err != nil {
		return nil, err
	}
	return i.Importer.Import(path)
}

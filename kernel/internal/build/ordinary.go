package build

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Ordinary is the notebook.Packages of an ordinary program. It compiles packages
// as go build -trimpath does, so it needs neither cgo nor plugins.
type Ordinary struct {
	// Flags are further ones of the build that follows, which can then use what was compiled here.
	Flags []string

	builder  *Builder
	ctx      context.Context
	progress Progress
	known    map[string]string
	listed   map[string]*Package
	reader   types.Importer
}

// Ordinary returns the packages of b's module. They are built until ctx is done.
func (b *Builder) Ordinary(ctx context.Context, fset *token.FileSet, progress Progress) *Ordinary {
	o := &Ordinary{builder: b, ctx: ctx, progress: progress, known: b.KnownPackages(), listed: map[string]*Package{}}
	o.reader = importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		p := o.listed[path]
		if p == nil {
			return nil, fmt.Errorf("package %s is not built", path)
		}
		return os.Open(p.Export)
	})
	return o
}

// Known returns the package that imports itself under name, or "".
func (o *Ordinary) Known(name string) string { return o.known[name] }

// IsBundled reports whether a package is a standard one or Gamebook's.
func (o *Ordinary) IsBundled(path string) bool { return o.builder.IsBundled(path) }

// Has reports whether a package has been asked for, or is imported by one that has.
func (o *Ordinary) Has(path string) bool { return o.listed[path] != nil }

// Get is go get, for use before any package is built.
func (o *Ordinary) Get(modules []string) error { return o.builder.Get(o.ctx, modules, o.progress) }

// OverlayFlag lets the go command see the go.mod that a vendored module lacks.
func (o *Ordinary) OverlayFlag() string { return "-overlay=" + o.builder.path(overlayFile) }

// GoMod returns the go.mod of a module on disk, which may be vendored.
func (o *Ordinary) GoMod(dir string) ([]byte, error) {
	text, err := os.ReadFile(o.builder.path(overlayFile))
	if err != nil {
		return nil, err
	}
	var overlay struct{ Replace map[string]string }
	if err := json.Unmarshal(text, &overlay); err != nil {
		return nil, err
	}
	name := filepath.Join(dir, "go.mod")
	return os.ReadFile(cmp.Or(overlay.Replace[name], name))
}

// Prepare builds several packages at once.
func (o *Ordinary) Prepare(paths []string) {
	_ = o.list(paths) // Import tells which one failed.
}

// Import builds a package, and fetches its module if need be.
func (o *Ordinary) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if err := o.list([]string{path}); err != nil {
		return nil, err
	}
	if p := o.listed[path]; p != nil && p.fault() != "" {
		return nil, &ImportError{path, p.fault()}
	}
	return o.reader.Import(path)
}

func (o *Ordinary) list(paths []string) error {
	paths = slices.DeleteFunc(slices.Clone(paths), o.Has)
	if len(paths) == 0 {
		return nil
	}
	if i := slices.IndexFunc(paths, func(path string) bool { return !o.builder.IsBundled(path) }); i >= 0 {
		if err := o.builder.checkSurroundings(o.ctx); err != nil {
			return &ImportError{paths[i], err.Error()}
		}
	}
	if err := o.builder.pinGonb(o.ctx, paths, o.progress); err != nil {
		return err
	}
	args := []string{"list", "-e", "-deps", "-export", "-v", "-mod=mod", overlayFlag, "-trimpath", "-buildvcs=false", "-json=ImportPath,Name,Export,Error,DepsErrors"}
	output, err := o.builder.goCommand(o.ctx, slices.Concat(args, o.Flags, []string{"--"}, paths), func(line string) {
		if module, ok := strings.CutPrefix(line, "go: downloading "); ok {
			o.progress("Fetching " + module)
		} else if !strings.ContainsAny(line, " \t") {
			o.progress("Building Go packages, which happens once: " + line)
		}
	})
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		p := &Package{}
		if err := decoder.Decode(p); err != nil {
			return fmt.Errorf("reading the output of go list: %w", err)
		}
		o.listed[p.ImportPath] = p
	}
	return nil
}

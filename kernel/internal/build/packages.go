package build

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Package is a compiled package, as go list describes it.
type Package struct {
	ImportPath string
	Name       string
	Dir        string
	Export     string // the compiled archive
	BuildID    string
	Standard   bool
	Imports    []string
	Module     *struct {
		Path    string
		Replace *struct{ Version string }
	}
	Error      *struct{ Err string }
	DepsErrors []struct{ Err string }

	stamp string // of its files, if they can be edited
	size  int64  // of Export
}

// ImportError says why a package cannot be imported.
type ImportError struct{ Path, Reason string }

func (e *ImportError) Error() string { return fmt.Sprintf("cannot import %q: %s", e.Path, e.Reason) }

// Package returns a package that Need has built, or nil.
func (b *Builder) Package(path string) *Package { return b.packages[path] }

// Need builds those of paths that it has not built yet, fetching their modules
// if need be.
func (b *Builder) Need(ctx context.Context, paths []string, progress Progress) error {
	missing := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return b.packages[path] != nil })
	if len(missing) == 0 {
		return nil
	}
	if i := slices.IndexFunc(missing, func(path string) bool { return !b.IsBundled(path) }); i >= 0 {
		if err := b.checkSurroundings(ctx); err != nil {
			return &ImportError{missing[i], err.Error()}
		}
	}
	if err := b.pinGonb(ctx, missing, progress); err != nil {
		return err
	}
	// A new module may raise the version of one that is already in use.
	return b.list(ctx, append(missing, b.foreignPaths()...), progress)
}

func (b *Builder) foreignPaths() []string {
	var paths []string
	for path, p := range b.packages {
		if !p.Standard {
			paths = append(paths, path)
		}
	}
	return paths
}

// Refresh builds packages again if their files or their versions have changed.
func (b *Builder) Refresh(ctx context.Context, progress Progress) error {
	changed := b.modules != b.goMod()
	for _, p := range b.packages {
		changed = changed || p.stamp != p.currentStamp()
	}
	if paths := b.foreignPaths(); changed && len(paths) > 0 {
		return b.list(ctx, paths, progress)
	}
	return nil
}

// Repair makes again whatever was deleted or cut short in the caches, and reports
// whether anything was.
func (b *Builder) Repair(ctx context.Context, progress Progress) (bool, error) {
	intact := sizeOf(b.path("go.mod")) > 0 && sizeOf(b.path(overlayFile)) > 0 && sizeOf(b.path(linkerScript)) > 0 && sizeOf(filepath.Join(b.library, "go.mod")) > 0
	for _, p := range b.packages {
		intact = intact && sizeOf(p.Export) == p.size
	}
	if intact {
		return false, nil
	}
	return true, b.list(ctx, slices.Concat(slices.Collect(maps.Keys(b.packages)), []string{"runtime"}), progress)
}

// sizeOf returns -1 for a file that is missing.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return -1
	}
	return info.Size()
}

// WithDependencies returns paths and all that they import, each after its imports.
func (b *Builder) WithDependencies(paths []string) []*Package {
	var all []*Package
	seen := map[string]bool{}
	var visit func(paths []string)
	visit = func(paths []string) {
		for _, path := range paths {
			if p := b.packages[path]; p != nil && !seen[path] {
				seen[path] = true
				visit(p.Imports)
				all = append(all, p)
			}
		}
	}
	visit(paths)
	return all
}

func (p *Package) currentStamp() string {
	if p.Module == nil || p.Module.Replace == nil || p.Module.Replace.Version != "" || p.Module.Path == Module {
		return ""
	}
	entries, _ := os.ReadDir(p.Dir) // A folder that is gone has an empty listing, which differs too.
	stamp := "files"
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !entry.IsDir() && !strings.HasSuffix(entry.Name(), ".ipynb") && !strings.HasPrefix(entry.Name(), ".") {
			stamp += fmt.Sprint(entry.Name(), info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp
}

func (b *Builder) listArguments() []string {
	// No link keeps debug information, which would be a sixth of the time to compile.
	args := []string{"list", "-e", "-deps", "-mod=mod", overlayFlag, "-buildmode=plugin", "-trimpath", "-gcflags=all=-dwarf=false", "-buildvcs=false", "-race=false", "-cover=false"}
	if b.readOnly {
		return append(args, "-modfile="+readerModule+".mod")
	}
	return args
}

func (b *Builder) list(ctx context.Context, paths []string, progress Progress) error {
	if err := b.prepare(ctx); err != nil {
		return err
	}
	fields := "-json=ImportPath,Name,Dir,Export,BuildID,Standard,Imports,Module,Error,DepsErrors"
	output, err := b.goCommand(ctx, slices.Concat(b.listArguments(), []string{"-export", "-v", fields, "--"}, paths), b.reporter(ctx, paths, progress))
	if err != nil {
		return err
	}
	var failure error
	for decoder := json.NewDecoder(bytes.NewReader(output)); decoder.More(); {
		p := &Package{}
		if err := decoder.Decode(p); err != nil {
			return fmt.Errorf("reading the output of go list: %w", err)
		}
		if reason := p.fault(); reason == "" {
			p.stamp, p.size = p.currentStamp(), sizeOf(p.Export)
			b.packages[p.ImportPath] = p
		} else if failure == nil && slices.Contains(paths, p.ImportPath) {
			failure = &ImportError{p.ImportPath, reason}
		}
	}
	if failure == nil {
		b.modules = b.goMod()
	}
	return failure
}

func (p *Package) fault() string {
	switch {
	case p.Error != nil:
		return strings.TrimSpace(p.Error.Err)
	case len(p.DepsErrors) > 0:
		return strings.TrimSpace(p.DepsErrors[0].Err)
	case p.Name == "main":
		return "it is a program, not a package"
	case p.Export == "" && p.ImportPath != "unsafe":
		return "it did not build"
	}
	return ""
}

// reporter turns the lines that go list prints as it works into progress.
func (b *Builder) reporter(ctx context.Context, paths []string, progress Progress) func(line string) {
	built, total := 0, 0
	return func(line string) {
		if module, ok := strings.CutPrefix(line, "go: downloading "); ok {
			progress("Fetching " + module)
			return
		}
		if strings.ContainsAny(line, " \t") {
			return
		}
		built++
		if built == 1 {
			all, _ := b.goCommand(ctx, slices.Concat(b.listArguments(), []string{"--"}, paths), func(string) {})
			for path := range strings.FieldsSeq(string(all)) {
				if b.packages[path] == nil {
					total++
				}
			}
		}
		progress(fmt.Sprintf("Building Go packages, which happens once: %d of at most %d", built, max(built, total)))
	}
}

// goCommand runs the go command, giving each line of its stderr to report.
func (b *Builder) goCommand(ctx context.Context, args []string, report func(line string)) ([]byte, error) {
	cmd := b.command(ctx, b.tools.Go, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	pipe, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, toolError(ctx, "go "+args[0], nil, err)
	}
	for lines := bufio.NewScanner(pipe); lines.Scan(); {
		report(lines.Text())
		if strings.ContainsAny(lines.Text(), " \t") {
			stderr.WriteString(lines.Text() + "\n")
		}
	}
	_, drainErr := io.Copy(io.Discard, pipe)
	err = errors.Join(cmd.Wait(), drainErr) // Only now is stdout whole.
	return stdout.Bytes(), toolError(ctx, "go "+args[0], stderr.Bytes(), err)
}

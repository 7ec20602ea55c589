// Package build turns Go source into the host program and the plugins that it
// loads, by running the compiler and the linker directly.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/mod/modfile"

	"github.com/gamebook/gamebook/kernel/internal/linker"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// Builder builds for one notebook. It is not safe for concurrent use.
type Builder struct {
	tools    *toolchain.Toolchain
	files    fs.FS
	cache    string
	dir      string // scratch space
	home     string
	library  string // the folder of Gamebook's own packages
	packages map[string]*Package
	env      []string // the user's settings for the go command
	modules  string   // go.mod as it was last listed
	standard []string // import paths
	readOnly bool
	// goWork is the scratch go.work as it was last followed. It added some replace lines to go.mod, and hid others.
	goWork             string
	workAdded, workHid []modfile.Replace
	// around is the go.mod or go.work around the notebook, and unusable what is wrong with it.
	around   string
	unusable error

	store   *store         // nil unless KeepBuilt was called
	linker  *linker.Linker // nil unless LinkFor has succeeded
	plugins int            // built so far
}

// tempDir is a folder of its own, since the go command ignores a go.mod in $TMPDIR.
const tempDir = "tmp"

// sourceFile has a name that the go command ignores, since the user may run that in the scratch folder.
const sourceFile = "_generated.go"

// Progress receives one line about slow work. Each replaces the one before.
type Progress func(text string)

// New prepares to build in the scratch folder dir. files are Gamebook's
// sources, and home is the notebook's folder.
func New(ctx context.Context, tools *toolchain.Toolchain, files fs.FS, dir, home string) (*Builder, error) {
	cache, err := toolchain.CacheDir()
	if err != nil {
		return nil, err
	}
	b := &Builder{tools: tools, files: files, cache: cache, dir: dir, home: home, packages: map[string]*Package{}}
	return b, b.prepare(ctx)
}

// Reader returns a builder that can be used beside b. It fetches and builds
// packages, but adds no module to the notebook's.
func (b *Builder) Reader() *Builder {
	reader := *b
	reader.packages, reader.readOnly = maps.Clone(b.packages), true
	return &reader
}

// KeepBuilt makes b use, and add to, the user's cache of what has been built.
func (b *Builder) KeepBuilt() {
	b.store = &store{dir: filepath.Join(b.cache, "built"), limit: storeLimit}
}

// LinkFor makes plugins hold only what a new process of the host program lacks.
// After an error, Go's linker makes them.
func (b *Builder) LinkFor(host string) (err error) {
	b.linker, err = linker.New(host, b.tools.Version, b.tools.Root)
	return err
}

// SetEnv adds NAME=value settings, such as GOPRIVATE, for the go command.
func (b *Builder) SetEnv(env []string) { b.env = env }

// prepare writes the files that building needs, keeping an existing go.mod.
func (b *Builder) prepare(ctx context.Context) error {
	if b.readOnly {
		return b.copyModuleForReader()
	}
	lib, err := unpackLibrary(ctx, b.files, b.cache)
	if err != nil {
		return err
	}
	b.library = lib.dir
	if err := os.MkdirAll(b.path(tempDir), 0o700); err != nil {
		return err
	}
	if text := b.goMod(); text == "" || sizeOf(b.path(overlayFile)) <= 0 || strings.Contains(text, standsAlone) {
		err = b.writeModule(lib)
	} else {
		err = b.joinSurroundings(lib)
	}
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(linkerScript), []byte(quickLinker), 0o600)
}

func (b *Builder) path(name string) string { return filepath.Join(b.dir, name) }

// command prepares a tool. Cancelling ctx also ends what the tool started.
func (b *Builder) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := b.tools.Command(ctx, program, args...)
	cmd.Dir = b.dir
	// The toolchain's own settings come last, and win.
	cmd.Env = append(slices.Insert(cmd.Env, len(os.Environ()), b.env...), "GOWORK=off", "TMPDIR="+b.path(tempDir))
	toolchain.EndWithChildren(cmd)
	return cmd
}

// ToolError is the failure of a tool, with what it printed.
type ToolError struct {
	Tool   string
	Output string
}

func (e *ToolError) Error() string { return e.Tool + " failed: " + e.Output }

func (b *Builder) runTool(ctx context.Context, tool string, args ...string) error {
	cmd := b.command(ctx, filepath.Join(b.tools.ToolDir, tool), args...)
	// The tools are short-lived, and a quarter of their time went to the collector.
	cmd.Env = append(cmd.Env, "GOGC=off", "GOMEMLIMIT=1GiB")
	output, err := cmd.CombinedOutput()
	return toolError(ctx, tool, output, err)
}

func toolError(ctx context.Context, tool string, output []byte, err error) error {
	output = bytes.TrimSpace(output)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case bytes.Contains(bytes.ToLower(output), []byte(syscall.ENOSPC.Error())):
		return fmt.Errorf("%s failed: %w", tool, syscall.ENOSPC)
	case len(output) == 0 || !errors.As(err, new(*exec.ExitError)):
		return fmt.Errorf("%s failed: %w", tool, err)
	}
	return &ToolError{tool, string(output)}
}

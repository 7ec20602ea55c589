package export

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/gamebook/gamebook/kernel/internal/build"
)

// libraryDir holds the module's copy of Gamebook's packages, which cannot be fetched.
const libraryDir = "third_party/gamebook"

//go:embed result.go.txt
var resultSource []byte

// module returns all the files of the module, once it has built them.
func (w *workshop) module(ctx context.Context, sources map[string]source) (map[string][]byte, error) {
	files := map[string][]byte{}
	for name, s := range sources {
		files[name] = s.formatted
	}
	if err := w.stage(ctx, w.modulePath(), files); err != nil {
		return nil, err
	}
	if err := w.copyLocalModules(ctx, files, isVendored); err != nil {
		return nil, err
	}
	commands := [][]string{{"build", "-o", os.DevNull, "."}, {"test", "-vet=off", "-c", "-o", os.DevNull, "."}}
	if err := w.verify(ctx, sources, commands[:len(sources)]...); err != nil { // A second source has the tests.
		return nil, fmt.Errorf("cannot export the notebook: its cells compile one by one, but not as one program:\n%w", err)
	}
	return files, w.relativeReplacements(files)
}

func (w *workshop) stageDir() string { return filepath.Join(w.scratch, "module") }

// stage makes a module of files, adding to them what it needs, and writes it in the scratch folder.
func (w *workshop) stage(ctx context.Context, modulePath string, files map[string][]byte) error {
	if err := readRequirements(w.scratch, files); err != nil {
		return err
	}
	err := editModFile(files, func(mod *modfile.File) error {
		language := strings.TrimPrefix(version.Lang(w.tools.Version), "go") + ".0"
		return errors.Join(w.addLibrary(mod, files), mod.AddModuleStmt(modulePath), mod.AddGoStmt(language))
	})
	if err != nil {
		return err
	}
	if err := writeAll(w.stageDir(), files); err != nil {
		return err
	}
	// With -e, a dependency of some dependency's tests that cannot be fetched does no harm.
	if _, err := w.goCommand(ctx, w.stageDir(), "mod", "tidy", "-e", w.packages.OverlayFlag()); err != nil {
		return fmt.Errorf("cannot work out the module's requirements: %w", err)
	}
	return readRequirements(w.stageDir(), files)
}

// readRequirements puts the go.mod and go.sum of dir in files.
func readRequirements(dir string, files map[string][]byte) error {
	for _, name := range []string{"go.mod", "go.sum"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		files[name] = content
		if len(content) == 0 {
			delete(files, name)
		}
	}
	return nil
}

func editModFile(files map[string][]byte, edit func(*modfile.File) error) error {
	mod, err := modfile.Parse("go.mod", files["go.mod"], nil)
	if err != nil {
		return err
	}
	if err := edit(mod); err != nil {
		return err
	}
	mod.Cleanup()
	files["go.mod"], err = mod.Format()
	return err
}

var notInPath = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

func (w *workshop) modulePath() string {
	if w.Module != "" {
		return w.Module
	}
	dir, _ := filepath.Abs(w.Dir) // Without one, the last name will do.
	name := strings.Trim(notInPath.ReplaceAllString(filepath.Base(dir), "-"), "-_")
	_, statErr := os.Stat(filepath.Join(w.tools.Root, "src", name))
	if statErr == nil || module.CheckImportPath(name) != nil || slices.Contains([]string{"all", "std", "main", "mod", "tool", "toolchain", "work", "C"}, name) {
		return "notebook"
	}
	return name
}

// addLibrary copies Gamebook's packages into the module, if it imports any.
func (w *workshop) addLibrary(mod *modfile.File, files map[string][]byte) error {
	mentions := func(text string) bool {
		return slices.ContainsFunc(slices.Collect(maps.Values(files)), func(content []byte) bool { return bytes.Contains(content, []byte(`"`+text)) })
	}
	// A package of the user's own module may import them too.
	needed, withResult := mentions(build.Module+"/") || w.packages.Has(scenePath), mentions(resultPath)
	if !needed {
		return errors.Join(mod.DropRequire(build.Module), mod.DropReplace(build.Module, ""))
	}
	library, err := build.Library(w.Files, mentions(build.Module+"/widgets/standalone"))
	if err != nil {
		return err
	}
	for name, content := range library {
		if !strings.HasPrefix(name, "kernel/") {
			files[path.Join(libraryDir, name)] = content
		}
	}
	if licence, err := fs.ReadFile(w.Files, "LICENSE"); err == nil {
		files[libraryDir+"/LICENSE"] = licence
	}
	if withResult {
		files[libraryDir+"/widgets/result/result.go"] = resultSource
	}
	return mod.AddReplace(build.Module, "", "./"+libraryDir, "")
}

// verify runs go commands that compile the staged module. Its error names cells where it can.
func (w *workshop) verify(ctx context.Context, sources map[string]source, commands ...[]string) error {
	compile := func() error {
		for _, command := range commands {
			args := slices.Concat(command[:1], []string{"-mod=readonly", "-buildvcs=false", "-trimpath"}, command[1:])
			if _, err := w.goCommand(ctx, w.stageDir(), args...); err != nil {
				return err
			}
		}
		return nil
	}
	err := compile()
	if err == nil || ctx.Err() != nil {
		return err
	}
	traced := map[string][]byte{}
	for name, s := range sources {
		traced[name] = s.traced
	}
	if writeAll(w.stageDir(), traced) == nil {
		if placed := compile(); placed != nil {
			err = placed
		}
	}
	return err
}

// relativeReplacements drops the replacements that nothing needs, and makes the others relative to the module.
func (w *workshop) relativeReplacements(files map[string][]byte) error {
	dir, err := filepath.Abs(w.Dir)
	if err != nil {
		return err
	}
	return editModFile(files, func(mod *modfile.File) (err error) {
		for _, r := range slices.Clone(mod.Replace) {
			if len(mod.Require) == 0 {
				err = errors.Join(err, mod.DropReplace(r.Old.Path, r.Old.Version))
			} else if relative, relErr := filepath.Rel(realPath(dir), realPath(r.New.Path)); filepath.IsAbs(r.New.Path) && relErr == nil {
				if !modfile.IsDirectoryPath(relative) {
					relative = "./" + relative
				}
				err = errors.Join(err, mod.AddReplace(r.Old.Path, r.Old.Version, filepath.ToSlash(relative), ""))
			}
		}
		return err
	})
}

// realPath follows the links in as much of an absolute path as exists.
func realPath(name string) string {
	if real, err := filepath.EvalSymlinks(name); err == nil {
		return real
	} else if parent := filepath.Dir(name); parent != name {
		return filepath.Join(realPath(parent), filepath.Base(name))
	}
	return name
}

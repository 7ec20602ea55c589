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
	mod, err := readModFile(w.scratch)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, s := range sources {
		files[name] = s.formatted
	}
	if err := errors.Join(w.addLibrary(mod, files), mod.AddModuleStmt(w.modulePath()), mod.AddGoStmt(strings.TrimPrefix(version.Lang(w.tools.Version), "go")+".0")); err != nil {
		return nil, err
	}
	if files["go.mod"], err = formatModFile(mod); err != nil {
		return nil, err
	}
	if files["go.sum"], err = os.ReadFile(filepath.Join(w.scratch, "go.sum")); err != nil {
		return nil, err
	}
	stage := filepath.Join(w.scratch, "module")
	if err := writeAll(stage, files); err != nil {
		return nil, err
	}
	// With -e, a dependency of some dependency's tests that cannot be fetched does no harm.
	if err := w.goCommand(ctx, stage, "mod", "tidy", "-e"); err != nil {
		return nil, fmt.Errorf("cannot work out the module's requirements: %w", err)
	}
	if err := w.verify(ctx, stage, sources); err != nil {
		return nil, err
	}
	if files["go.sum"], err = os.ReadFile(filepath.Join(stage, "go.sum")); err != nil {
		return nil, err
	} else if len(files["go.sum"]) == 0 {
		delete(files, "go.sum")
	}
	files["go.mod"], err = w.finalModFile(stage)
	return files, err
}

func readModFile(dir string) (*modfile.File, error) {
	data, err := os.ReadFile(filepath.Join(dir, "go.mod"))
	if err != nil {
		return nil, err
	}
	return modfile.Parse("go.mod", data, nil)
}

func formatModFile(mod *modfile.File) ([]byte, error) {
	mod.Cleanup()
	return mod.Format()
}

var notInPath = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

func (w *workshop) modulePath() string {
	if w.Module != "" {
		return w.Module
	}
	dir, _ := filepath.Abs(w.Dir) // Without one, the last name will do.
	name := strings.Trim(notInPath.ReplaceAllString(filepath.Base(dir), "-"), "-_")
	_, statErr := os.Stat(filepath.Join(w.tools.Root, "src", name))
	if statErr == nil || module.CheckImportPath(name) != nil || slices.Contains([]string{"all", "std", "main", "tool", "toolchain", "work", "C"}, name) {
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
	needed, withResult := mentions(build.Module+"/") || w.builder.Package(scenePath) != nil, mentions(resultPath)
	i := slices.IndexFunc(mod.Replace, func(r *modfile.Replace) bool { return r.Old.Path == build.Module })
	if !needed || i < 0 {
		return errors.Join(mod.DropRequire(build.Module), mod.DropReplace(build.Module, ""))
	}
	library := os.DirFS(mod.Replace[i].New.Path)
	for _, root := range []string{"go.mod", "scene", "widgets"} {
		err := fs.WalkDir(library, root, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[path.Join(libraryDir, name)], err = fs.ReadFile(library, name)
			}
			return err
		})
		if err != nil {
			return err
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

// verify compiles the program and its tests.
func (w *workshop) verify(ctx context.Context, stage string, sources map[string]source) error {
	compile := func() error {
		if err := w.goCommand(ctx, stage, "build", "-mod=readonly", "-buildvcs=false", "-trimpath", "-o", os.DevNull, "."); err != nil || len(sources) == 1 {
			return err
		}
		return w.goCommand(ctx, stage, "test", "-mod=readonly", "-buildvcs=false", "-trimpath", "-vet=off", "-c", "-o", os.DevNull, ".")
	}
	err := compile()
	if err == nil || ctx.Err() != nil {
		return err
	}
	traced := map[string][]byte{}
	for name, s := range sources {
		traced[name] = s.traced
	}
	if writeAll(stage, traced) == nil {
		if placed := compile(); placed != nil {
			err = placed
		}
	}
	return fmt.Errorf("cannot export the notebook: its cells compile one by one, but not as one program:\n%w", err)
}

// finalModFile drops the replacements that nothing needs, and makes the others relative to the module.
func (w *workshop) finalModFile(stage string) ([]byte, error) {
	mod, err := readModFile(stage)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(w.Dir)
	if err != nil {
		return nil, err
	}
	for _, r := range slices.Clone(mod.Replace) {
		if len(mod.Require) == 0 {
			err = mod.DropReplace(r.Old.Path, r.Old.Version)
		} else if relative, relErr := filepath.Rel(realPath(dir), realPath(r.New.Path)); filepath.IsAbs(r.New.Path) && relErr == nil {
			if !modfile.IsDirectoryPath(relative) {
				relative = "./" + relative
			}
			err = mod.AddReplace(r.Old.Path, r.Old.Version, filepath.ToSlash(relative), "")
		}
		if err != nil {
			return nil, err
		}
	}
	return formatModFile(mod)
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

package build

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// Module is the path of Gamebook's own module.
const Module = "github.com/gamebook/gamebook"

// libraryDirs hold what cells and the host import.
var libraryDirs = []string{"internal", "scene", "widgets", "kernel/internal/host"}

// serverDirs are for built games alone. Cells do not link them, and would have to fetch what they require.
var serverDirs = []string{"internal/markdown", "internal/opener", "internal/play", "widgets/standalone"}

// library is Gamebook's packages for cells, as a module on disk.
type library struct {
	dir      string
	requires []*modfile.Require
	sums     []byte
}

// unpackLibrary writes the library under cache, in a folder named after its
// content. It mends any file that differs, so a damaged copy is never built.
func unpackLibrary(ctx context.Context, files fs.FS, cache string) (*library, error) {
	contents, requires, err := readLibrary(files, false)
	if err != nil {
		return nil, err
	}
	lib := &library{requires: requires}
	lib.sums, err = fs.ReadFile(files, "go.sum")
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		parts = append(parts, name, string(contents[name]))
	}
	lib.dir = filepath.Join(cache, "library", mark.Hash(parts...))
	if err := os.MkdirAll(lib.dir, 0o700); err != nil {
		return nil, err
	}
	unlock, err := toolchain.Lock(ctx, filepath.Join(lib.dir, "lock"))
	if err != nil {
		return nil, err
	}
	defer unlock()
	touch(lib.dir)
	pruneBuilds(filepath.Dir(lib.dir))
	for name, content := range contents {
		target := filepath.Join(lib.dir, name)
		if present, err := os.ReadFile(target); err == nil && bytes.Equal(present, content) {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(target, content, 0o600); err != nil {
			return nil, err
		}
	}
	return lib, nil
}

// Library returns the files of Gamebook's packages as a module, by their paths.
func Library(files fs.FS, withServer bool) (map[string][]byte, error) {
	contents, _, err := readLibrary(files, withServer)
	return contents, err
}

func readLibrary(files fs.FS, withServer bool) (map[string][]byte, []*modfile.Require, error) {
	contents := map[string][]byte{}
	for _, dir := range libraryDirs {
		err := fs.WalkDir(files, dir, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && (path.Base(name) == "testdata" || !withServer && slices.Contains(serverDirs, name)):
				return fs.SkipDir
			case !entry.IsDir() && !strings.HasSuffix(name, "_test.go"):
				contents[name], err = fs.ReadFile(files, name)
			}
			return err
		})
		if err != nil {
			return nil, nil, fmt.Errorf("reading the embedded sources: %w", err)
		}
	}
	goMod, requires, err := trimModule(files, contents)
	contents["go.mod"] = goMod
	return contents, requires, err
}

// trimModule keeps only the requirements that the library imports, so that the
// kernel's own put no floor under the versions that a notebook can choose.
func trimModule(files fs.FS, contents map[string][]byte) ([]byte, []*modfile.Require, error) {
	data, err := fs.ReadFile(files, "go.mod")
	if err != nil {
		return nil, nil, err
	}
	whole, err := modfile.Parse("go.mod", data, nil)
	if err != nil {
		return nil, nil, err
	}
	text := fmt.Appendf(nil, "module %s\n\ngo %s\n\n", Module, whole.Go.Version)
	var kept []*modfile.Require
	for _, require := range whole.Require {
		for _, content := range contents {
			// Package flock imports x/sys, and the version that built this program is at hand.
			if bytes.Contains(content, []byte(`"`+require.Mod.Path)) || require.Mod.Path == "golang.org/x/sys" {
				kept = append(kept, require)
				text = fmt.Appendf(text, "require %s %s\n", require.Mod.Path, require.Mod.Version)
				break
			}
		}
	}
	return text, kept, nil
}

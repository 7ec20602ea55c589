package build

import (
	"fmt"
	gobuild "go/build"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// NewImporter returns an importer of the packages that Need has built. It
// remembers what it has read, so a package that changes needs a new one.
func (b *Builder) NewImporter(fset *token.FileSet) types.Importer {
	return importer.ForCompiler(fset, "gc", func(path string) (io.ReadCloser, error) {
		p := b.packages[path]
		if p == nil {
			return nil, fmt.Errorf("package %s is not built", path)
		}
		return os.Open(p.Export)
	})
}

// preferred settles the names that several standard packages share.
var preferred = []string{"math/rand/v2", "text/template", "text/scanner", "runtime/pprof", "encoding/json"}

// KnownPackages maps names to the packages that import themselves: the
// standard ones and Gamebook's.
func (b *Builder) KnownPackages() map[string]string {
	known := map[string]string{}
	add := func(importPath string) {
		name := path.Base(strings.TrimSuffix(importPath, "/v2"))
		if other, taken := known[name]; !taken || len(importPath) < len(other) {
			known[name] = importPath
		}
	}
	for _, dir := range b.standardPaths() {
		add(dir)
	}
	for _, importPath := range preferred {
		known[path.Base(strings.TrimSuffix(importPath, "/v2"))] = importPath
	}
	// gonb's notebooks count on goimports to find these.
	known["constraints"], known["gonbui"] = "golang.org/x/exp/constraints", Gonb+"/gonbui"
	known["comms"], known["dom"] = Gonb+"/gonbui/comms", Gonb+"/gonbui/dom"
	known["display"] = Display
	for _, importPath := range b.ownPaths() {
		known[path.Base(importPath)] = importPath
	}
	return known
}

func (b *Builder) standardPaths() []string {
	if b.standard == nil {
		source := filepath.Join(b.tools.Root, "src")
		b.standard = slices.DeleteFunc(publicPackages(os.DirFS(source), "."), func(path string) bool { return !isBuilt(filepath.Join(source, path)) })
	}
	return b.standard
}

// isBuilt reports whether a folder has a package with this Go and platform,
// which an experiment that is off has not.
func isBuilt(dir string) bool {
	context := gobuild.Default
	context.CgoEnabled = true
	entries, _ := os.ReadDir(dir) // An unreadable folder has no package.
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		if name := entry.Name(); !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") {
			return false
		}
		matches, _ := context.MatchFile(dir, entry.Name())
		return matches
	})
}

func (b *Builder) ownPaths() (paths []string) {
	for _, dir := range slices.Concat(publicPackages(b.files, "scene"), publicPackages(b.files, "widgets")) {
		if dir != "widgets/standalone" { // It is for builds.
			paths = append(paths, Module+"/"+dir)
		}
	}
	return paths
}

// Root is GOROOT.
func (b *Builder) Root() string { return b.tools.Root }

// notImportable are folders that hold no package for programs on this platform.
var notImportable = []string{"internal", "vendor", "testdata", "node_modules", "cmd", "builtin", "arena", "simd", "secret", "boring", "fipsonly", "msan", "asan", "race"}

func publicPackages(files fs.FS, root string) []string {
	var dirs []string
	// An unreadable folder has no packages to offer.
	_ = fs.WalkDir(files, root, func(name string, entry fs.DirEntry, err error) error {
		switch dir := path.Dir(name); {
		case err != nil:
			return fs.SkipDir
		case entry.IsDir() && (slices.Contains(notImportable, entry.Name()) || name != "." && strings.IndexAny(entry.Name(), "_.") == 0):
			return fs.SkipDir
		case strings.HasSuffix(name, ".go") && dir != "." && !slices.Contains(dirs, dir):
			dirs = append(dirs, dir)
		}
		return nil
	})
	return dirs
}

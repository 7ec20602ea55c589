package engine

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/build"
)

// packages keeps what the type checker and the host have of each package in
// step with what is built. Both maps go from import paths to build ids.
type packages struct {
	builder *build.Builder
	fset    *token.FileSet
	known   map[string]string // names to the paths that import themselves

	importer types.Importer
	imported map[string]string

	inHost    map[string]string
	arriving  map[string]string // with the cell being built
	requested []string          // by any cell; a new host gets them for their side effects
}

func newPackages(builder *build.Builder, fset *token.FileSet) *packages {
	return &packages{builder: builder, fset: fset, known: builder.KnownPackages(), importer: builder.NewImporter(fset), imported: map[string]string{}}
}

func (p *packages) versions(paths []string) map[string]string {
	versions := map[string]string{}
	for _, pkg := range p.builder.WithDependencies(paths) {
		versions[pkg.ImportPath] = pkg.BuildID
	}
	return versions
}

func (p *packages) hostStarted() { p.inHost = p.versions(build.HostImports) }

// outdated lists the packages that are now built otherwise than versions says.
func (p *packages) outdated(versions map[string]string) []string {
	var paths []string
	for path, id := range versions {
		if p.builder.Package(path).BuildID != id {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

// forgetOutdated reports whether a package that the type checker has seen has
// changed, and then makes it read them all again.
func (p *packages) forgetOutdated() bool {
	if len(p.outdated(p.imported)) == 0 {
		return false
	}
	p.importer, p.imported = p.builder.NewImporter(p.fset), map[string]string{}
	return true
}

func (p *packages) importerFor(ctx context.Context, progress build.Progress) *cellImporter {
	need := func(paths []string) error { return p.builder.Need(ctx, paths, progress) }
	return &cellImporter{p, need, map[string]error{}}
}

// cellImporter is the notebook.Packages of one cell.
type cellImporter struct {
	*packages
	need   func(paths []string) error
	failed map[string]error
}

func (c *cellImporter) Known(name string) string { return c.known[name] }

func (c *cellImporter) IsBundled(path string) bool { return c.builder.IsBundled(path) }

func (c *cellImporter) Prepare(paths []string) {
	if len(paths) > 1 {
		_ = c.need(paths) // Import tells which one failed.
	}
}

func (c *cellImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if _, seen := c.imported[path]; !seen && c.failed[path] == nil {
		c.failed[path] = c.need([]string{path})
		if c.failed[path] == nil {
			maps.Copy(c.imported, c.versions([]string{path}))
		}
	}
	if err := c.failed[path]; err != nil {
		return nil, err
	}
	return c.importer.Import(path)
}

// initializer builds the plugin that initialises those of paths that the host
// lacks, or returns nil. It refuses paths of which the host has an outdated
// version, since a loaded package cannot be replaced.
func (p *packages) initializer(ctx context.Context, paths []string, progress build.Progress) (*build.Plugin, error) {
	paths = slices.Concat(paths, slices.DeleteFunc(slices.Clone(p.requested), func(path string) bool { _, ok := p.inHost[path]; return ok }))
	if err := p.builder.Need(ctx, paths, progress); err != nil {
		return nil, err
	}
	used := p.versions(paths)
	if changed := slices.DeleteFunc(p.outdated(p.inHost), func(path string) bool { return used[path] == "" }); len(changed) > 0 {
		return nil, &Error{Name: "PackageChanged", Message: staleMessage(changed)}
	}
	missing := slices.DeleteFunc(paths, func(path string) bool { _, ok := p.inHost[path]; return ok })
	p.arriving = p.versions(missing)
	if len(missing) == 0 {
		return nil, nil
	}
	slices.Sort(missing)
	return p.builder.Initializer(ctx, slices.Compact(missing))
}

// loaded notes that the last initializer is on its way to the host, with a
// cell that has these imports.
func (p *packages) loaded(imports []string) {
	maps.Copy(p.inHost, p.arriving)
	for _, path := range imports {
		if !slices.Contains(p.requested, path) {
			p.requested = append(p.requested, path)
		}
	}
}

func staleMessage(paths []string) string {
	return fmt.Sprintf("%s changed after being loaded, and the old code is still in use. Run %%restart to use the new. %s", strings.Join(paths, ", "), whatIsKept)
}

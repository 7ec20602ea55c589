package export

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// AppOptions configure WriteApp.
type AppOptions struct {
	// Files, Dir, Module, Force and Log are as in Options.
	Files       fs.FS
	Dir, Module string
	Force       bool
	Log         io.Writer

	// Paths are the notebooks. Imports are resolved in the module around the first.
	Paths []string
	// GOOS and GOARCH are the platform to check for. The default is this machine's.
	GOOS, GOARCH string
	// WithSource puts the text of each cell in Cells.
	WithSource bool
	// WithSkipped keeps the cells tagged skip-build, as a run does.
	WithSkipped bool
	// WithLines adds line directives, so that a panic names its cell and line.
	// The code then keeps the cells' layout, where otherwise it is formatted.
	WithLines bool
	// IsBuiltNext leaves it to the caller's build to find what does not compile.
	IsBuiltNext bool
	// BuildFlags are those that the caller will give go build.
	BuildFlags []string

	// Display names the func(...any) that gets the values of a last expression, as
	// in "fmt.Println" or "example.com/show.Result". A path that starts with "./" is
	// in the module. Its last element must be the package's name.
	Display string
	// Main returns the caller's part of the module: package main at its root, and
	// any other files, by their paths with slashes.
	Main func(*App) (map[string][]byte, error)
}

// An App is a module with a package for each notebook.
type App struct {
	Module    string
	Notebooks []Notebook // in the order of Paths
	// Warnings tell where the program may differ from a run of the notebooks.
	Warnings []string
	// Tools are set for the platform.
	Tools *toolchain.Toolchain
}

// A Notebook is a package of an App. It has a function for each code cell, to be
// called once and in order, and lists them with the prose:
//
//	var Cells = []struct {
//		Number  int // as in cell[3], or 0 for prose
//		ID      string
//		Tags    []string
//		IsProse bool
//		Source  string // empty without WithSource
//		Run     func() // nil for prose
//	}{...}
type Notebook struct {
	Path                string // as in AppOptions
	Package, ImportPath string
	// Files are those that string literals in its code name: sorted, with
	// slashes, and under the notebook's folder.
	Files []string
}

// WriteApp writes the last word of notebooks as a module: each name has its last
// definition, and the statements run in order. It writes nothing until the module
// has compiled, without cgo. No path of this machine is in it.
func WriteApp(ctx context.Context, o AppOptions) (app *App, err error) {
	books, err := readBooks(o)
	if err != nil {
		return nil, err
	}
	place := Options{Files: o.Files, Path: o.Paths[0], Dir: o.Dir, Module: o.Module, Force: o.Force, Log: o.Log}
	if err := checkDestination(place); err != nil {
		return nil, err
	}
	w, err := newWorkshop(ctx, place, o.settings()...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	w.packages.Flags = o.BuildFlags
	app, sources, err := w.translateBooks(ctx, o, books)
	if err != nil {
		return nil, err
	}
	files, err := o.files(app, sources)
	if err != nil {
		return nil, err
	}
	if err := w.stage(ctx, app.Module, files); err != nil {
		return nil, err
	}
	if err := w.copyLocalModules(ctx, files, filepath.IsAbs); err != nil {
		return nil, err
	}
	if !o.IsBuiltNext {
		if err := w.verify(ctx, sources, []string{"list", "-export", "./..."}); err != nil {
			return nil, fmt.Errorf("cannot build the program:\n%w", err)
		}
	}
	return app, deliver(place, files)
}

func (o AppOptions) settings() []string {
	settings := []string{"CGO_ENABLED=0"}
	if o.GOOS != "" {
		settings = append(settings, "GOOS="+o.GOOS)
	}
	if o.GOARCH != "" {
		settings = append(settings, "GOARCH="+o.GOARCH)
	}
	return settings
}

// files returns the notebooks' packages and the caller's part.
func (o AppOptions) files(app *App, sources map[string]source) (map[string][]byte, error) {
	own, err := o.Main(app)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for name, s := range sources {
		files[name] = s.formatted
		if o.WithLines {
			files[name] = s.traced
		}
	}
	for name := range own {
		if !fs.ValidPath(name) || !filepath.IsLocal(name) || files[name] != nil || name == "go.mod" || name == "go.sum" {
			return nil, fmt.Errorf("%q is no free name for a file of the module", name)
		}
	}
	maps.Copy(files, own)
	return files, nil
}

func readBooks(o AppOptions) ([]*book, error) {
	if len(o.Paths) == 0 {
		return nil, errors.New("there is no notebook to build")
	}
	var books []*book
	taken := set{}
	for _, name := range o.Paths {
		file, err := nbfile.Read(name)
		if err != nil {
			return nil, err
		}
		if o.WithSkipped {
			for _, c := range file.Cells {
				c.Tags = slices.DeleteFunc(c.Tags, func(tag string) bool { return tag == building.tag })
			}
		}
		steps, err := readSteps(file, building)
		if err != nil {
			return nil, err
		}
		books = append(books, &book{file: file, steps: steps, name: packageName(name, taken)})
	}
	return books, nil
}

// packageName makes a name that is not taken from that of a notebook's file.
func packageName(file string, taken set) string {
	base := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	base = notInPackageName.ReplaceAllString(strings.ToLower(base), "")
	isSpecial := slices.Contains([]string{"main", "init", "internal", "vendor", "testdata", "documentation"}, base)
	if isSpecial || !token.IsIdentifier(base) || module.CheckImportPath(base) != nil {
		base = "notebook" + base
	}
	return (&names{taken: taken}).fresh(base, "", 2)
}

var notInPackageName = regexp.MustCompile(`[^a-z0-9]+`)

// translateBooks returns the Go files of the notebooks' packages, by path.
func (w *workshop) translateBooks(ctx context.Context, o AppOptions, books []*book) (*App, map[string]source, error) {
	var steps []*step
	for _, b := range books {
		steps = append(steps, b.steps...)
	}
	if err := w.fetch(steps); err != nil {
		return nil, nil, err
	}
	w.packages.Prepare(w.likelyImports(steps))
	for _, b := range books {
		b.program = newProgram(w.packages)
		b.program.isLastWord = true
		if err := w.replay(ctx, b.program, b.steps); err != nil {
			return nil, nil, err
		}
		if err := b.program.planLastWord(w.fset); err != nil {
			return nil, nil, err
		}
	}
	app, sources := &App{Module: w.appModulePath(steps), Tools: w.tools}, map[string]source{}
	for _, b := range books {
		if err := b.program.displayWith(o.Display, app.Module); err != nil {
			return nil, nil, err
		}
		code, list, err := b.write(o.WithSource)
		if err != nil {
			return nil, nil, err
		}
		dir := path.Join("notebooks", b.name)
		sources[dir+"/notebook.go"], sources[dir+"/cells.go"] = code, list
		named, warnings := namedFiles(b.file.Name, code.formatted)
		app.Notebooks = append(app.Notebooks, Notebook{b.file.Name, b.name, app.Module + "/" + dir, named})
		app.Warnings = slices.Concat(app.Warnings, b.program.warnings(), warnings)
	}
	return app, sources, nil
}

var qualifier = regexp.MustCompile(`\b([a-z]\w*)\.[A-Z]`)

// likelyImports lets one run of the go command serve all cells.
func (w *workshop) likelyImports(steps []*step) (paths []string) {
	for _, s := range steps {
		for _, match := range qualifier.FindAllStringSubmatch(s.text, -1) {
			if path := w.packages.Known(match[1]); path != "" && w.packages.IsBundled(path) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// appModulePath is by default one that can import what cells do, internal packages too.
func (w *workshop) appModulePath(steps []*step) string {
	if w.Module != "" {
		return w.Module
	}
	parent := ""
	for _, s := range steps {
		for _, imported := range s.Imports {
			if i := strings.LastIndex(imported+"/", "/internal/"); i > len(parent) {
				parent = imported[:i]
			}
		}
	}
	if parent != "" {
		return parent + "/gamebook-app"
	}
	// The folder may have the name of the module around the notebook.
	name := w.modulePath()
	for _, s := range steps {
		if slices.ContainsFunc(s.Imports, func(imported string) bool { return strings.HasPrefix(imported+"/", name+"/") }) {
			return name + "-app"
		}
	}
	return name
}

// Package ship turns notebooks into a program, or into a site that needs no server.
package ship

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"go/format"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/export"
	"github.com/gamebook/gamebook/kernel/internal/markup"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

const runtimePath = build.Module + "/widgets/standalone"

// Options say what to ship.
type Options struct {
	Files fs.FS // as in engine.Options
	// Paths are the notebooks. The first is the front page.
	Paths []string
	// Output is the file or folder to write, or empty for a name like the first notebook's.
	Output string
	// OS and Arch are a program's, or empty for this machine's.
	OS, Arch string
	WithCode bool
	// Embed are patterns of more files, from the first notebook's folder.
	Embed []string
	Log   io.Writer

	withSkipped bool // as in export.AppOptions
}

const skipTag = "skip-build"

// asInARun tries with the cells tagged skip-build, since a run has them, and then without.
func asInARun(o Options, try func(Options) error) error {
	hasSkipped := slices.ContainsFunc(o.Paths, func(path string) bool {
		n, err := nbfile.Read(path)
		return err == nil && slices.ContainsFunc(n.Cells, func(c *nbfile.Cell) bool { return slices.Contains(c.Tags, skipTag) })
	})
	whole := o
	whole.withSkipped = true
	if hasSkipped && try(whole) == nil {
		return nil
	}
	err := try(o)
	if hasSkipped && err == nil {
		fmt.Fprintf(o.Log, "The cells tagged %s are left out, as they cannot be built.\n", skipTag)
	}
	return err
}

// A site is the notebooks of a build, and what their pages say.
type site struct {
	Options
	pages []page
}

type page struct {
	name     string // such as "snake.html"
	notebook *nbfile.Notebook
	tabs.Description
}

func readSite(o Options) (*site, error) {
	s := &site{Options: o}
	names := map[string]string{} // by the notebook's absolute path
	for _, path := range o.Paths {
		notebook, err := nbfile.Read(path)
		if err != nil {
			return nil, err
		}
		name := markup.PageName(path)
		if i := slices.IndexFunc(s.pages, func(p page) bool { return p.name == name }); i >= 0 || name == "index.html" && len(s.pages) > 0 {
			return nil, fmt.Errorf("%s would be the page %s, which is taken: rename it, or name it first", path, name)
		}
		s.pages, names[absolute(path)] = append(s.pages, page{name: name, notebook: notebook}), name
	}
	for i := range s.pages {
		s.pages[i].describe(o, func(path string) string { return names[absolute(path)] })
	}
	return s, nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // Without a working folder no notebook can be read.
	return whole
}

// describe keeps the prose of a notebook that has nothing else to show, such as a menu.
func (p *page) describe(o Options, link func(path string) string) {
	n, withCode := p.notebook, o.WithCode
	p.Description = tabs.Description{Name: filepath.Base(n.Name), Title: markup.Title(n), Preview: markup.Preview(n), HTML: map[string]string{}}
	for _, c := range n.Cells {
		switch {
		case strings.TrimSpace(c.Source) == "" || slices.Contains(c.Tags, skipTag) && !o.withSkipped:
		case c.Kind == nbfile.Markdown && (withCode || len(n.Runnable()) == 0):
			p.HTML[c.ID] = markup.Prose(n, c, link)
		case c.Kind == nbfile.Code && withCode:
			p.HTML[c.ID] = markup.Code(c.Source)
		}
	}
}

// writeModule writes the module of all pages. mains gives the folder of each package main, and its pages.
func (s *site) writeModule(ctx context.Context, o export.AppOptions, mains map[string][]page) (*export.App, error) {
	o.Files, o.Paths, o.Log, o.Display = s.Files, s.Paths, s.Log, runtimePath+".Result"
	o.WithSkipped = s.withSkipped
	o.Main = func(app *export.App) (map[string][]byte, error) {
		files := map[string][]byte{}
		for dir, pages := range mains {
			if err := s.addMain(files, app, dir, pages); err != nil {
				return nil, err
			}
		}
		return files, nil
	}
	app, err := export.WriteApp(ctx, o)
	if err != nil {
		return nil, err
	}
	warn(s.Log, app)
	return app, nil
}

func warn(log io.Writer, app *export.App) {
	for _, warning := range app.Warnings {
		fmt.Fprintln(log, "Warning:", warning)
	}
}

const mainText = `// This program was made by Gamebook. The notebooks' code is in the folder notebooks.
package main

import (
	"embed"

	%q

	%s
)

// _pages has what each page says, and _files what the cells find in their working folder.
//
//go:embed %s
var files embed.FS

func main() {
	standalone.Main(files,
		%s)
}
`

func (s *site) addMain(files map[string][]byte, app *export.App, dir string, pages []page) error {
	var imports, arguments bytes.Buffer
	own := map[string][]byte{}
	for _, p := range pages {
		n := app.Notebooks[slices.Index(s.Paths, p.notebook.Name)]
		name := n.Package
		if slices.Contains([]string{"embed", "files", "standalone"}, name) {
			name += "Notebook"
			imports.WriteString(name)
		}
		fmt.Fprintf(&imports, " %q\n", n.ImportPath)
		fmt.Fprintf(&arguments, "standalone.Notebook{Page: %q, Cells: %s.Cells},\n", p.name, name)
		files[dir+"_pages/"+p.name+".json"], _ = json.MarshalIndent(p.Description, "", "\t") // Strings always encode.
		if err := s.addFiles(own, n); err != nil {
			return err
		}
	}
	patterns := "all:_pages"
	for name, content := range own {
		files[dir+"_files/"+name], patterns = content, "all:_pages all:_files"
	}
	var err error
	files[dir+"main.go"], err = format.Source(fmt.Appendf(nil, mainText, runtimePath, &imports, patterns, &arguments))
	return err
}

// Module writes the module that Program compiles, laid out for people.
func Module(ctx context.Context, o Options, modulePath string, force bool) error {
	s, err := readSite(o)
	if err != nil {
		return err
	}
	_, err = s.writeModule(ctx, export.AppOptions{Dir: o.Output, Module: modulePath, Force: force}, map[string][]page{"": s.pages})
	return err
}

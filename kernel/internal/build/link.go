package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/gotext"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/linker"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

const linkerScript = "link.sh"

// quickLinker stands between Go's linker and the C compiler. Go first probes
// for optional flags by compiling trivial.c several times, which takes a third
// of the link; a plugin needs none of those flags.
const quickLinker = `case "$*" in *trivial.c*) exit 1 ;; esac
exec $CC "$@"
`

// Cell is generated source for a plugin. It imports unsafe, and declares a func Cell.
type Cell struct {
	Source  string
	Imports []string
	// Shared are the variables that all cells must see as one. Every other
	// name of package main stays private to the plugin.
	Shared []string
	// StubMethods are the symbols of methods that stack traces must not show.
	StubMethods map[string]bool
	// ForGoLinker says not to try ours.
	ForGoLinker bool
}

// Plugin is a file for the host to load.
type Plugin struct {
	protocol.Plugin
	// Refusal is why the link was left to Go's linker, if ours was tried.
	Refusal error

	exports linker.Exports
}

// File returns nil for a nil plugin.
func (p *Plugin) File() *protocol.Plugin {
	if p == nil {
		return nil
	}
	return &p.Plugin
}

// Loaded notes that plugins, which may be nil, are on their way to the host.
func (b *Builder) Loaded(plugins ...*Plugin) {
	for _, p := range plugins {
		if p != nil && b.linker != nil {
			b.linker.Loaded(p.exports)
		}
	}
}

func pluginName(number int) string { return fmt.Sprintf("cell%010d", number) }

// Plugin builds a cell. A cell runs no initialiser, so the packages that it
// imports must be the host's, or those of initializer, which may be nil.
func (b *Builder) Plugin(ctx context.Context, c *Cell, initializer *Plugin) (*Plugin, error) {
	b.plugins++
	name := pluginName(b.plugins)
	archive, err := b.compileCell(ctx, c, name)
	if err != nil {
		return nil, err
	}
	plugin := &Plugin{Plugin: protocol.Plugin{Path: b.path(name + ".so")}}
	if b.linker != nil && !c.ForGoLinker {
		request := linker.Request{Name: name, Archive: archive, Shared: c.Shared, Archives: b.archives()}
		if initializer != nil {
			request.Preceding = initializer.exports
		}
		var linked *linker.Plugin
		linked, plugin.Refusal = b.linker.Link(request)
		if plugin.Refusal == nil {
			linked.Path = plugin.Path
			plugin.Plugin, plugin.exports = linked.Plugin, linked.Exports
			return plugin, os.WriteFile(plugin.Path, linked.Content, 0o600)
		}
	}

	script := fmt.Appendf(nil, "{ global: %q;", name+".Cell")
	for _, name := range c.Shared {
		script = fmt.Appendf(script, ` "main.%s";`, name)
	}
	if err := os.WriteFile(b.path("symbols.map"), append(script, " local: main.*; };\n"...), 0o600); err != nil {
		return nil, err
	}
	content, err := b.linkPlugin(ctx, name, archive, "-Wl,--version-script=symbols.map")
	if err != nil {
		return nil, err
	}
	return plugin, plugin.finish(content)
}

// compileCell keeps the names of the plugin and of its cells from the compiler,
// and puts them in afterwards, so that the same code is compiled only once.
func (b *Builder) compileCell(ctx context.Context, c *Cell, name string) ([]byte, error) {
	standIns, labels := map[string]string{}, map[string]string{}
	source := gotext.Relabel(c.Source, func(label string) string {
		if standIns[label] == "" {
			standIns[label] = fmt.Sprintf("%s#%019d]", protocol.CellFilePrefix, len(standIns))
			labels[standIns[label]] = label
		}
		return standIns[label]
	})
	source += fmt.Sprintf("//go:linkname Cell %s.Cell\n%s", pluginName(0), objfile.WrapperSample)
	// Every cell is package main, so that unexported names work across cells.
	archive, err := b.stored(b.key(c.Imports, source), func() ([]byte, error) { return b.compile(ctx, "main", source) })
	if failure, ok := errors.AsType[*ToolError](err); ok {
		for standIn, label := range labels {
			failure.Output = strings.ReplaceAll(failure.Output, standIn, label)
		}
	}
	if err != nil {
		return nil, err
	}
	return archive, errors.Join(objfile.Disguise(archive, c.StubMethods), objfile.RenameFiles(archive, labels), objfile.RenamePlugin(archive, pluginName(0), name))
}

// Initializer builds a plugin that initialises packages when it is loaded.
func (b *Builder) Initializer(ctx context.Context, paths []string) (*Plugin, error) {
	// Without "plugin" the linker drops the initialisers of large maps that
	// nothing in this plugin reads.
	paths = append([]string{"plugin"}, paths...)
	source := "package main\n"
	for _, path := range paths {
		source += fmt.Sprintf("import _ %q\n", path)
	}
	key := b.key(paths, source)
	name := "packages" + key
	content, err := b.stored(key, func() ([]byte, error) {
		archive, err := b.compile(ctx, name, source)
		if err != nil {
			return nil, err
		}
		return b.linkPlugin(ctx, name, archive, "")
	})
	if err != nil {
		return nil, err
	}
	plugin := &Plugin{Plugin: protocol.Plugin{Path: b.path(name + ".so")}}
	if err := plugin.finish(content); err != nil || b.linker == nil {
		return plugin, err
	}
	plugin.exports, err = b.linker.ReadExports(plugin.Path)
	return plugin, err
}

// finish writes the file from what Go's linker has made.
func (p *Plugin) finish(content []byte) error {
	if err := objfile.Finish(content, &p.Plugin); err != nil {
		return err
	}
	return os.WriteFile(p.Path, content, 0o600)
}

// key covers all that goes into what is built from source. Build ids cover the
// toolchain and its settings.
func (b *Builder) key(imports []string, source string) string {
	parts := slices.Concat([]string{source, b.tools.CC}, compileFlags, pluginFlags)
	for _, p := range b.WithDependencies(imports) {
		parts = append(parts, p.BuildID)
	}
	return mark.Hash(parts...)
}

func (b *Builder) stored(key string, build func() ([]byte, error)) (content []byte, err error) {
	content = b.store.get(key)
	if content == nil {
		content, err = build()
		if err == nil {
			b.store.put(key, content)
		}
	}
	return content, err
}

// archives are all the packages that are built, since a linker also follows
// linknames to packages that nothing imports.
func (b *Builder) archives() map[string]string {
	archives := make(map[string]string, len(b.packages))
	for path, p := range b.packages {
		if p.Export != "" {
			archives[path] = p.Export
		}
	}
	return archives
}

var (
	compileFlags = []string{"-dynlink", "-pack", "-dwarf=false"}
	pluginFlags  = []string{"-buildmode=plugin", "-extld", "/bin/sh " + linkerScript}
)

// prepareTool writes a tool's input, and where it finds packages.
func (b *Builder) prepareTool(name string, input []byte) error {
	var config []byte
	for path, archive := range b.archives() {
		config = fmt.Appendf(config, "packagefile %s=%s\n", path, archive)
	}
	return errors.Join(overwrite(b.path("importcfg"), config), overwrite(b.path(name), input))
}

// overwrite does not empty the file first, since ext4 would then send it to the disk at once.
func overwrite(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err == nil {
		err = file.Truncate(int64(len(content)))
	}
	return errors.Join(err, file.Close())
}

// take reads what a tool has made, and removes the file.
func take(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	return content, errors.Join(err, os.Remove(path))
}

func (b *Builder) compile(ctx context.Context, packagePath, source string) (archive []byte, err error) {
	if err := b.prepareTool(sourceFile, []byte(source)); err != nil {
		return nil, err
	}
	files := []string{"-p", packagePath, "-trimpath", b.dir, "-importcfg", "importcfg", "-o", "generated.a", sourceFile}
	if err := b.runTool(ctx, "compile", slices.Concat(compileFlags, files)...); err != nil {
		return nil, err
	}
	return take(b.path("generated.a"))
}

func (b *Builder) linkPlugin(ctx context.Context, name string, archive []byte, flag string) ([]byte, error) {
	// norelro leaves the relocated pointers writable, for host/load.
	flags := slices.Concat(pluginFlags, []string{"-pluginpath", name, "-extldflags", "-Wl,-z,norelro " + flag})
	if err := b.link(ctx, archive, b.path("linked.so"), flags...); err != nil {
		return nil, err
	}
	return take(b.path("linked.so"))
}

func (b *Builder) link(ctx context.Context, archive []byte, output string, flags ...string) error {
	if err := b.prepareTool("generated.a", archive); err != nil {
		return err
	}
	return b.runTool(ctx, "link", append(flags, "-installsuffix", "dynlink", "-s", "-w", "-importcfg", "importcfg", "-o", output, "generated.a")...)
}

package build

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/objfile"
)

const linkerScript = "link.sh"

// quickLinker stands between Go's linker and the C compiler. Go first probes
// for optional flags by compiling trivial.c several times, which takes a third
// of the link; a plugin needs none of those flags.
const quickLinker = `case "$*" in *trivial.c*) exit 1 ;; esac
exec $CC "$@"
`

// Cell is generated source for a plugin.
type Cell struct {
	Name    string // unique for the life of a host
	Source  string
	Imports []string
	// Shared are the variables that all cells must see as one. Every other
	// name of package main stays private to the plugin.
	Shared []string
	// StubMethods are the symbols of methods that stack traces must not show.
	StubMethods map[string]bool
}

// Plugin builds a cell and returns its file. The packages that it imports
// must be initialised by Initializer, since a cell runs no initialiser.
func (b *Builder) Plugin(ctx context.Context, c *Cell) (*protocol.Plugin, error) {
	// Every cell is package main, so that unexported names work across cells.
	archive, err := b.compile(ctx, "main", c.Source+objfile.WrapperSample)
	if err != nil {
		return nil, err
	}
	if err := editFile(archive, func(data []byte) error { return objfile.Disguise(data, c.StubMethods) }); err != nil {
		return nil, err
	}
	var script strings.Builder
	fmt.Fprintf(&script, "{ global: %q;", c.Name+".Cell")
	for _, name := range c.Shared {
		fmt.Fprintf(&script, ` "main.%s";`, name)
	}
	script.WriteString(" local: main.*; };\n")
	if err := os.WriteFile(b.path("symbols.map"), []byte(script.String()), 0o600); err != nil {
		return nil, err
	}
	return b.linkPlugin(ctx, c.Name, archive, "-Wl,--version-script=symbols.map")
}

// Initializer builds a plugin that initialises packages when it is loaded.
func (b *Builder) Initializer(ctx context.Context, name string, paths []string) (*protocol.Plugin, error) {
	// Without "plugin" the linker drops the initialisers of large maps that
	// nothing in this plugin reads.
	paths = append([]string{"plugin"}, paths...)
	source := "package main\n"
	for _, path := range paths {
		source += fmt.Sprintf("import _ %q\n", path)
	}
	archive, err := b.compile(ctx, name, source)
	if err != nil {
		return nil, err
	}
	return b.linkPlugin(ctx, name, archive, "")
}

func (b *Builder) compile(ctx context.Context, packagePath, source string) (string, error) {
	// All of them, since the linker also follows linknames to packages that nothing imports.
	var config strings.Builder
	for _, p := range b.packages {
		if p.Export != "" {
			fmt.Fprintf(&config, "packagefile %s=%s\n", p.ImportPath, p.Export)
		}
	}
	if err := os.WriteFile(b.path("importcfg"), []byte(config.String()), 0o600); err != nil {
		return "", err
	}
	if err := os.WriteFile(b.path("generated.go"), []byte(source), 0o600); err != nil {
		return "", err
	}
	return b.path("generated.a"), b.runTool(ctx, "compile", "-p", packagePath, "-dynlink", "-pack", "-dwarf=false",
		"-trimpath", b.dir, "-importcfg", "importcfg", "-o", "generated.a", "generated.go")
}

func (b *Builder) linkPlugin(ctx context.Context, name, archive, flag string) (*protocol.Plugin, error) {
	plugin := &protocol.Plugin{Path: b.path(name + ".so")}
	// norelro leaves the relocated pointers writable, for host/load.
	err := b.link(ctx, archive, plugin.Path, "-buildmode=plugin", "-pluginpath", name,
		"-extld", "/bin/sh "+linkerScript, "-extldflags", "-Wl,-z,norelro "+flag)
	if err != nil {
		return nil, err
	}
	return plugin, editFile(plugin.Path, func(data []byte) error { return objfile.Finish(data, plugin) })
}

func (b *Builder) link(ctx context.Context, archive, output string, flags ...string) error {
	return b.runTool(ctx, "link", append(flags, "-installsuffix", "dynlink", "-s", "-w", "-importcfg", "importcfg", "-o", output, archive)...)
}

func editFile(path string, edit func([]byte) error) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := edit(data); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

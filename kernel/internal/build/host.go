package build

import (
	"context"
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

const (
	hostPackage    = Module + "/kernel/internal/host"
	widgetsPackage = Module + "/widgets/internal/session"
)

// HostImports are the packages that every host has initialised: its own, and
// those so common that loading them apart would slow most first cells.
var HostImports = []string{
	hostPackage, widgetsPackage,
	Module + "/scene", Module + "/widgets", Module + "/widgets/actor", Module + "/widgets/court", Module + "/widgets/widgetstest",
	Module + "/widgets/rooms", Module + "/widgets/sound", Module + "/widgets/store", Module + "/widgets/timeline",
	hostPackage + "/celltest", hostPackage + "/standin", "runtime/cgo",
	"bufio", "cmp", "container/heap", "container/list", "image/color", "maps", "math/rand", "math/rand/v2", "slices", "sort", "text/tabwriter",
}

// hostSource joins the host to the widgets. It is not a package of the module
// because no package may import both internal trees. The host's package main
// shares its names with the cells', so it declares nothing else.
//
// Go's linker would drop the functions that only cells call, and each cell would
// then have to bring its own. So the host mentions those in kept, by package.
func hostSource(kept map[string][]string) string {
	var source strings.Builder
	fmt.Fprintf(&source, "package main\nimport %q\nimport %q\n", hostPackage, widgetsPackage)
	for _, path := range HostImports {
		fmt.Fprintf(&source, "import _ %q\n", path)
	}
	var mentions []string
	for i, path := range slices.Sorted(maps.Keys(kept)) {
		fmt.Fprintf(&source, "import p%d %q\n", i, path)
		for _, name := range kept[path] {
			mentions = append(mentions, fmt.Sprintf("p%d.%s", i, name))
		}
	}
	fmt.Fprintf(&source, "import \"runtime\"\nfunc main() { defer runtime.KeepAlive([]any{%s}); h := host.New(); h.Serve(session.Attach(h)) }\n", strings.Join(mentions, ", "))
	return source.String()
}

// cellFunctions lists what cells call in Gamebook's packages, apart from generics.
func (b *Builder) cellFunctions() (map[string][]string, error) {
	functions := map[string][]string{hostPackage + "/celltest": {"Suite.Run"}, hostPackage + "/cellrt": {"Call"}}
	importer := b.NewImporter(token.NewFileSet())
	for _, path := range HostImports {
		if !strings.HasPrefix(path, Module) || strings.Contains(path, "/internal/") {
			continue
		}
		pkg, err := importer.Import(path)
		if err != nil {
			return nil, err
		}
		for _, name := range pkg.Scope().Names() {
			if fn, ok := pkg.Scope().Lookup(name).(*types.Func); ok && fn.Exported() && fn.Signature().TypeParams() == nil {
				functions[path] = append(functions[path], name)
			}
		}
	}
	return functions, nil
}

// Host returns the host program, building it unless the cache has it.
//
// It is linked from the same archives as the cells, so the standard packages
// are built once and not twice. Those only run in a position-independent program.
func (b *Builder) Host(ctx context.Context, progress Progress) (string, error) {
	// Kernels that start together would each compile the same packages.
	waiting := time.AfterFunc(time.Second, func() { progress("Waiting for another kernel, which is building Go packages") })
	unlock, err := toolchain.Lock(ctx, filepath.Join(b.cache, "host.lock"))
	waiting.Stop()
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := b.Need(ctx, HostImports, progress); err != nil {
		return "", err
	}
	parts := []string{hostSource(nil)}
	for _, p := range b.WithDependencies(HostImports) {
		parts = append(parts, p.BuildID)
	}
	dir := filepath.Join(b.cache, "host", mark.Hash(parts...))
	touch(dir)
	pruneBuilds(filepath.Dir(dir))
	entries, _ := os.ReadDir(dir) // No folder means no host yet.
	intact := func(entry os.DirEntry) bool { return checksum(filepath.Join(dir, entry.Name())) == entry.Name() }
	if i := slices.IndexFunc(entries, intact); i >= 0 {
		return filepath.Join(dir, entries[i].Name()), nil
	}

	kept, err := b.cellFunctions()
	if err != nil {
		return "", err
	}
	archive, err := b.compile(ctx, "main", hostSource(kept))
	if err != nil {
		return "", err
	}
	if err := b.link(ctx, archive, b.path("host"), "-buildmode=pie", "-linkmode=external", "-extld", b.tools.CC); err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	program := filepath.Join(dir, checksum(b.path("host")))
	return program, os.Rename(b.path("host"), program)
}

// checksum is the name under which a host is cached, so that a damaged one is
// never started.
func checksum(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return "gamebook-host-" + mark.Hash(string(data))
}

// Launcher returns the file to execute in order to run program.
func (b *Builder) Launcher(program string) (string, error) {
	if b.tools.Emulator == "" {
		return program, nil
	}
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	script := fmt.Sprintf("#!/bin/sh\nexec %s %s\n", quote(b.tools.Emulator), quote(program))
	return b.path("launch.sh"), os.WriteFile(b.path("launch.sh"), []byte(script), 0o700)
}

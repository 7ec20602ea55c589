// Package toolchaintest runs Go's compiler and linker, for tests of what reads their output.
package toolchaintest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// Tools build in a temporary folder, as for plugins.
type Tools struct {
	*toolchain.Toolchain
	// Archives has the file of each package that can be imported.
	Archives map[string]string

	t   *testing.T
	dir string
}

// New builds the runtime and some more standard packages.
func New(t *testing.T, imports ...string) *Tools {
	t.Helper()
	found, err := toolchain.Find(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	tools := &Tools{Toolchain: found, Archives: map[string]string{}, t: t, dir: t.TempDir()}
	// With the flags of cells, Go's cache has these already.
	list := []string{"list", "-deps", "-export", "-buildmode=plugin", "-trimpath", "-gcflags=all=-dwarf=false",
		"-f", "{{if .Export}}{{.ImportPath}}={{.Export}}{{end}}", "runtime/cgo"}
	var config []byte
	for line := range strings.Lines(tools.Run(found.Go, append(list, imports...)...)) {
		path, archive, _ := strings.Cut(strings.TrimSpace(line), "=")
		tools.Archives[path] = archive
		config = fmt.Appendf(config, "packagefile %s", line)
	}
	tools.Write("importcfg", config)
	return tools
}

// Run returns what a program that must succeed prints to its standard output.
func (tools *Tools) Run(program string, args ...string) string {
	tools.t.Helper()
	var stderr strings.Builder
	cmd := tools.Command(tools.t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = tools.dir, &stderr
	output, err := cmd.Output()
	if err != nil {
		tools.t.Fatalf("%s: %v\n%s%s", filepath.Base(program), err, output, &stderr)
	}
	return string(output)
}

// Write makes a file in the folder, and returns its path.
func (tools *Tools) Write(name string, content []byte) string {
	tools.t.Helper()
	path := filepath.Join(tools.dir, name)
	if err := os.WriteFile(path, content, 0o700); err != nil {
		tools.t.Fatal(err)
	}
	return path
}

func (tools *Tools) runTool(tool string, args ...string) []byte {
	tools.t.Helper()
	tools.Run(filepath.Join(tools.ToolDir, tool), append([]string{"-importcfg", "importcfg", "-o", "output"}, args...)...)
	output, err := os.ReadFile(filepath.Join(tools.dir, "output"))
	if err != nil {
		tools.t.Fatal(err)
	}
	return output
}

// Compile returns the archive of a package main.
func (tools *Tools) Compile(source string) []byte {
	tools.t.Helper()
	tools.Write("source.go", []byte(source))
	return tools.runTool("compile", "-p", "main", "-dynlink", "-pack", "-dwarf=false", "-trimpath", tools.dir, "source.go")
}

// Link returns what Go's linker makes of an archive, in a mode such as "pie" or "plugin".
func (tools *Tools) Link(archive []byte, mode string, flags ...string) []byte {
	tools.t.Helper()
	return tools.runTool("link", append(flags, "-buildmode="+mode, "-linkmode=external", "-extld", tools.CC, "-s", "-w", tools.Write("main.a", archive))...)
}

// For returns the same tools for a subtest.
func (tools *Tools) For(t *testing.T) *Tools {
	copied := *tools
	copied.t = t
	return &copied
}

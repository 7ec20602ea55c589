package ship

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/kernel/internal/export"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// Program builds one executable, and returns its path.
func Program(ctx context.Context, o Options) (path string, err error) {
	s, err := readSite(o)
	if err != nil {
		return "", err
	}
	path = o.Output
	if path == "" {
		path = strings.TrimSuffix(s.pages[0].name, ".html")
		if cmp.Or(o.OS, runtime.GOOS) == "windows" {
			path += ".exe"
		}
	}
	if err := checkProgram(path); err != nil {
		return "", err
	}
	err = s.compile(ctx, map[string][]page{"": s.pages}, func(_ *toolchain.Toolchain, built map[string][]byte) error {
		return atomicfile.Write(path, built[""], 0o755)
	})
	return path, err
}

// checkProgram lets a build replace only what a build has made.
func checkProgram(path string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil || !slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool { return s.Key == "-tags" && s.Value == buildTag }) {
		return fmt.Errorf("%s is there already, and gamebook build did not make it: choose another name with -o", path)
	}
	return nil
}

// buildTag marks a program as one of ours.
const buildTag = "gamebook"

// flagsFor returns those of go build.
func flagsFor(arch string) (flags []string) {
	if arch != "wasm" {
		return []string{"-tags=" + buildTag}
	}
	for _, pattern := range notInlined {
		flags = append(flags, "-gcflags="+pattern+"=-l")
	}
	return flags
}

// compile gives deliver the program of each package main.
func (s *site) compile(ctx context.Context, mains map[string][]page, deliver func(*toolchain.Toolchain, map[string][]byte) error) (err error) {
	system, arch := cmp.Or(s.OS, runtime.GOOS), cmp.Or(s.Arch, runtime.GOARCH)
	scratch, err := os.MkdirTemp("", "gamebook-build-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	module := filepath.Join(scratch, "game")
	app, err := s.writeModule(ctx, export.AppOptions{Dir: module, GOOS: system, GOARCH: arch, WithLines: true, IsBuiltNext: true, BuildFlags: flagsFor(arch)}, mains)
	if err != nil {
		return err
	}
	tools, built := app.Tools, map[string][]byte{}
	for dir := range mains {
		output := filepath.Join(scratch, "program")
		flags := flagsFor(arch)
		if arch == "wasm" && !showsMarkdown(ctx, tools, module, dir) {
			flags = append(flags, "-tags="+noMarkdownTag)
		}
		if err := link(ctx, tools, module, dir, flags, output); err != nil {
			return err
		}
		built[dir], err = os.ReadFile(output)
		if err != nil {
			return err
		}
	}
	return deliver(tools, built)
}

func link(ctx context.Context, tools *toolchain.Toolchain, module, dir string, flags []string, output string) error {
	args := slices.Concat([]string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", output}, flags, []string{"./" + dir})
	cmd := tools.Command(ctx, tools.Go, args...)
	cmd.Dir, cmd.Env = module, append(cmd.Env, "GOWORK=off")
	if printed, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build the program (%w):\n%s", err, printed)
	}
	return nil
}

package engine

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// traps are scenarios in which loading Go code into a running process gives a
// wrong answer unless the engine's assumptions about the toolchain hold.
//
//go:embed traps/*.txt
var traps embed.FS

// testedInCI are the toolchains that need no self-test.
var testedInCI = []string{"go1.26.8 linux/amd64"}

// SelfTest checks that cells give right answers with this machine's toolchain.
func SelfTest(ctx context.Context, files fs.FS, progress func(string)) error {
	return selfTest(ctx, files, traps, progress)
}

func selfTest(ctx context.Context, files, scenarios fs.FS, progress func(string)) error {
	names, err := fs.Glob(scenarios, "traps/*.txt")
	if err != nil {
		return err
	}
	for i, name := range names {
		text, err := fs.ReadFile(scenarios, name)
		if err != nil {
			return err
		}
		e := New(Options{Files: files, isSelfTest: true})
		if err = e.setUp.wait(ctx, progress); err == nil {
			progress(fmt.Sprintf("Checking that cells work with this Go, which happens once: %d of %d", i+1, len(names)))
			if err = e.runScenario(ctx, text); err != nil && ctx.Err() == nil {
				err = fmt.Errorf("cells would give wrong answers with %s, so Gamebook will not run them. Build it with a tested Go (%s).\n"+
					"Its self-test %s failed at %w", platform(runtime.Version()), strings.Join(testedInCI, ", "), filepath.Base(name), err)
			}
		}
		if err := errors.Join(err, e.Close()); err != nil {
			return err
		}
	}
	return nil
}

func platform(goVersion string) string { return goVersion + " " + runtime.GOOS + "/" + runtime.GOARCH }

// vouchFor runs the self-test on a toolchain that CI has not seen, unless this
// program has passed it before.
func vouchFor(ctx context.Context, tools *toolchain.Toolchain, files fs.FS, progress func(string)) error {
	if slices.Contains(testedInCI, platform(runtime.Version())) {
		return nil
	}
	return once(ctx, platform(runtime.Version())+" "+tools.CC, func() error { return SelfTest(ctx, files, progress) })
}

// once runs check, unless it has succeeded for this program and subject.
func once(ctx context.Context, subject string, check func() error) error {
	cache, err := toolchain.CacheDir()
	if err != nil {
		return err
	}
	unlock, err := toolchain.Lock(ctx, filepath.Join(cache, "self-test.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return err
	}
	passed := filepath.Join(cache, "self-test-"+mark.Hash(subject, string(program)))
	if _, err := os.Stat(passed); err == nil {
		return nil
	}
	if err := check(); err != nil {
		return err
	}
	return os.WriteFile(passed, []byte(subject+"\n"), 0o600)
}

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
var testedInCI = []string{"go1.26.8 linux/amd64", "go1.27.3 linux/amd64"}

// SelfTest checks that cells give right answers with this machine's toolchain.
func SelfTest(ctx context.Context, files fs.FS, progress func(string)) error {
	_, err := eitherWay(ctx, func(isPlain bool) error { return selfTest(ctx, files, traps, isPlain, progress) })
	return err
}

// eitherWay runs a test with the fast paths and, if it fails so, without.
func eitherWay(ctx context.Context, test func(isPlain bool) error) (passedFast bool, err error) {
	if err := test(false); err == nil || ctx.Err() != nil {
		return err == nil, err
	}
	return false, test(true)
}

func selfTest(ctx context.Context, files, scenarios fs.FS, isPlain bool, progress func(string)) error {
	names, err := fs.Glob(scenarios, "traps/*.txt")
	if err != nil {
		return err
	}
	for i, name := range names {
		text, err := fs.ReadFile(scenarios, name)
		if err != nil {
			return err
		}
		e := New(Options{Files: files, isSelfTest: true, isPlain: isPlain})
		err = e.setUp.wait(ctx, progress)
		if err == nil {
			progress(fmt.Sprintf("Checking that cells work with this Go, which happens once: %d of %d", i+1, len(names)))
			err = e.runScenario(ctx, text)
			if err != nil && ctx.Err() == nil {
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
// program has passed it before. Our linker is used only where it has passed.
func vouchFor(ctx context.Context, tools *toolchain.Toolchain, files fs.FS, progress func(string)) (passedFast bool, err error) {
	if slices.Contains(testedInCI, platform(runtime.Version())) {
		return true, nil
	}
	return once(ctx, platform(runtime.Version())+" "+tools.CC, func(isPlain bool) error { return selfTest(ctx, files, traps, isPlain, progress) })
}

// once runs a test either way, unless it has passed for this program and subject.
func once(ctx context.Context, subject string, test func(isPlain bool) error) (passedFast bool, err error) {
	cache, err := toolchain.CacheDir()
	if err != nil {
		return false, err
	}
	unlock, err := toolchain.Lock(ctx, filepath.Join(cache, "self-test.lock"))
	if err != nil {
		return false, err
	}
	defer unlock()
	program, err := os.ReadFile("/proc/self/exe")
	if err != nil {
		return false, err
	}
	const fast = " with fast paths"
	passed := filepath.Join(cache, "self-test-"+mark.Hash(subject, os.Getenv(fastPathsVariable), string(program)))
	if verdict, err := os.ReadFile(passed); err == nil {
		return string(verdict) == subject+fast, nil
	}
	passedFast, err = eitherWay(ctx, test)
	if err != nil {
		return false, err
	}
	if passedFast {
		subject += fast
	}
	return passedFast, os.WriteFile(passed, []byte(subject), 0o600)
}

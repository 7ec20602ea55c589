// Package doctor reports what Gamebook needs, what it found, and how to mend the rest.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/kernelspec"
	"github.com/gamebook/gamebook/kernel/internal/lab"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// SelfTest builds and runs cells, and fails unless they compute what Go would.
type SelfTest func(ctx context.Context, progress func(string)) error

// Run prints one finding for each check, and fails if any is a problem.
func Run(ctx context.Context, out io.Writer, selfTest SelfTest) error {
	r := report{ctx: ctx, out: out}
	hasTools := r.check("Tools", tools)
	hasCache := r.check("Cache", cache)
	if hasCache {
		r.check("JupyterLab", lab.Status)
	}
	r.check("Kernelspec", userKernelspec)
	if hasTools && hasCache {
		r.check("Cells", func(ctx context.Context) (string, error) {
			return "the self-test passes", selfTest(ctx, func(step string) { r.print("...", "Cells", step) })
		})
	} else {
		r.print("-", "Cells", "cannot be tested until the above is mended")
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(r.problems) > 0 {
		return fmt.Errorf("see the advice above for: %s", strings.Join(r.problems, ", "))
	}
	return nil
}

type report struct {
	ctx      context.Context
	out      io.Writer
	problems []string
}

func (r *report) check(subject string, examine func(context.Context) (string, error)) (ok bool) {
	finding, err := examine(r.ctx)
	if err != nil {
		r.problems = append(r.problems, subject)
		r.print("PROBLEM", subject, err.Error())
		return false
	}
	r.print("ok", subject, finding)
	return true
}

func (r *report) print(verdict, subject, text string) {
	if r.ctx.Err() != nil {
		return // an interrupted check has found nothing
	}
	lead := fmt.Sprintf("%-8s %-11s ", verdict, subject)
	fmt.Fprintln(r.out, lead+strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(lead))))
}

func tools(ctx context.Context) (string, error) {
	t, err := toolchain.Find(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s for %s/%s at %s\nC compiler at %s", t.Version, runtime.GOOS, runtime.GOARCH, t.Go, t.CC), nil
}

func cache(context.Context) (string, error) {
	dir, err := toolchain.CacheDir()
	if err != nil {
		return "", err
	}
	probe, err := os.CreateTemp(dir, "probe-")
	if err == nil {
		_, err = probe.Write(make([]byte, 1<<20))
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return "", fmt.Errorf("cannot write there (%w). Free some space, or set XDG_CACHE_HOME to another folder", err)
	}
	return dir, nil
}

func userKernelspec(context.Context) (string, error) {
	data, err := kernelspec.UserDataDir()
	if err != nil {
		return "", err
	}
	dir := kernelspec.Dir(data)
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return "none for this user; only a Jupyter of your own needs one (`gamebook install`)", nil
	}
	if err := kernelspec.Check(dir); err != nil {
		return "", fmt.Errorf("%s: %w. Run `gamebook install` again", dir, err)
	}
	return dir, nil
}

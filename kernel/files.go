package kernel

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/batch"
)

func (c command) run(args []string) error {
	o := batch.Options{Files: c.files, Stdout: c.stdout, Stderr: c.stderr}
	flags := newFlags("run")
	flags.Func("output", "", func(path string) error {
		if o.Output = path; path == "" {
			return errors.New("want the name of an .ipynb file")
		}
		return nil
	})
	flags.Func("timeout", "", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if o.Timeout, err = time.ParseDuration(text); err != nil || o.Timeout < 0 {
			return errors.New("want a time such as 90s or 5m")
		}
		return nil
	})
	operands, err := parse(flags, args, 1)
	if err != nil {
		return err
	}
	if len(operands) == 0 {
		return usagef("run: want a notebook, as an .ipynb or a Markdown file")
	}
	o.Path = operands[0]
	return interruptible(func(ctx context.Context) error { return batch.Run(ctx, o) })
}

func (c command) export(args []string) error {
	flags := newFlags("export")
	flags.Bool("force", false, "")
	flags.String("module", "", "")
	operands, err := parse(flags, args, 2)
	if err != nil {
		return err
	}
	if len(operands) < 2 {
		return usagef("export: want a notebook, and the folder to write the module in")
	}
	return errors.New("export is not built yet")
}

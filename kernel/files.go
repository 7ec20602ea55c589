package kernel

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/batch"
	"github.com/gamebook/gamebook/kernel/internal/export"
	"github.com/gamebook/gamebook/kernel/internal/ship"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

func (c command) run(args []string) error {
	o := batch.Options{Files: c.files, Stdin: os.Stdin, Stdout: c.stdout, Stderr: c.stderr}
	flags := newFlags("run")
	flags.Func("output", "", func(path string) error {
		o.Output = path
		if path == "" {
			return errors.New("want the name of an .ipynb file")
		}
		return nil
	})
	flags.Func("timeout", "", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		o.Timeout, err = time.ParseDuration(text)
		if err != nil || o.Timeout < 0 {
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
	return interruptible(func(ctx context.Context) error {
		if toolchain.CheckPlugins() != nil {
			return c.runBuilt(ctx, o)
		}
		return batch.Run(ctx, o)
	})
}

func (c command) export(args []string) error {
	o := export.Options{Files: c.files, Log: c.stderr}
	flags := newFlags("export")
	flags.BoolVar(&o.Force, "force", false, "")
	isApp := flags.Bool("app", false, "")
	flags.StringVar(&o.Module, "module", "", "")
	operands, err := parse(flags, args, 2)
	if err != nil {
		return err
	}
	if len(operands) < 2 {
		return usagef("export: want a notebook, and the folder to write the module in")
	}
	o.Path, o.Dir = operands[0], operands[1]
	err = interruptible(func(ctx context.Context) error {
		if *isApp {
			return ship.Module(ctx, ship.Options{Files: c.files, Paths: operands[:1], Output: o.Dir, Log: c.stderr}, o.Module, o.Force)
		}
		return export.Write(ctx, o)
	})
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stdout, "Wrote the module in %s. Try it there with: go run .\n", o.Dir)
	return nil
}

package kernel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"path/filepath"
	"runtime"
	"strconv"

	"github.com/gamebook/gamebook/kernel/internal/doctor"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/jupyter"
	"github.com/gamebook/gamebook/kernel/internal/kernelspec"
	"github.com/gamebook/gamebook/kernel/internal/lab"
	"github.com/gamebook/gamebook/kernel/internal/labextension"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

func (c command) lab(args []string) error {
	o := lab.Options{IP: "127.0.0.1", Port: lab.AnyPort, Out: c.stdout}
	flags := newFlags("lab")
	flags.BoolVar(&o.NoBrowser, "no-browser", false, "")
	setUpOnly := flags.Bool("setup-only", false, "")
	flags.Func("port", "", func(text string) error {
		port, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return errors.New("want a number from 0 to 65535")
		}
		o.Port = int(port)
		return nil
	})
	flags.Func("ip", "", func(text string) error {
		if _, err := netip.ParseAddr(text); err != nil {
			return errors.New("want an IP address, such as 127.0.0.1 for this machine only or 0.0.0.0 for all its networks")
		}
		o.IP = text
		return nil
	})
	operands, err := parse(flags, args, 1)
	if err != nil {
		return err
	}
	if len(operands) > 0 {
		o.Dir = operands[0]
	}
	o.Notebooks, err = fs.Sub(c.files, "notebooks")
	if err != nil {
		return err
	}
	o.Warm = func(ctx context.Context, progress func(string)) error { return engine.Warm(ctx, c.files, progress) }
	return interruptible(func(ctx context.Context) error {
		if err := toolchain.CheckPlugins(); err != nil && o.Dir == "" && !*setUpOnly {
			return c.playTutorial(ctx, o, fmt.Errorf("the Jupyter kernel needs Linux, as %w", err))
		}
		tools, err := toolchain.Find(ctx)
		if err != nil {
			return err
		}
		o.KernelEnv = tools.KernelEnv()
		if *setUpOnly {
			return lab.SetUp(ctx, o)
		}
		err = lab.Run(ctx, o)
		if errors.As(err, &lab.SetUpError{}) && o.Dir == "" {
			return c.playTutorial(ctx, o, err)
		}
		return err
	})
}

func (c command) install(args []string) error {
	flags := newFlags("install")
	prefix := flags.String("prefix", "", "")
	if _, err := parse(flags, args, 0); err != nil {
		return err
	}
	tools, err := toolchain.Find(context.Background())
	if err != nil {
		return err
	}
	data := filepath.Join(*prefix, "share", "jupyter")
	if *prefix == "" {
		data, err = kernelspec.UserDataDir()
		if err != nil {
			return err
		}
	}
	dir := kernelspec.Dir(data)
	if err := cmp.Or(kernelspec.Write(dir, tools.KernelEnv()), labextension.Write(data)); err != nil {
		return fmt.Errorf("cannot install the kernel (%w): choose a folder that you can write with --prefix", err)
	}
	fmt.Fprintf(c.stdout, "Installed the kernel in %s\n"+
		"For widgets, that Jupyter needs anywidget; for two tabs on one notebook, jupyter-collaboration.\n", dir)
	return nil
}

func (c command) doctor(args []string) error {
	if _, err := parse(newFlags("doctor"), args, 0); err != nil {
		return err
	}
	fmt.Fprintln(c.stdout, versionLine())
	return interruptible(func(ctx context.Context) error {
		return doctor.Run(ctx, c.stdout, func(ctx context.Context, progress func(string)) error {
			return engine.SelfTest(ctx, c.files, progress)
		})
	})
}

func (c command) version(args []string) error {
	if _, err := parse(newFlags("version"), args, 0); err != nil {
		return err
	}
	fmt.Fprintln(c.stdout, versionLine())
	return nil
}

func versionLine() string {
	return fmt.Sprintf("gamebook %s %s %s/%s", engine.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (c command) kernel(args []string) error {
	// What follows the file is ignored: `jupyter console` and `jupyter run` add their own arguments.
	operands, err := parse(newFlags("kernel"), args[:min(len(args), 1)], 1)
	if err != nil {
		return err
	}
	if len(operands) == 0 {
		return usagef("kernel: want the connection file that Jupyter passes")
	}
	return jupyter.Serve(context.Background(), operands[0], c.files)
}

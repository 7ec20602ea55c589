package kernel

import (
	"context"
	"fmt"
	"math"
	"path/filepath"

	"github.com/gamebook/gamebook/kernel/internal/ship"
)

func (c command) build(args []string) error {
	o := ship.Options{Files: c.files, Log: c.stderr}
	flags := newFlags("build")
	isWeb := flags.Bool("web", false, "")
	flags.StringVar(&o.Output, "o", "", "")
	flags.StringVar(&o.OS, "os", "", "")
	flags.StringVar(&o.Arch, "arch", "", "")
	flags.BoolVar(&o.WithCode, "with-code", false, "")
	flags.Func("embed", "", func(pattern string) error {
		o.Embed = append(o.Embed, pattern)
		return nil
	})
	var err error
	o.Paths, err = parse(flags, args, math.MaxInt)
	switch {
	case err != nil:
		return err
	case len(o.Paths) == 0:
		return usagef("build: want a notebook, as an .ipynb or a Markdown file")
	case *isWeb && o.OS+o.Arch != "":
		return usagef("build: a page runs on any system, so --web takes no --os or --arch")
	case o.OS == "js" || o.Arch == "wasm":
		return usagef("build: for a browser, use --web")
	case o.OS == "macos":
		o.OS = "darwin"
	}
	return interruptible(func(ctx context.Context) error {
		write, next := ship.Program, "Built %s. It is the whole game: run it, and open the link.\n"
		if *isWeb {
			write, next = ship.Web, "Built %s. Put that folder on any static host.\n"
		}
		path, err := write(ctx, o)
		if err == nil {
			fmt.Fprintf(c.stdout, next, filepath.Clean(path))
		}
		return err
	})
}

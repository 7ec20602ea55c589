package kernel

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"strconv"

	"github.com/gamebook/gamebook/internal/opener"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/lab"
	"github.com/gamebook/gamebook/kernel/internal/play/book"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

type playOptions struct {
	path, addr, data string
	watch, noBrowser bool
	noCode           bool
}

func (c command) play(args []string) error {
	var o playOptions
	flags := newFlags("play")
	flags.BoolVar(&o.watch, "watch", false, "")
	flags.BoolVar(&o.noBrowser, "no-browser", false, "")
	flags.StringVar(&o.data, "data", "", "")
	flags.BoolVar(&o.noCode, "no-code", false, "")
	flags.Func("addr", "", func(text string) error {
		if _, _, err := net.SplitHostPort(text); err != nil {
			return fmt.Errorf("want HOST:PORT, such as 0.0.0.0:8900 for all networks or %s for this machine only", play.DefaultAddr)
		}
		o.addr = text
		return nil
	})
	operands, err := parse(flags, args, 1)
	if err != nil {
		return err
	}
	if len(operands) == 0 {
		return usagef("play: want a notebook, as an .ipynb or a Markdown file")
	}
	o.path = operands[0]
	return interruptible(func(ctx context.Context) error {
		if _, err := toolchain.Find(ctx); err != nil && o.data == "" && toolchain.CheckPlugins() == nil {
			return err
		}
		return c.serve(ctx, o)
	})
}

// playTutorial is what is left when JupyterLab cannot be had, for that reason.
func (c command) playTutorial(ctx context.Context, o lab.Options, reason error) error {
	fmt.Fprintf(c.stdout, "%v\n\nPlaying the tutorial without JupyterLab instead.\n", reason)
	path, err := lab.Tutorial(o)
	if err != nil {
		return err
	}
	addr := net.JoinHostPort(o.IP, strconv.Itoa(max(o.Port, 0)))
	return c.serve(ctx, playOptions{path: path, addr: addr, watch: true, noBrowser: o.NoBrowser})
}

func (c command) serve(ctx context.Context, o playOptions) error {
	if o.data != "" || toolchain.CheckPlugins() != nil { // A built program is what keeps rooms.
		return c.playBuilt(ctx, o)
	}
	forget := func() {}
	defer func() { forget() }()
	ready := func(page *play.Page) {
		reach := "Anyone who has the link can read the notebook and play."
		if o.noCode {
			reach = "Anyone who has the link can play."
		}
		if page.IsLocal() {
			reach = "The link works on this machine only. For other devices, add --addr 0.0.0.0:0 to gamebook play."
		}
		fmt.Fprintf(c.stdout, "\nPlaying %s:\n\n    %s\n\n%s\n", o.path, page.Link(), reach)
		if o.watch {
			fmt.Fprintln(c.stdout, "Save the file to run the cells that you have changed.")
		}
		fmt.Fprintln(c.stdout, "Press Ctrl-C to stop.")
		if o.noBrowser {
			return
		}
		if cleanUp, err := opener.Open(page.Link()); err != nil {
			fmt.Fprintf(c.stdout, "Open the link yourself: %v.\n", err)
		} else {
			forget = cleanUp
		}
	}
	return book.Serve(ctx, book.Options{
		Path: o.path, Files: c.files, Watch: o.watch, NoCode: o.noCode, Ready: ready, Log: c.stderr,
		Place: play.Place{Addr: cmp.Or(o.addr, os.Getenv(protocol.AddrVariable)), URL: os.Getenv(protocol.URLVariable)},
	})
}

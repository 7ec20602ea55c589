// Package kernel is the gamebook command: the Jupyter kernel, and the launcher around it.
// It is no API; notebooks import scene and widgets.
package kernel

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"strings"
	"syscall"
)

const usage = `Gamebook is a Jupyter kernel for Go in which games are built cell by cell.

Usage:
  gamebook                         open JupyterLab on the tutorial
  gamebook lab [flags] [DIR]       the same, or on DIR
      --port N        listen on this port (default: the first free from 8888; 0: any)
      --ip ADDRESS    listen on this address (default: 127.0.0.1, this machine only)
      --no-browser    only print the link
      --setup-only    set everything up, then exit
  gamebook run [flags] FILE        run an .ipynb or Markdown notebook without Jupyter
      --output FILE   save the notebook with its outputs, as an .ipynb file
      --timeout TIME  stop the run after this long, such as 90s or 5m
  gamebook play [flags] FILE       serve a notebook as a live page, without Jupyter
      --addr ADDRESS  listen on this HOST:PORT (default: 127.0.0.1:0, this machine only)
      --watch         run the cells that change whenever the file is saved
      --data DIR      build the game, and keep its link and its rooms in this folder
      --no-code       show only the game, and send no code
      --no-browser    only print the link
  gamebook build [flags] FILE...   make one program that serves the game, and needs nothing else
      -o NAME         the program's file, or with --web the folder
      --web           make a folder of static files instead, in which the game runs in the browser
      --os SYSTEM     build for linux, darwin or windows (default: this machine's)
      --arch NAME     build for amd64 or arm64 (default: this machine's)
      --with-code     show the notebook's code and prose too
      --embed GLOB    put these files in as well; may be repeated
  gamebook export [flags] FILE DIR write the notebook as a Go module
      --app           the module that build compiles
      --module PATH   the module's path (default: the name of DIR)
      --force         replace files that DIR already has
  gamebook install [--prefix DIR]  add the kernel to a Jupyter that you already have
  gamebook doctor                  show what is installed, what is missing and how to mend it
  gamebook version                 print the version
  gamebook kernel CONNECTION_FILE  be a kernel; this is what Jupyter runs
`

// Exit statuses.
const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

// A usageError is a mistake on the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A command is one call of the program.
type command struct {
	files          fs.FS
	stdout, stderr io.Writer
}

// Main runs the command with args, which exclude the program's name, and returns its exit status.
// files holds the module's go.mod and go.sum, the packages that cells import, and the notebooks.
func Main(args []string, files fs.FS) int {
	return command{files, os.Stdout, os.Stderr}.main(args)
}

func (c command) main(args []string) int {
	switch err := c.dispatch(args); {
	case err == nil:
		return 0
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(c.stdout, usage)
		return 0
	case errors.As(err, &usageError{}):
		fmt.Fprintf(c.stderr, "gamebook: %v\nRun `gamebook help` for the commands and their flags.\n", err)
		return exitUsage
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(c.stderr, "gamebook: interrupted")
		return exitInterrupted
	default:
		fmt.Fprintf(c.stderr, "gamebook: %v\n", err)
		return exitFailure
	}
}

func (c command) dispatch(args []string) error {
	if len(args) == 0 {
		return c.lab(nil)
	}
	switch name, rest := args[0], args[1:]; name {
	case "lab":
		return c.lab(rest)
	case "run":
		return c.run(rest)
	case "play":
		return c.play(rest)
	case "build":
		return c.build(rest)
	case "export":
		return c.export(rest)
	case "install":
		return c.install(rest)
	case "doctor":
		return c.doctor(rest)
	case "version", "-version", "--version":
		return c.version(rest)
	case "kernel":
		return c.kernel(rest)
	case "help":
		return flag.ErrHelp
	default:
		if strings.HasPrefix(name, "-") {
			return c.lab(args)
		}
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			return usagef("%q is not a command. To open that folder: gamebook lab %[1]s", name)
		} else if err == nil {
			return usagef("%q is not a command. To run that file: gamebook run %[1]s", name)
		}
		return usagef("%q is not a command", name)
	}
}

// parse reads flags, before or after the operands, and returns at most maxOperands of those.
func parse(flags *flag.FlagSet, args []string, maxOperands int) (operands []string, err error) {
	flags.SetOutput(io.Discard)
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usagef("%s: %w", flags.Name(), err)
		}
		if flags.NArg() == 0 {
			return operands, nil
		}
		if len(operands) == maxOperands {
			return nil, usagef("%s: unexpected argument %q", flags.Name(), flags.Arg(0))
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}

func newFlags(name string) *flag.FlagSet { return flag.NewFlagSet(name, flag.ContinueOnError) }

// interruptible runs work with a context that Ctrl-C, a request to terminate or a closed terminal
// cancels. A second signal ends the program at once.
func interruptible(work func(context.Context) error) error {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop)
	err := work(ctx)
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // whatever failed, the signal is why
	}
	return err
}

package engine

import (
	"context"
	"flag"
	"go/token"
	"io"
	"regexp"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
)

// applyMagics reads a cell's magics, and then does those that act at once.
func (e *Engine) applyMagics(ctx context.Context, c *cell.Cell) (codegen.Request, error) {
	request, restart := codegen.Request{File: c.File, Silenced: c.Silenced}, false
	for _, magic := range c.Magics {
		at := token.Position{Filename: c.File, Line: magic.Line}
		flags := flag.NewFlagSet(magic.Name, flag.ContinueOnError)
		flags.SetOutput(io.Discard)
		switch magic.Name {
		case "%%", "%main":
		case "%test":
			request.Test = true
			flags.Bool("v", true, "")
			flags.Func("run", "", func(pattern string) error {
				request.TestPattern = strings.Trim(pattern, `"'`)
				_, err := regexp.Compile(request.TestPattern)
				return err
			})
		case "%restart":
			restart = true
		default:
			return request, cell.Errorf(at, "%s is not a magic. There are %%test, %%restart, and %%%% or %%main", magic.Name)
		}
		if err := flags.Parse(strings.Fields(magic.Args)); err != nil {
			return request, cell.Errorf(at, "%s: %v", magic.Name, err)
		} else if flags.NArg() > 0 {
			return request, cell.Errorf(at, "%s: unexpected argument %q", magic.Name, flags.Arg(0))
		}
	}
	if restart {
		if err := e.ready(ctx); err != nil {
			return request, err
		}
		e.host.Load().Stop("%restart ended the notebook's process")
		e.console.notice("The notebook's process has been started again. " + whatIsKept)
	}
	return request, nil
}

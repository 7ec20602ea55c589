package ship

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/gamebook/gamebook/kernel/internal/export"
)

const runnerText = `package main

import notebook %q

func main() {
	for _, cell := range notebook.Cells {
		if cell.Run != nil {
			cell.Run()
		}
	}
}
`

// Run builds a notebook and runs its cells once, with no page, where they cannot be loaded one by one.
func Run(ctx context.Context, o Options, in io.Reader, out io.Writer) (err error) {
	scratch, err := os.MkdirTemp("", "gamebook-run-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	module, program := filepath.Join(scratch, "notebook"), filepath.Join(scratch, "notebook.exe")
	var app *export.App
	err = asInARun(o, func(o Options) (err error) {
		app, err = export.WriteApp(ctx, export.AppOptions{
			Files: o.Files, Dir: module, Log: o.Log, Paths: o.Paths, WithLines: true, WithSkipped: o.withSkipped, Display: runtimePath + ".Result",
			Main: func(app *export.App) (map[string][]byte, error) {
				return map[string][]byte{"main.go": fmt.Appendf(nil, runnerText, app.Notebooks[0].ImportPath)}, nil
			},
		})
		return err
	})
	if err != nil {
		return err
	}
	warn(o.Log, app)
	if err := link(ctx, app.Tools, module, "", flagsFor(runtime.GOARCH), program); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, program)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = filepath.Dir(o.Paths[0]), in, out, o.Log
	return cmd.Run()
}

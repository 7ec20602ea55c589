package kernel

import (
	"context"
	"errors"
	"fmt"

	"github.com/gamebook/gamebook/kernel/internal/batch"
	"github.com/gamebook/gamebook/kernel/internal/ship"
)

// Where cells cannot be loaded, as on macOS and Windows, these commands build the notebook instead.

func (c command) playBuilt(ctx context.Context, o playOptions) error {
	var arguments []string
	if o.addr != "" {
		arguments = append(arguments, "--addr", o.addr)
	}
	if o.noBrowser {
		arguments = append(arguments, "--no-browser")
	}
	if o.watch {
		fmt.Fprintf(c.stdout, "Each save of %s builds it again, and the game goes on at the same link.\n", o.path)
	}
	built := ship.Options{Files: c.files, Paths: []string{o.path}, WithCode: !o.noCode, Log: c.stderr}
	return ship.Play(ctx, ship.PlayOptions{Options: built, Arguments: arguments, Data: o.data, Watch: o.watch, Out: c.stdout})
}

func (c command) runBuilt(ctx context.Context, o batch.Options) error {
	if o.Output != "" {
		return errors.New("run: --output needs the kernel, which runs on Linux: use the Docker image, or WSL on Windows")
	}
	if o.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.Timeout)
		defer cancel()
	}
	err := ship.Run(ctx, ship.Options{Files: c.files, Paths: []string{o.Path}, Log: c.stderr}, o.Stdin, c.stdout)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("the run was stopped after %v", o.Timeout)
	}
	return err
}

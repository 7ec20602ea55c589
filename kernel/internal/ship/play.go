package ship

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/markup"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

const (
	pollTime  = 150 * time.Millisecond
	stopTime  = 3 * time.Second
	maxLinked = 32
)

// PlayOptions say how to play a notebook where cells cannot be loaded.
type PlayOptions struct {
	Options
	// Arguments are for the program. Data is its folder, or empty for one that goes afterwards.
	Arguments []string
	Data      string
	Watch     bool
	Out       io.Writer
}

// Play builds a notebook and runs it until ctx is done. With Watch it does so again after each save.
func Play(ctx context.Context, o PlayOptions) (err error) {
	scratch, err := os.MkdirTemp("", "gamebook-play-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if o.Data == "" {
		o.Data = filepath.Join(scratch, "data")
	}
	game := &process{}
	defer func() { game.stop() }()
	front := o.Paths[0]
	for round := 0; ctx.Err() == nil; round++ {
		saved, _ := os.ReadFile(front) // The build tells of an error.
		// Windows lets nobody replace a program that is running.
		o.Paths, o.Output = withLinked(front), filepath.Join(scratch, fmt.Sprint("game", round%2, ".exe"))
		if game.path == o.Output {
			o.Output = filepath.Join(scratch, fmt.Sprint("game", (round+1)%2, ".exe"))
		}
		err := asInARun(o.Options, func(o Options) error {
			_, err := Program(ctx, o)
			return err
		})
		if err == nil {
			game.stop()
			game, err = o.start()
			o.Arguments = append(o.Arguments[:len(o.Arguments):len(o.Arguments)], "--no-browser")
		}
		switch {
		case ctx.Err() != nil:
		case err != nil && !o.Watch:
			return err
		case err != nil && game.path != "":
			fmt.Fprintf(o.Log, "%v\nThe last good build is still running.\n", err)
		case err != nil:
			fmt.Fprintf(o.Log, "%v\nSave the file to try again.\n", err)
		case !o.Watch:
			return game.wait(ctx)
		}
		awaitSave(ctx, front, saved)
	}
	return nil
}

// withLinked adds the notebooks that prose leads to, within the folder of the first.
func withLinked(front string) []string {
	paths := []string{front}
	for i := 0; i < len(paths); i++ {
		notebook, err := nbfile.Read(paths[i])
		if err != nil {
			continue
		}
		for _, c := range notebook.Cells {
			if c.Kind != nbfile.Markdown {
				continue
			}
			markup.Prose(notebook, c, func(path string) string {
				relative, err := filepath.Rel(absolute(filepath.Dir(front)), absolute(path))
				isTaken := slices.ContainsFunc(paths, func(other string) bool { return markup.PageName(other) == markup.PageName(path) })
				if _, unread := nbfile.Read(path); unread == nil && err == nil && filepath.IsLocal(relative) && !isTaken && len(paths) < maxLinked && markup.PageName(path) != "index.html" {
					paths = append(paths, path)
				}
				return ""
			})
		}
	}
	return paths
}

// awaitSave returns once the file differs from saved, and has kept still.
func awaitSave(ctx context.Context, path string, saved []byte) {
	for last := saved; ctx.Err() == nil; {
		time.Sleep(pollTime)
		now, err := os.ReadFile(path)
		if err == nil && bytes.Equal(now, last) && !bytes.Equal(now, saved) {
			return
		}
		last = now
	}
}

// A process is a program that has been started. The zero process is none.
type process struct {
	path  string
	end   context.CancelFunc
	ended chan struct{}
	err   error
}

func (o PlayOptions) start() (*process, error) {
	ctx, end := context.WithCancel(context.Background())
	cmd := exec.CommandContext(ctx, o.Output, append([]string{"--data", o.Data}, o.Arguments...)...)
	cmd.Env = append(os.Environ(), "GAMEBOOK_FOLDER="+absolute(filepath.Dir(o.Paths[0])))
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = o.Out, o.Log, stopTime
	toolchain.EndWithChildren(cmd)
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil { // as on Windows
			return cmd.Process.Kill()
		}
		return nil
	}
	if err := cmd.Start(); err != nil {
		end()
		return &process{}, err
	}
	p := &process{path: o.Output, end: end, ended: make(chan struct{})}
	go func() {
		defer close(p.ended)
		p.err = cmd.Wait()
	}()
	return p, nil
}

func (p *process) wait(ctx context.Context) error {
	select {
	case <-p.ended:
		return p.err
	case <-ctx.Done():
		return nil
	}
}

func (p *process) stop() {
	if p.end != nil {
		p.end()
		<-p.ended
	}
}

// Package lab sets up a private JupyterLab under the user's cache folder and runs it.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/opener"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// AnyPort as Options.Port takes Jupyter's usual port, or the next that is free.
const AnyPort = -1

// Options say what to open and how.
type Options struct {
	Dir       string // the folder to open; if empty, a working folder with the bundled notebooks
	IP        string // to listen on
	Port      int    // 0 lets the system choose
	NoBrowser bool

	Notebooks fs.FS             // the bundled notebooks, at its root
	KernelEnv map[string]string // for the kernelspec

	// Warm does the kernel's one-time build. It runs beside the set-up.
	Warm func(ctx context.Context, progress func(string)) error

	Out io.Writer // gets what the user should read; Jupyter's own output goes to a file
}

// A launcher is one use of the private JupyterLab.
type launcher struct {
	Options
	home string // in the cache, shared by all launchers
	env  environment
	say  *log.Logger
}

func newLauncher(o Options) (*launcher, error) {
	home, err := homeDir()
	if err != nil {
		return nil, err
	}
	l := &launcher{Options: o, home: home, env: environmentIn(home), say: log.New(o.Out, "", 0)}
	return l, os.MkdirAll(home, 0o700)
}

func homeDir() (string, error) {
	cache, err := toolchain.CacheDir()
	return filepath.Join(cache, "lab"), err
}

// SetUp does all the slow work of a first Run, and starts no server.
func SetUp(ctx context.Context, o Options) error {
	l, err := newLauncher(o)
	if err != nil {
		return err
	}
	unlock, err := l.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	warmed := make(chan error, 1)
	count := &counter{print: l.progress}
	go func() { warmed <- l.Warm(ctx, count.report) }()
	err = l.env.ensure(ctx, l.progress)
	if err == nil {
		_, err = l.env.mend(ctx, l.progress)
	}
	if err != nil {
		cancel()
		<-warmed
		return err
	}
	if err := <-warmed; err != nil {
		return err
	}
	l.say.Print("Gamebook is set up.")
	return nil
}

// Run sets up JupyterLab if need be, and serves it until ctx is done or the user shuts it down
// from its menu. Nothing that it started outlives it, except a browser.
func Run(ctx context.Context, o Options) error {
	l, err := newLauncher(o)
	if err != nil {
		return err
	}
	// Mistakes are reported before the slow part.
	root, err := rootDir(l.Dir)
	if err != nil {
		return err
	}
	if _, err := freePort(l.IP, l.Port); err != nil {
		return err
	}

	var warming sync.WaitGroup
	defer warming.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	count := &counter{print: l.progress}
	warming.Go(func() {
		if err := l.Warm(ctx, count.report); err != nil && ctx.Err() == nil {
			l.say.Printf("Cells may not run; `gamebook doctor` can tell more. %v", err)
		}
	})

	s, err := l.start(ctx, root)
	if ctx.Err() != nil && err != nil {
		l.say.Print("Stopped. The next run finishes the set-up.")
		return nil
	}
	if err != nil {
		return err
	}
	defer s.stop()
	count.stop() // From here on, a cell that has to wait shows the count itself.
	cleanUp := l.announce(s)
	defer cleanUp()
	select {
	case <-ctx.Done():
		l.say.Print("Stopping.")
		return nil
	case <-s.exited:
		if s.exitErr != nil {
			return failure("JupyterLab stopped", s.exitErr, s.run.logFile())
		}
		l.say.Print("JupyterLab was shut down.")
		return nil
	}
}

// announce prints the link last, where people and scripts look for it.
func (l *launcher) announce(s *server) (cleanUp func()) {
	cleanUp = func() {}
	l.say.Printf("\nNotebooks: %s\nLog:       %s", s.Root, s.run.logFile())
	if !l.NoBrowser {
		if stop, err := opener.Open(s.url()); err != nil {
			l.say.Printf("Open the link yourself: %v.", err)
		} else {
			cleanUp = stop
		}
	}
	l.say.Printf("\nGamebook is ready. Press Ctrl-C to stop it.\n\n    %s", s.url())
	return cleanUp
}

// start holds the lock until the server answers, so that two launchers never pick one port.
func (l *launcher) start(ctx context.Context, root string) (*server, error) {
	unlock, err := l.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := l.env.ensure(ctx, l.progress); err != nil {
		return nil, SetUpError{err}
	}
	if l.Dir == "" {
		if err := copyNotebooks(l.Notebooks, root, filepath.Join(l.home, "copied.json"), l.progress); err != nil {
			return nil, fmt.Errorf("cannot copy the notebooks (%w): name another folder, as in `gamebook lab DIR`", err)
		}
	}
	s, err := l.startServer(ctx, root)
	if errors.Is(err, errNoStart) {
		mended, mendErr := l.env.mend(ctx, l.progress)
		if mendErr != nil {
			return nil, SetUpError{mendErr}
		}
		if mended {
			return l.startServer(ctx, root)
		}
	}
	return s, err
}

func (l *launcher) lock(ctx context.Context) (unlock func(), err error) {
	slow := time.AfterFunc(time.Second, func() { l.progress("Waiting for another Gamebook to finish setting up.") })
	defer slow.Stop()
	return toolchain.Lock(ctx, filepath.Join(l.home, "lock"))
}

func (l *launcher) progress(line string) { l.say.Print(line) }

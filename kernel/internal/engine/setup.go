package engine

import (
	"context"
	"fmt"
	"sync"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// A setUp finds the tools and starts a host. Until it is done, it alone uses
// the engine's builder. An interrupt leaves it running, so its work is not lost.
type setUp struct {
	cancel context.CancelFunc
	done   chan struct{}
	err    error

	mu       sync.Mutex
	status   string
	progress func(string)
}

func (e *Engine) beginSetUp() *setUp {
	ctx, cancel := context.WithCancel(context.Background())
	s := &setUp{cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(s.done)
		defer cancel()
		s.err = e.startHost(ctx, s.report)
	}()
	return s
}

func (s *setUp) report(status string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status = status
	if s.progress != nil {
		s.progress(status)
	}
}

func (s *setUp) follow(progress func(string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.progress = progress
	if progress != nil && s.status != "" {
		progress(s.status)
	}
}

func (s *setUp) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

func (s *setUp) wait(ctx context.Context, progress func(string)) error {
	if !s.isDone() {
		s.follow(progress)
		defer s.follow(nil)
	}
	select {
	case <-s.done:
		return s.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (s *setUp) abandon() {
	s.cancel()
	<-s.done
}

// ready makes sure that a host is running.
func (e *Engine) ready(ctx context.Context) error {
	if e.setUp.isDone() {
		host := e.host.Load()
		if host != nil && host.Death() != nil {
			e.forgetHost(host.Death())
		}
		if e.host.Load() == nil {
			e.setUp = e.beginSetUp()
		}
	}
	return e.setUp.wait(ctx, e.console.progress)
}

// forgetHost keeps the declarations of a host that has gone.
func (e *Engine) forgetHost(death *hostproc.Death) {
	e.host.Store(nil)
	reason := death.Cause
	if !death.Ordered {
		reason = fmt.Sprintf("the notebook's process ended (%s)", death.Cause)
	}
	e.notebook, e.program = e.notebook.WithoutValues(reason), e.program.Unloaded()
	e.tracker.ForgetRuns()
}

func (e *Engine) startHost(ctx context.Context, progress func(string)) (err error) {
	if e.builder == nil {
		if err := e.findTools(ctx, progress); err != nil {
			return err
		}
	}
	if _, err := e.builder.Repair(ctx, progress); err != nil {
		return err
	}
	_ = e.builder.Refresh(ctx, progress) // Each cell tells of a package that does not build.
	program, err := e.builder.Host(ctx, progress)
	if err != nil {
		return err
	}
	launcher, err := e.builder.Launcher(program)
	if err != nil {
		return err
	}
	e.hosts++
	host, err := e.workspace.Start(launcher, e.options.Dir, e.options.Tabs != nil, &streams{Handler: &hostEvents{console: e.console, tabs: e.options.Tabs, guests: e.options.Guests, number: e.hosts}, engine: e})
	if err != nil {
		return err
	}
	if e.linksItself {
		e.noteRefusal(e.builder.LinkFor(program))
	}
	e.packages.hostStarted()
	e.surroundings.hostStarted(e.workspace.Dir)
	e.informAssistant()
	e.host.Store(host)
	return nil
}

func (e *Engine) findTools(ctx context.Context, progress func(string)) error {
	tools, err := toolchain.Find(ctx)
	if err != nil {
		return err
	}
	e.linksItself = !e.options.isPlain
	if !e.options.isSelfTest {
		passedFast, err := vouchFor(ctx, tools, e.options.Files, progress)
		if err != nil {
			return err
		}
		e.linksItself = e.linksItself && passedFast
	}
	if e.workspace == nil {
		e.workspace, err = hostproc.NewWorkspace()
		if err != nil {
			return err
		}
	}
	builder, err := build.New(ctx, tools, e.options.Files, e.workspace.Dir, e.options.Dir)
	if err != nil {
		return err
	}
	builder.SetEnv(e.env)
	if !e.options.isPlain {
		builder.KeepBuilt()
	}
	e.builder, e.packages = builder, newPackages(builder, e.fset)
	return nil
}

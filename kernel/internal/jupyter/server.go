// Package jupyter is the front end that makes the engine a Jupyter kernel.
package jupyter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/share"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
	"github.com/gamebook/gamebook/kernel/internal/wire"
)

// object is a JSON object.
type object = map[string]any

// Serve is a kernel until it is shut down. files are as in engine.Options.
func Serve(ctx context.Context, connectionFile string, files fs.FS) error {
	connection, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	log := slog.New(slog.NewTextHandler(os.Stderr, nil))
	sockets, err := wire.Listen(connection, log)
	if err != nil {
		return err
	}
	dir, _ := os.Getwd() // Without one, cells still run.
	var generated io.Writer
	if os.Getenv("GAMEBOOK_PRINT_GENERATED") != "" {
		generated = os.Stderr
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	s := &server{files: files, sockets: sockets, log: log, queue: make(chan *wire.Message, maxQueued), shutDown: stop, outputs: map[string]*output{}, marks: map[string]engine.Mark{}}
	s.lookups, s.answers = make(chan *wire.Message, maxQueued), make(chan *wire.Message, 1)
	s.widgets, s.deletions = newWidgets(s, os.Getenv("JPY_SESSION_NAME")), newDeletions()
	guests := share.NewServer(files)
	defer guests.Close()
	s.engine = engine.New(engine.Options{Files: files, Dir: dir, Tabs: s.widgets, Guests: guests, Gonb: s.sendGonb, Generated: generated})
	guests.Game = s.engine
	s.run(ctx)
	return errors.Join(s.engine.Close(), sockets.Close())
}

type server struct {
	files     fs.FS
	sockets   *wire.Sockets
	log       *slog.Logger
	engine    *engine.Engine
	widgets   *widgets
	deletions *deletions
	queue     chan *wire.Message // of execute requests
	lookups   chan *wire.Message // of completion and help, which may build a package
	answers   chan *wire.Message // to a prompt
	count     int
	history   history
	backlog   backlog
	outputs   map[string]*output     // of each cell's last run
	marks     map[string]engine.Mark // that those show
	hasRun    bool                   // any cell, without an error
	shutDown  func()

	mu        sync.Mutex
	running   *wire.Message // the execute request under way
	interrupt context.CancelFunc
}

func (s *server) run(ctx context.Context) {
	var workers sync.WaitGroup
	for _, messages := range []<-chan *wire.Message{s.sockets.Shell(), s.sockets.Control()} {
		workers.Go(func() { each(ctx, messages, func(m *wire.Message) { s.route(ctx, m) }) })
	}
	workers.Go(func() {
		<-ctx.Done()
		s.widgets.tab.Leave()
		_ = s.widgets.tab.Flush() // The sockets must outlast the last message.
	})
	workers.Go(func() { each(ctx, s.sockets.Stdin(), s.answered) })
	workers.Go(func() { each(ctx, s.lookups, func(m *wire.Message) { s.handle(ctx, m) }) })
	workers.Go(func() { each(ctx, s.queue, func(m *wire.Message) { s.execute(ctx, m) }) })

	// Some clients interrupt by signal whatever the kernelspec says.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	workers.Go(func() { each(ctx, interrupts, func(os.Signal) { s.interruptCell() }) })

	if parent := os.Getppid(); os.Getenv("JPY_PARENT_PID") == fmt.Sprint(parent) {
		workers.Go(func() {
			each(ctx, time.Tick(2*time.Second), func(time.Time) {
				if os.Getppid() != parent { // Jupyter was killed.
					s.shutDown()
				}
			})
		})
	}
	workers.Wait()
}

func each[T any](ctx context.Context, items <-chan T, handle func(T)) {
	for ctx.Err() == nil {
		select {
		case item := <-items:
			handle(item)
		case <-ctx.Done():
		}
	}
}

func (s *server) publish(parent *wire.Message, kind string, content object) {
	s.check(kind, s.sockets.Publish(parent, kind, nil, content))
}

func (s *server) reply(to *wire.Message, content object) {
	if content["status"] == nil {
		content["status"] = "ok"
	}
	kind := strings.TrimSuffix(to.Header.Type, "_request") + "_reply"
	s.check(kind, s.sockets.Reply(to, kind, content))
}

func (s *server) check(kind string, err error) {
	if err != nil && !errors.Is(err, wire.ErrClosed) {
		s.log.Error("message not sent", "type", kind, "error", err)
	}
}

func (s *server) status(parent *wire.Message, state string) {
	s.publish(parent, "status", object{"execution_state": state})
}

func failure(name, message string, traceback ...string) object {
	return object{"status": "error", "ename": name, "evalue": message, "traceback": append([]string{}, traceback...)}
}

// route queues the requests that take time, so that they hold up no others.
func (s *server) route(ctx context.Context, m *wire.Message) {
	switch m.Header.Type {
	case "execute_request":
		s.enqueue(s.queue, m)
	case "complete_request", "inspect_request":
		s.enqueue(s.lookups, m)
	default:
		s.handle(ctx, m)
	}
}

// commIdleDelay lets the picture that answers a key go ahead of the key's status,
// which takes Jupyter's server and the page as long to handle.
const commIdleDelay = 25 * time.Millisecond

func (s *server) handle(ctx context.Context, m *wire.Message) {
	isComm := strings.HasPrefix(m.Header.Type, "comm_") && m.Header.Type != "comm_info_request"
	switch {
	case isComm: // With no busy, so that a key press does not make the tab's icon blink.
		s.widgets.handle(m)
		time.AfterFunc(commIdleDelay, func() { s.finish(m) })
	case strings.HasSuffix(m.Header.Type, "_request"):
		s.status(m, "busy")
		s.reply(m, s.answer(ctx, m))
		s.finish(m)
	default:
		s.log.Warn("message dropped", "type", m.Header.Type, "reason", "unknown type")
	}
}

func (s *server) finish(m *wire.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status(m, "idle")
	if s.running != nil {
		s.status(s.running, "busy") // Clients show the last status, whatever its parent.
	}
	if m.Header.Type == "shutdown_request" {
		s.shutDown()
	}
}

func (s *server) answer(ctx context.Context, m *wire.Message) object {
	var request struct {
		Code    string `json:"code"`
		Cursor  int    `json:"cursor_pos"`
		Restart bool   `json:"restart"`
		Target  string `json:"target_name"`
	}
	if err := json.Unmarshal(m.Content, &request); err != nil {
		s.log.Warn("bad request", "type", m.Header.Type, "error", err)
		return failure("BadRequest", err.Error())
	}
	switch m.Header.Type {
	case "kernel_info_request":
		return kernelInfo()
	case "is_complete_request":
		status, indent := cell.IsComplete(request.Code)
		if status == cell.Incomplete {
			return object{"status": status, "indent": indent}
		}
		return object{"status": status}
	case "complete_request":
		return s.complete(ctx, request.Code, request.Cursor)
	case "inspect_request":
		return s.inspect(ctx, request.Code, request.Cursor)
	case "history_request":
		return s.history.answer(m.Content)
	case "comm_info_request":
		return object{"comms": s.widgets.list(request.Target)}
	case "interrupt_request":
		s.interruptCell()
		return object{}
	case "shutdown_request":
		return object{"restart": request.Restart}
	}
	s.log.Warn("bad request", "type", m.Header.Type, "error", "unknown type")
	return failure("BadRequest", "Gamebook does not know "+m.Header.Type)
}

func kernelInfo() object {
	goVersion := strings.TrimPrefix(toolchain.Running(), "go")
	return object{
		"protocol_version": wire.ProtocolVersion, "implementation": "gamebook", "implementation_version": engine.Version(),
		"banner": "Gamebook: Go " + goVersion + " with game widgets", "debugger": false,
		"language_info": object{
			"name": "go", "version": goVersion, "mimetype": "text/x-go", "file_extension": ".go",
			"pygments_lexer": "go", "codemirror_mode": "go",
		},
		"help_links": []object{{"text": "Go packages", "url": "https://pkg.go.dev/std"}},
	}
}

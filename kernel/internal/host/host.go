// Package host is the process that runs a notebook's cells, actors and widgets.
// The kernel builds it on the user's machine, with the toolchain of the cells.
package host

import (
	"encoding/gob"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/gate"
	"github.com/gamebook/gamebook/kernel/internal/host/migrate"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// Host is the state of the process. It is the widgets' bridge.Host.
type Host struct {
	requests       *gob.Decoder
	hasTabs        bool
	events, errors *protocol.Encoder // on standard output and error
	stdout, stderr *os.File          // as the process began with them
	widgets        Widgets
	gate           *gate.Gate[*task.Task]
	frozen         atomic.Pointer[freeze]
	lastMove       atomic.Pointer[protocol.Run]
	someBehind     atomic.Bool // some tracked values have missed it
	latest         atomic.Pointer[execution]
	ids            atomic.Int64
	turnWatch      turnWatch
	stdin          *input
	gonb           atomic.Pointer[tap]
	taps           sync.Map // *cellTaps, by cell
	gonbOut        *os.File
	gonbBack       [2]*os.File // to read and to write
	announced      sync.Map    // the name under which the widgets know each lineage
	lineages       sync.Map    // the newest of those, by name
	parsedFlags    []string

	values *migrate.Values

	publishing sync.Mutex
	published  []byte // kept for its room

	mu         sync.Mutex
	executions map[string]*execution // the last of each cell
	tracked    map[*tracked]bool
	answers    map[int]chan string
}

// New connects to the kernel that started this process.
func New() *Host {
	syscall.CloseOnExec(protocol.RequestsFD)
	h := &Host{
		requests: gob.NewDecoder(os.NewFile(protocol.RequestsFD, "requests")),
		stdout:   os.Stdout, stderr: os.Stderr,
		gate: gate.New[*task.Task](), values: migrate.New(),
		executions: map[string]*execution{}, tracked: map[*tracked]bool{}, answers: map[int]chan string{},
	}
	setup := h.next().Setup
	h.hasTabs = setup.HasTabs
	h.events = protocol.NewEncoder(lightio.NewWriter(duplicate(syscall.Stdout)), setup.Marker)
	h.errors = protocol.NewEncoder(duplicate(syscall.Stderr), setup.Marker)
	// A cell may write to a pipe whose reader has gone.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	h.stdin = newInput()
	os.Stdin = h.stdin.reader
	flag.CommandLine.Init(os.Args[0], flag.PanicOnError)
	cellrt.Host = cellRuntime{h}
	assets.Outdated = func(name string) {
		h.Notice(name + " has changed since this cell loaded it. The change shows once the cell has run again.")
	}
	log.SetOutput(cellRuntime{h}.Route(os.Stderr))
	return h
}

// duplicate returns a file that stays open whatever a cell does to the original.
func duplicate(fd int) *os.File {
	copied, err := syscall.Dup(fd)
	if err != nil {
		die(err)
	}
	syscall.CloseOnExec(copied)
	return os.NewFile(uintptr(copied), "events")
}

// die ends the process. The kernel reads the cause from standard error.
func die(cause any) {
	_, _ = syscall.Write(syscall.Stderr, fmt.Appendf(nil, "fatal error: %v\n", cause)) // There is nobody else to tell.
	os.Exit(2)
}

func (h *Host) next() (request protocol.Request) {
	if err := h.requests.Decode(&request); err != nil {
		os.Exit(0) // The kernel has gone.
	}
	return request
}

// Serve answers the kernel for as long as it lives.
func (h *Host) Serve(widgets Widgets) {
	h.widgets = widgets
	h.greet()
	for {
		switch request := h.next(); {
		case request.Run != nil:
			if request.Run.UsesGonb {
				h.connectGonb()
			}
			e := h.newExecution(request.Run)
			h.latest.Store(e)
			go e.run()
		case request.Stop != nil:
			for _, cell := range request.Stop {
				go h.replace(cell, nil).stop()
			}
		case request.Interrupt:
			h.latest.Load().end(&protocol.Failure{Name: protocol.Interrupted, Message: "the cell was interrupted"})
		case request.Stdin != nil:
			go h.stdin.write(request.Stdin)
		case request.Gonb != nil:
			_, _ = h.gonbBack[1].Write(request.Gonb) // The host holds the other end open.
		case request.Widget != nil:
			h.receive(request.Widget)
		case request.Answer != nil:
			h.answered(request.Answer)
		}
	}
}

func (h *Host) send(event *protocol.Event) {
	if err := h.events.Encode(event); err != nil {
		die(err)
	}
}

// executionOf returns the execution that a task, or else the host, works for.
func (h *Host) executionOf(t *task.Task) *execution {
	if t == nil {
		return h.latest.Load()
	}
	return t.Owner.(*execution)
}

// show sends an event to the calling goroutine's cell.
func (h *Host) show(event *protocol.Event) {
	t := task.Current()
	if t != nil && t.Muted.Load() {
		return
	}
	e := h.executionOf(t)
	e.drain()
	event.Cell = e.Cell
	h.send(event)
}

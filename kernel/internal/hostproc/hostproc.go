// Package hostproc starts a host process, talks to it, and sees it off.
package hostproc

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"github.com/gamebook/gamebook/internal/lightio"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const (
	// maxQueued requests wait for a host that is not reading.
	maxQueued = 4096
	// drainTime is how long the pipes are read after the host has gone. A
	// process that left its group may keep them open.
	drainTime = time.Second
)

// Handler receives what a host sends. The calls for standard output and for
// standard error come from two goroutines.
type Handler interface {
	// Raw is output that no cell has claimed. It must not keep data.
	Raw(isStderr bool, data []byte)
	Event(p *Process, event *protocol.Event)
	// Ended is the last call.
	Ended(death *Death)
}

// Process is a running host.
type Process struct {
	cmd      *exec.Cmd
	requests chan *protocol.Request
	done     chan *protocol.Done // of standard output
	synced   chan struct{}       // the same, of standard error
	ended    chan struct{}
	death    *Death

	mu     sync.Mutex
	reaped bool
	killed string // why, if the kernel did it
}

// Start runs program in dir, the notebook's folder.
func (w *Workspace) Start(program, dir string, hasTabs bool, handler Handler) (*Process, error) {
	var ours, theirs [3]*os.File // standard output, standard error, requests
	var errs [3]error
	ours[0], theirs[0], errs[0] = os.Pipe()
	ours[1], theirs[1], errs[1] = os.Pipe()
	theirs[2], ours[2], errs[2] = os.Pipe()
	defer closeAll(theirs[:])

	cmd := exec.Command(program)
	cmd.Args[0], cmd.Dir = "gamebook-host", dir
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = theirs[0], theirs[1], theirs[2:]
	detach(cmd)
	err := errors.Join(errs[:]...)
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		closeAll(ours[:])
		return nil, fmt.Errorf("starting the process that runs cells: %w", err)
	}
	w.watch(strconv.Itoa(cmd.Process.Pid))

	p := &Process{
		cmd: cmd, requests: make(chan *protocol.Request, maxQueued),
		done: make(chan *protocol.Done, 1), synced: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	marker := protocol.NewMarker()
	p.Send(&protocol.Request{Setup: &protocol.Setup{HasTabs: hasTabs, Marker: marker}})
	go p.write(ours[2])
	go p.supervise(w, ours[0], ours[1], marker, handler)
	return p, nil
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close() // They are pipes, or nil.
	}
}

func (p *Process) write(pipe *os.File) {
	defer closeAll([]*os.File{pipe})
	for encoder := gob.NewEncoder(pipe); ; {
		select {
		case request := <-p.requests:
			_ = encoder.Encode(request) // It fails only when the host has gone, which supervise reports.
		case <-p.ended:
			return
		}
	}
}

func (p *Process) supervise(w *Workspace, stdout, stderr *os.File, marker []byte, handler Handler) {
	crash := &crashWatch{pass: func(data []byte) { handler.Raw(true, data) }}
	var readers sync.WaitGroup
	read := func(pipe *os.File, raw func([]byte), event func(*protocol.Event)) {
		readers.Go(func() {
			if err := protocol.Decode(lightio.NewReader(pipe), marker, raw, event); err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
				p.Kill(err.Error())
			}
		})
	}
	read(stdout, func(data []byte) { handler.Raw(false, data) }, func(event *protocol.Event) {
		if event.Done != nil {
			p.done <- event.Done
		} else {
			handler.Event(p, event)
		}
	})
	read(stderr, crash.write, func(*protocol.Event) {
		crash.flush()
		p.synced <- struct{}{}
	})

	_ = p.cmd.Wait() // ProcessState tells how it ended.
	p.mu.Lock()
	killGroup(p.cmd)
	p.reaped = true
	killed := p.killed
	p.mu.Unlock()
	w.watch("")
	for _, pipe := range []*os.File{stdout, stderr} {
		_ = pipe.SetReadDeadline(time.Now().Add(drainTime)) // Pipes allow it.
	}
	readers.Wait()
	closeAll([]*os.File{stdout, stderr})

	p.death = crash.death(p.cmd.ProcessState)
	if killed != "" {
		p.death = &Death{Cause: killed, Ordered: true}
	}
	handler.Ended(p.death)
	close(p.ended)
}

// Send queues a request, unless the host has gone.
func (p *Process) Send(request *protocol.Request) {
	select {
	case p.requests <- request:
	case <-p.ended:
	}
}

// Offer queues a request unless the host has half its queue still to read.
func (p *Process) Offer(request *protocol.Request) {
	if len(p.requests) < maxQueued/2 {
		p.Send(request)
	}
}

// Wait returns the end of the Run that was sent last, once all that it printed
// has been handled, or nil if the host has gone.
func (p *Process) Wait() *protocol.Done {
	select {
	case <-p.synced:
	case <-p.ended:
		return nil
	}
	select {
	case done := <-p.done:
		return done
	case <-p.ended:
		return nil
	}
}

// Kill ends the host and all that it started. reason becomes the Death's cause.
func (p *Process) Kill(reason string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.reaped {
		p.killed = reason
		killGroup(p.cmd)
	}
}

// Stop kills the host, and returns once its Handler has been told.
func (p *Process) Stop(reason string) {
	p.Kill(reason)
	<-p.ended
}

// Death returns nil while the host lives.
func (p *Process) Death() *Death {
	select {
	case <-p.ended:
		return p.death
	default:
		return nil
	}
}

// PID identifies the process.
func (p *Process) PID() int { return p.cmd.Process.Pid }

package host

import (
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// maxDrain bounds one drain, since a writer may never stop. It is what a pipe holds.
const maxDrain = 1 << 16

// A tap is a pipe whose bytes become events. It is drained before the cell's
// other output is sent, so that both keep their order.
type tap struct {
	writer *os.File
	conn   syscall.RawConn
	send   func([]byte)

	mu     sync.Mutex
	buffer []byte
}

func newTap(send func([]byte)) *tap {
	reader, writer := pipe()
	conn, err := reader.SyscallConn()
	if err != nil {
		die(err)
	}
	t := &tap{writer: writer, conn: conn, send: send, buffer: make([]byte, maxDrain)}
	go func() {
		defer func() { _ = reader.Close() }()
		for open := true; open; {
			err := conn.Read(func(fd uintptr) (done bool) {
				n := t.pass(fd)
				open = n != 0
				return n >= 0
			})
			open = open && err == nil
		}
	}()
	return t
}

// pass returns how many bytes there were: 0 at the end, and -1 if none yet.
func (t *tap) pass(fd uintptr) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	n, _ := syscall.Read(int(fd), t.buffer) // The pipe never blocks, so the only error is that it is empty.
	if n > 0 {
		t.send(t.buffer[:n])
	}
	return n
}

func (t *tap) drain() {
	if t != nil {
		_ = t.conn.Control(func(fd uintptr) { t.pass(fd) }) // It fails once the pipe has ended.
	}
}

// drain sends what the cell's child processes and gonbui have written so far.
func (e *execution) drain() {
	e.host.gonb.Load().drain()
	for i := range e.taps {
		e.taps[i].Load().drain()
	}
}

func (r cellRuntime) RouteChild(file cellrt.Writer) cellrt.Writer {
	stream := slices.Index([]cellrt.Writer{r.stdout, r.stderr}, file)
	e := r.executionOf(task.Current())
	e.mu.Lock()
	defer e.mu.Unlock()
	if stream < 0 {
		return file
	}
	if e.taps[stream].Load() == nil {
		// The writer is closed when it is collected, with the execution.
		host, cell := r.Host, e.Cell
		e.taps[stream].Store(newTap(func(data []byte) {
			if stream == 0 {
				host.send(&protocol.Event{Cell: cell, Stdout: data})
			} else {
				host.send(&protocol.Event{Cell: cell, Stderr: data})
			}
		}))
	}
	return e.taps[stream].Load().writer
}

// connectGonb makes the pipes through which gonbui expects to reach gonb.
func (h *Host) connectGonb() {
	if h.gonb.Load() != nil {
		return
	}
	out := newTap(func(data []byte) { h.send(&protocol.Event{Gonb: data}) })
	h.gonb.Store(out)
	h.gonbBack[0], h.gonbBack[1] = pipe()
	setEnv("GONB_PIPE="+pathOf(out.writer), "GONB_PIPE_BACK="+pathOf(h.gonbBack[0]))
}

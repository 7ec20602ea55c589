package host

import (
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"weak"

	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// maxDrain bounds one drain, since a writer may never stop. It is what a pipe holds.
const maxDrain = 1 << 16

// A tap is a pipe whose bytes become events. It is drained before the cell's
// other output is sent, so that both keep their order.
type tap struct {
	// writer closes once it is collected, and the pipe ends when no child has it either.
	writer weak.Pointer[os.File]
	conn   syscall.RawConn
	send   func([]byte)

	mu     sync.Mutex
	buffer []byte
}

func newTap(send func([]byte)) (*tap, *os.File) {
	reader, writer := pipe()
	conn, err := reader.SyscallConn()
	if err != nil {
		die(err)
	}
	t := &tap{writer: weak.Make(writer), conn: conn, send: send, buffer: make([]byte, maxDrain)}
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
		t.mu.Lock()
		defer t.mu.Unlock()
		t.buffer = nil
	}()
	return t, writer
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

// cellTaps are for the standard output and error of child processes. They serve each run of their cell.
type cellTaps [2]atomic.Pointer[tap]

// drain sends what the cell's child processes and gonbui have written so far.
func (e *execution) drain() {
	e.host.gonb.Load().drain()
	if taps, ok := e.host.taps.Load(e.Cell); ok {
		for i := range taps.(*cellTaps) {
			taps.(*cellTaps)[i].Load().drain()
		}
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
	found, _ := r.taps.LoadOrStore(e.Cell, &cellTaps{})
	slot := &found.(*cellTaps)[stream]
	if t := slot.Load(); t != nil {
		if writer := t.writer.Value(); writer != nil {
			return writer
		}
	}
	host, cell := r.Host, e.Cell
	t, writer := newTap(func(data []byte) {
		if stream == 0 {
			host.send(&protocol.Event{Cell: cell, Stdout: data})
		} else {
			host.send(&protocol.Event{Cell: cell, Stderr: data})
		}
	})
	slot.Store(t)
	return writer
}

// connectGonb makes the pipes through which gonbui expects to reach gonb.
func (h *Host) connectGonb() {
	if h.gonb.Load() != nil {
		return
	}
	out, writer := newTap(func(data []byte) { h.send(&protocol.Event{Gonb: data}) })
	h.gonb.Store(out)
	h.gonbOut = writer
	h.gonbBack[0], h.gonbBack[1] = pipe()
	setEnv("GONB_PIPE="+pathOf(writer), "GONB_PIPE_BACK="+pathOf(h.gonbBack[0]))
}

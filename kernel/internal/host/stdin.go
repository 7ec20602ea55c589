package host

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// probeTime is how often a running cell is checked for a read that waits.
const probeTime = 20 * time.Millisecond

// input is os.Stdin: one pipe for the life of the host, so that a reader made
// in one cell works in the next. It has a writer only while a cell may ask for
// input, and reads give end of file otherwise.
type input struct {
	reader *os.File
	path   string       // opens another writer
	writes atomic.Int64 // of this run, that are complete

	mu     sync.Mutex
	writer *os.File
}

// pathOf names a file so that it can be opened again.
func pathOf(file *os.File) (path string) {
	conn, err := file.SyscallConn()
	if err == nil {
		err = conn.Control(func(fd uintptr) { path = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), fd) })
	}
	if err != nil {
		die(err)
	}
	return path
}

func pipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	if err != nil {
		die(err)
	}
	return reader, writer
}

func newInput() *input {
	in := &input{}
	in.reader, in.writer = pipe()
	in.path = pathOf(in.reader)
	in.close()
	return in
}

func (in *input) close() {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.writer != nil {
		_ = in.writer.Close() // It is a pipe.
	}
	in.writer = nil
}

// serve asks for input whenever a read waits, until stop is called.
func (in *input) serve(ask func(answer int)) (stop func()) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.writer, _ = os.OpenFile(in.path, os.O_WRONLY, 0) // It fails if a cell has closed standard input.
	in.writes.Store(0)
	stopped := make(chan struct{})
	go in.watch(ask, stopped)
	return func() {
		close(stopped)
		in.close()
	}
}

// watch relies on reads of one file taking turns: a read of nothing returns at
// once, unless another is under way.
func (in *input) watch(ask func(answer int), stopped <-chan struct{}) {
	ticks := time.NewTicker(probeTime)
	defer ticks.Stop()
	var probing atomic.Bool
	for seen, asked := int64(0), int64(0); ; {
		select {
		case <-stopped:
			return
		case <-ticks.C:
		}
		writes := in.writes.Load()
		if !probing.Swap(true) {
			go func() {
				_, _ = in.reader.Read(nil) // Only its return matters.
				probing.Store(false)
			}()
		} else if writes == seen && asked <= writes && in.isAwaited() {
			asked = writes + 1
			ask(int(asked))
		}
		seen = writes
	}
}

// isAwaited confirms that a probe is behind a read, and not just slow to start.
func (in *input) isAwaited() bool {
	conn, err := in.reader.SyscallConn()
	if err != nil {
		return false
	}
	started, returned := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(returned)
		close(started)
		_ = conn.Read(func(uintptr) bool { return true }) // Only its return matters.
	}()
	<-started
	select {
	case <-returned:
		return false
	case <-time.After(probeTime):
		return true
	}
}

// write may wait for a reader, so it has a goroutine of its own.
func (in *input) write(request *protocol.Stdin) {
	in.mu.Lock()
	writer := in.writer
	in.mu.Unlock()
	if _, err := writer.WriteString(request.Text); err != nil {
		return // The cell has ended.
	}
	if in.writes.Add(1); request.End {
		in.close()
	}
}

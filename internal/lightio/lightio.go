// Package lightio reads, writes and sleeps without waking other threads.
//
// A game at 60 frames a second is idle nearly all the time. Then each ordinary
// system call wakes Go's monitor thread, and each timer a second worker, which costs
// several times what a small picture does. Off Linux, everything here declines,
// or takes the ordinary way.
package lightio

import (
	"io"
	"os"
	"slices"
	"syscall"
	"time"
)

// MaxWrite is the most that a Writer takes the light way. A pipe that has room takes that without waiting.
const MaxWrite = 4096

// rawOf returns nil for a file that is closed, which its own methods report, or that is not the system's.
func rawOf(file any) (raw syscall.RawConn) {
	if conn, ok := file.(syscall.Conn); ok {
		raw, _ = conn.SyscallConn()
	}
	return raw
}

// A Writer writes to a pipe or a socket. It is safe for concurrent use, and keeps each write in one piece.
type Writer struct {
	file io.Writer
	busy chan struct{} // holds a value during a write
	// now writes what it can without waiting.
	now func(p []byte) (written int)
}

// NewWriter wraps a file.
func NewWriter(file io.Writer) *Writer {
	return &Writer{file, make(chan struct{}, 1), writerNow(file)}
}

func (w *Writer) Write(p []byte) (int, error) {
	w.busy <- struct{}{}
	return w.finish(p, w.now(p))
}

func (w *Writer) finish(p []byte, written int) (int, error) {
	defer func() { <-w.busy }()
	if written == len(p) {
		return written, nil
	}
	n, err := w.file.Write(p[written:])
	return written + n, err
}

// TryWrite never waits. It takes all of p, or reports that it has taken none.
func (w *Writer) TryWrite(p []byte) bool {
	select {
	case w.busy <- struct{}{}:
	default:
		return false
	}
	written := w.now(p)
	if written == 0 || written == len(p) {
		<-w.busy
		return written > 0
	}
	rest := slices.Clone(p[written:])
	go func() { _, _ = w.finish(rest, 0) }() // The next write meets any error again.
	return true
}

// An Alarm lets one goroutine sleep until a time, or until another interrupts it.
type Alarm struct {
	file  *os.File
	sleep func(until time.Time)
}

// Sleep returns at that time, or as soon as there has been an Interrupt since the last Reset.
func (a *Alarm) Sleep(until time.Time) { a.sleep(until) }

// Interrupt may be called from any goroutine.
func (a *Alarm) Interrupt() { _ = a.file.SetReadDeadline(time.Unix(1, 0)) } // It fails only once closed.

// Reset undoes Interrupt.
func (a *Alarm) Reset() { _ = a.file.SetReadDeadline(time.Time{}) } // Likewise.

// Close ends any Sleep.
func (a *Alarm) Close() { _ = a.file.Close() } // Nothing was written.

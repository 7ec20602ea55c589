// Package lightio reads, writes and sleeps without waking other threads.
//
// A game at 60 frames a second is idle nearly all the time. Then each ordinary
// system call wakes Go's monitor thread, and each timer a second worker, which costs
// several times what a small picture does. Off Linux, everything here declines,
// and callers take the ordinary way.
package lightio

import (
	"io"
	"os"
	"syscall"
	"time"
)

// MaxWrite is how much a pipe or a socket that has room takes without waiting.
const MaxWrite = 4096

// A File is a pipe or a socket.
type File interface {
	io.ReadWriter
	syscall.Conn
}

// A Stream is a File that takes the light way where it can.
type Stream struct {
	file File
	raw  syscall.RawConn // nil if the file is closed
	// isSocket says that no write blocks. Any process that has a pipe can make that one block.
	isSocket bool
}

// NewStream wraps a file, which must not block in reads if it is to be read.
func NewStream(file File) Stream {
	raw, _ := file.SyscallConn() // The file's own methods report that.
	_, isFile := file.(*os.File)
	return Stream{file, raw, !isFile}
}

// An Alarm lets one goroutine sleep until a time, or until another interrupts it.
type Alarm struct {
	file   *os.File
	stream Stream
}

// Sleep returns at the time that was Set, or after an Interrupt since then.
func (a *Alarm) Sleep() {
	var count [8]byte
	_, _ = a.stream.Read(count[:]) // An error is an interruption.
}

// Interrupt may be called from any goroutine.
func (a *Alarm) Interrupt() { _ = a.file.SetReadDeadline(time.Unix(1, 0)) } // It fails only once closed.

// Close ends any Sleep.
func (a *Alarm) Close() { _ = a.file.Close() } // Nothing was written.

//go:build linux

package lightio

import (
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// The functions that a RawConn calls are made once, with their variables, or each call would allocate them.

func writerNow(file io.Writer) func([]byte) int {
	raw := rawOf(file)
	_, isPipe := file.(*os.File) // No socket of Go's blocks, but any process that has a pipe can make that one.
	var data []byte
	var written int
	write := func(fd uintptr) {
		if isPipe && !hasRoom(fd) {
			return
		}
		if n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(&data[0])), uintptr(len(data))); errno == 0 {
			written = int(n)
		}
	}
	return func(p []byte) int {
		if raw == nil || len(p) == 0 || len(p) > MaxWrite {
			return 0
		}
		data, written = p, 0
		_ = raw.Control(write) // Any error comes again on the ordinary way.
		data = nil
		return written
	}
}

func hasRoom(fd uintptr) bool {
	const writable = 0x4
	request := struct {
		fd             int32
		asked, granted int16
	}{fd: int32(fd), asked: writable}
	var noWait syscall.Timespec
	_, _, _ = syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&noWait)), 0, 0, 0)
	return request.granted == writable
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(p []byte) (int, error) { return read(p) }

// NewReader wraps a pipe or a socket that does not block. Reads must not overlap.
func NewReader(file io.Reader) io.Reader {
	raw := rawOf(file)
	var buffer []byte
	var n uintptr
	var errno syscall.Errno
	read := func(fd uintptr) (isDone bool) {
		n, _, errno = syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
		return errno != syscall.EAGAIN
	}
	return readerFunc(func(p []byte) (int, error) {
		if raw == nil || len(p) == 0 {
			return file.Read(p)
		}
		buffer = p
		err := raw.Read(read)
		buffer = nil
		switch {
		case err != nil:
			return 0, err
		case errno == syscall.EINTR:
			return file.Read(p)
		case errno != 0:
			return 0, os.NewSyscallError("read", errno)
		case n == 0:
			return 0, io.EOF
		}
		return int(n), nil
	})
}

// NewAlarm returns nil if the system has none to give.
func NewAlarm() *Alarm {
	const monotonicClock = 1
	fd, _, errno := syscall.RawSyscall(syscall.SYS_TIMERFD_CREATE, monotonicClock, syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errno != 0 {
		return nil
	}
	file := os.NewFile(fd, "alarm")
	raw := rawOf(file)
	var due time.Time
	// The timer is never read, as setting it also empties it. Go may report an earlier ring late, hence the clock.
	set := func(fd uintptr) (isDone bool) {
		rest := time.Until(due)
		if rest > 0 {
			setting := struct{ period, first syscall.Timespec }{first: syscall.NsecToTimespec(int64(rest))}
			_, _, _ = syscall.RawSyscall6(syscall.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
		}
		return rest <= 0
	}
	return &Alarm{file, func(until time.Time) {
		due = until
		_ = raw.Read(set) // An error is an interruption.
	}}
}

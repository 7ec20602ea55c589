//go:build linux

package lightio

import (
	"io"
	"os"
	"syscall"
	"time"
	"unsafe"
)

// HasRoom reports whether a write of up to MaxWrite bytes is known not to wait.
func (s Stream) HasRoom() (has bool) {
	if s.raw != nil {
		_ = s.raw.Control(func(fd uintptr) { has = hasRoom(fd) }) // A closed file has none.
	}
	return has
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

func (s Stream) Write(p []byte) (int, error) {
	written := 0
	if s.raw != nil && len(p) > 0 && len(p) <= MaxWrite {
		_ = s.raw.Control(func(fd uintptr) { // Any error comes again below.
			if !s.isSocket && !hasRoom(fd) {
				return
			}
			if n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p))); errno == 0 {
				written = int(n)
			}
		})
	}
	if written == len(p) {
		return written, nil
	}
	n, err := s.file.Write(p[written:])
	return written + n, err
}

func (s Stream) Read(p []byte) (int, error) {
	if s.raw == nil || len(p) == 0 {
		return s.file.Read(p)
	}
	var n uintptr
	var errno syscall.Errno
	err := s.raw.Read(func(fd uintptr) (isDone bool) {
		n, _, errno = syscall.RawSyscall(syscall.SYS_READ, fd, uintptr(unsafe.Pointer(&p[0])), uintptr(len(p)))
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno == syscall.EINTR:
		return s.file.Read(p)
	case errno != 0:
		return 0, os.NewSyscallError("read", errno)
	case n == 0:
		return 0, io.EOF
	}
	return int(n), nil
}

// NewAlarm returns nil if the system has none to give.
func NewAlarm() *Alarm {
	const monotonicClock = 1
	fd, _, errno := syscall.RawSyscall(syscall.SYS_TIMERFD_CREATE, monotonicClock, syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errno != 0 {
		return nil
	}
	file := os.NewFile(fd, "alarm")
	return &Alarm{file, NewStream(file)}
}

// Set makes the next Sleep end after d, which must be positive.
func (a *Alarm) Set(d time.Duration) {
	setting := struct{ period, first syscall.Timespec }{first: syscall.NsecToTimespec(int64(d))}
	// These fail only once it is closed, and then Sleep returns at once.
	_ = a.file.SetReadDeadline(time.Time{})
	_ = a.stream.raw.Control(func(fd uintptr) {
		_, _, _ = syscall.RawSyscall6(syscall.SYS_TIMERFD_SETTIME, fd, 0, uintptr(unsafe.Pointer(&setting)), 0, 0, 0)
	})
}

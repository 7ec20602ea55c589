//go:build !linux

package lightio

import "io"

func writerNow(io.Writer) func([]byte) int { return func([]byte) int { return 0 } }

// NewReader wraps a pipe or a socket that does not block. Reads must not overlap.
func NewReader(file io.Reader) io.Reader { return file }

// NewAlarm returns nil if the system has none to give.
func NewAlarm() *Alarm { return nil }

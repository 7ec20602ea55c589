//go:build !linux

package lightio

import "time"

// HasRoom reports whether a write of up to MaxWrite bytes is known not to wait.
func (Stream) HasRoom() bool { return false }

func (s Stream) Read(p []byte) (int, error)  { return s.file.Read(p) }
func (s Stream) Write(p []byte) (int, error) { return s.file.Write(p) }

// NewAlarm returns nil if the system has none to give.
func NewAlarm() *Alarm { return nil }

// Set makes the next Sleep end after d, which must be positive.
func (*Alarm) Set(time.Duration) {}

//go:build linux

package lightio

import (
	"bytes"
	"io"
	"net"
	"os"
	"testing"
	"time"
)

func socketPair(t *testing.T) (r io.ReadCloser, w io.WriteCloser, err error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if w, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		r, err = listener.Accept()
	}
	return r, w, err
}

// A socket takes a part of the last block that it has room for.
func TestAWriterTakesBlocksWholeUntilItWouldWait(t *testing.T) {
	pipe := func(*testing.T) (io.ReadCloser, io.WriteCloser, error) { return os.Pipe() }
	for name, open := range map[string]func(*testing.T) (io.ReadCloser, io.WriteCloser, error){"pipe": pipe, "socket": socketPair} {
		t.Run(name, func(t *testing.T) {
			r, w, err := open(t)
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = r.Close() }()
			out := NewWriter(w)
			var want []byte
			block := make([]byte, MaxWrite-1)
			for n := byte(1); out.TryWrite(block); n++ {
				want = append(want, block...)
				copy(block, bytes.Repeat([]byte{n}, len(block)))
			}
			if len(want) == 0 {
				t.Fatal("it took nothing")
			}
			go func() {
				_, _ = out.Write([]byte("last")) // This one waits. What is read shows a failure.
				_ = w.Close()
			}()
			if got, err := io.ReadAll(NewReader(r)); err != nil || !bytes.Equal(got, append(want, "last"...)) {
				t.Errorf("got %d bytes of %d, %v", len(got), len(want)+4, err)
			}
		})
	}
}

func TestAnAlarmSleepsUntilItsTimeOrAnInterruption(t *testing.T) {
	a, never := NewAlarm(), time.Now().Add(time.Hour)
	a.Interrupt() // It counts although it comes first.
	a.Sleep(never)
	a.Reset()

	for range 3 {
		due := time.Now().Add(5 * time.Millisecond)
		a.Sleep(due)
		if early := time.Until(due); early > 0 {
			t.Errorf("it woke %v early", early)
		}
	}

	go a.Close()
	a.Sleep(never)
}

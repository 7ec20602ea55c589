//go:build linux

package lightio

import (
	"bytes"
	"io"
	"os"
	"testing"
	"time"
)

func TestAStreamCarriesAllAndKnowsWhenItIsFull(t *testing.T) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = r.Close() }()
	in, out := NewStream(r), NewStream(w)
	var want []byte
	for n := byte(0); out.HasRoom(); n++ {
		block := bytes.Repeat([]byte{n}, MaxWrite)
		want = append(want, block...)
		if _, err := out.Write(block); err != nil {
			t.Fatal(err)
		}
	}
	if len(want) == 0 {
		t.Fatal("an empty pipe has no room")
	}
	go func() {
		_, _ = out.Write([]byte("last")) // This one waits. What is read shows a failure.
		_ = w.Close()
	}()
	if got, err := io.ReadAll(in); err != nil || !bytes.Equal(got, append(want, "last"...)) {
		t.Errorf("got %d bytes of %d, %v", len(got), len(want)+4, err)
	}
}

func TestAnAlarmSleepsUntilItsTimeOrAnInterruption(t *testing.T) {
	a := NewAlarm()
	a.Set(time.Hour)
	a.Interrupt() // It counts although it comes first.
	a.Sleep()

	start := time.Now()
	a.Set(5 * time.Millisecond)
	a.Sleep()
	if slept := time.Since(start); slept < 5*time.Millisecond {
		t.Errorf("it slept for only %v", slept)
	}

	a.Set(time.Hour)
	go a.Close()
	a.Sleep()
}

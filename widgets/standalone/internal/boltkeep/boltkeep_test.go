//go:build linux

package boltkeep

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"testing/synctest"

	"github.com/gamebook/gamebook/widgets/internal/room/keep"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path)
	must(t, err)
	t.Cleanup(func() { _ = f.Close() })
	return f
}

func write(f *File, key string, data []byte) error {
	return f.Write(map[keep.Lease][]byte{{Key: key}: data})
}

func TestAFullDiskKeepsWhatWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rooms.db")
	f := open(t, path)
	must(t, write(f, "a/1/A", []byte("first")))
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))
	err := write(f, "a/1/A", make([]byte, 2<<20))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	must(t, write(f, "a/1/B", []byte("second")))
	must(t, f.Close())
	if _, data, _ := open(t, path).Take("a/1/A", keep.Old); err == nil || string(data) != "first" {
		t.Errorf("the write gave %v, and left %.20q", err, data)
	}
}

func TestADamagedFileIsRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "rooms.db")
	f, rooms := open(t, path), map[keep.Lease][]byte{}
	for i := range 200 {
		rooms[keep.Lease{Key: fmt.Sprint("a/1/", i)}] = make([]byte, 1000)
	}
	must(t, f.Write(rooms))
	must(t, f.Close())
	whole, err := os.ReadFile(path)
	must(t, err)
	heads := 2 * os.Getpagesize()
	for name, damaged := range map[string][]byte{
		"cut off":     whole[:heads+100],
		"overwritten": append(whole[:heads:heads], bytes.Repeat([]byte{0xAB}, len(whole)-heads)...),
	} {
		path := filepath.Join(t.TempDir(), "rooms.db")
		must(t, os.WriteFile(path, damaged, 0o600))
		_, err := Open(path)
		if kept, _ := os.ReadFile(path); err == nil || !bytes.Equal(kept, damaged) {
			t.Errorf("%s: got %v, and %d of %d bytes", name, err, len(kept), len(damaged))
		}
	}
}

func TestOnlyTheUnusedRoomsOfHallsGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := open(t, filepath.Join(t.TempDir(), "rooms.db"))
		must(t, errors.Join(write(f, "a", []byte("own")), write(f, "a/1/OLD", []byte("old"))))
		time.Sleep(keep.Unused)
		must(t, write(f, "a/1/NEW", []byte("new")))
		time.Sleep(sweepTime)
		for key, want := range map[string]error{"a": nil, "a/1/OLD": keep.ErrNoRoom, "a/1/NEW": nil} {
			if _, _, err := f.Take(key, keep.Old); !errors.Is(err, want) {
				t.Errorf("%s: got %v, want %v", key, err, want)
			}
		}
	})
}

package store_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/widgets/store"
)

const countsPerProcess = 40

type ledger struct {
	count   int
	padding string // makes a write long enough to be killed in
}

func TestMain(m *testing.M) {
	role := os.Getenv("STORE_TEST_ROLE")
	if role == "" {
		os.Exit(m.Run())
	}
	for i := 0; role == "endless" || i < countsPerProcess; i++ {
		err := store.Update("x", func(l *ledger) { l.count++ })
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		fmt.Println("saved")
	}
}

func writer(t *testing.T, role string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_TEST_ROLE="+role, "GORACE=atexit_sleep_ms=0"), os.Stderr
	return cmd
}

func TestProcessesLoseNoUpdate(t *testing.T) {
	folder(t)
	writers := []*exec.Cmd{writer(t, "count"), writer(t, "count"), writer(t, "count")}
	for _, cmd := range writers {
		must(t, cmd.Start())
	}
	for _, cmd := range writers {
		must(t, cmd.Wait())
	}
	wantStored(t, ledger{count: len(writers) * countsPerProcess})
}

func TestAKillInTheMiddleOfAWrite(t *testing.T) {
	partial := filepath.Join(filepath.Dir(folder(t)), ".x.partial")
	isWriting := func() bool { _, err := os.Stat(partial); return err == nil }
	padding := strings.Repeat("x", 1<<19)
	for caught := 0; caught < 3; {
		must(t, store.Save("x", ledger{padding: padding})) // the dead process holds no lock
		cmd := writer(t, "endless")
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		if !bufio.NewScanner(out).Scan() {
			t.Fatal("the writer saved nothing")
		}
		for !isWriting() {
		}
		must(t, cmd.Process.Kill())
		wantError(t, cmd.Wait(), "killed")
		if isWriting() {
			caught++
		}
		if got, err := store.Load[ledger]("x"); err != nil || got.count < 1 || got.padding != padding {
			t.Fatalf("after the kill: count %d, %d bytes of padding, error %v", got.count, len(got.padding), err)
		}
	}
}

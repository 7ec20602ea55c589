package e2e

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// bareTime returns the processor time that testdata/bare takes in a second, which no game can beat.
func bareTime(b *testing.B, guests, processes int) time.Duration {
	program := filepath.Join(b.TempDir(), "bare")
	run(b, "", nil, "go", "build", "-o", program, "./testdata/bare")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(b, err)
	defer func() { _ = listener.Close() }()
	cmd := exec.Command(program, listener.Addr().String(), fmt.Sprint(guests), fmt.Sprint(processes))
	defer labtest.Start(b, cmd).Signal(os.Kill)
	for range guests {
		conn, err := listener.Accept()
		must(b, err)
		go func() {
			_, _ = io.Copy(io.Discard, conn) // It ends with the program.
			_ = conn.Close()
		}()
	}
	time.Sleep(time.Second)
	const seconds = 4
	before := processorTime(cmd.Process.Pid)
	time.Sleep(seconds * time.Second)
	return (processorTime(cmd.Process.Pid) - before) / seconds
}

package hostproc

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Death is why a host ended.
type Death struct {
	Cause string
	// Frames are the places in cells where the goroutine that caused it stood.
	Frames []string
	// Ordered says that the kernel ended it.
	Ordered bool
}

const (
	// suspicionTime is how long text that looks like a crash is held back.
	suspicionTime = 2 * time.Second
	// reportTime is the same for text that only the runtime writes. It takes many
	// seconds to walk a stack that has overflowed.
	reportTime = time.Minute
	maxHeld    = 1 << 18
	maxFrames  = 5
)

var (
	crashStart  = regexp.MustCompile(`(?m)^(fatal error: |panic: |runtime: |SIG[A-Z]+: |unexpected fault address)`)
	crashReport = regexp.MustCompile(`(?m)^(runtime: goroutine stack exceeds |runtime stack:$|goroutine \d+ gp=0x)`)
	crashCause  = regexp.MustCompile(`(?m)^(?:fatal error: (.*)|(panic: .*|SIG[A-Z]+: .*))`)
	crashFrame  = regexp.MustCompile(`(?m)^\t\S*?(` + regexp.QuoteMeta(protocol.CellFilePrefix) + `\d+\]:\d+)`)
)

// A crashWatch keeps the runtime's dying words, which run to thousands of
// lines, out of the notebook.
type crashWatch struct {
	pass func([]byte)

	mu    sync.Mutex
	held  []byte
	since time.Time
	timer *time.Timer
}

func (c *crashWatch) write(data []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.timer == nil {
		start := crashStart.FindIndex(data)
		if start == nil {
			c.pass(data)
			return
		}
		c.pass(data[:start[0]])
		data = data[start[0]:]
		c.since, c.timer = time.Now(), time.AfterFunc(suspicionTime, c.flush)
	}
	c.held = append(c.held, data[:min(len(data), max(0, maxHeld-len(c.held)))]...)
}

func (c *crashWatch) take() []byte {
	held := c.held
	if c.timer != nil {
		c.timer.Stop()
	}
	c.held, c.timer = nil, nil
	return held
}

// flush passes on what was held back: the host lives, so a cell printed it,
// unless the runtime is still at its report.
func (c *crashWatch) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if left := reportTime - time.Since(c.since); left > 0 && crashReport.Match(c.held) {
		c.timer.Reset(left)
		return
	}
	if held := c.take(); len(held) > 0 {
		c.pass(held)
	}
}

func (c *crashWatch) death(state *os.ProcessState) *Death {
	c.mu.Lock()
	defer c.mu.Unlock()
	report := string(c.take())
	if cause := crashCause.FindStringSubmatch(report); cause != nil {
		death := &Death{Cause: cause[1] + cause[2]}
		if goroutines := strings.Split(report, "\ngoroutine "); len(goroutines) > 1 {
			for _, frame := range crashFrame.FindAllStringSubmatch(goroutines[1], -1) {
				if len(death.Frames) < maxFrames && !slices.Contains(death.Frames, frame[1]) {
					death.Frames = append(death.Frames, frame[1])
				}
			}
		}
		return death
	}
	c.pass([]byte(report))
	switch status, _ := state.Sys().(syscall.WaitStatus); {
	case status.Signaled() && status.Signal() == syscall.SIGKILL:
		return &Death{Cause: "it was killed, perhaps for lack of memory"}
	case status.Signaled():
		return &Death{Cause: fmt.Sprintf("signal: %v", status.Signal())}
	}
	return &Death{Cause: fmt.Sprintf("a package called os.Exit(%d)", state.ExitCode())}
}

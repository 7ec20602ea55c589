package host

import (
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

const (
	// blockedTime is how often a running cell is checked for a deadlock, which the
	// runtime cannot see in a process that has other goroutines.
	blockedTime = 3 * time.Second
	// maxStacks bounds the time for which a check stops the world.
	maxStacks = 1 << 20

	ownPackages = "github.com/gamebook/gamebook/"
	// gonbui has a goroutine that reads from the kernel, which knows whether a cell listens to it.
	gonbui = "github.com/janpfeifer/gonb/gonbui."
)

// watchForDeadlock tells the kernel whenever all code of cells waits, until stop is called.
func (e *execution) watchForDeadlock() (stop func()) {
	stopped := make(chan struct{})
	go func() {
		ticks := time.NewTicker(blockedTime)
		defer ticks.Stop()
		for {
			select {
			case <-stopped:
				return
			case <-ticks.C:
			}
			if blocked := e.blocked(); blocked != nil {
				e.host.send(&protocol.Event{Cell: e.Cell, Blocked: blocked})
			}
		}
	}()
	return func() { close(stopped) }
}

// blocked returns nil if anything that the host can see may yet wake the cell.
func (e *execution) blocked() *protocol.Blocked {
	blocked := &protocol.Blocked{}
	for _, l := range e.host.lingering() {
		switch {
		case l.Kind == protocol.Goroutine:
		case l.Kind == protocol.Closure || l.File == e.File:
			return nil
		default:
			blocked.HasServices = true
		}
	}
	stacks := make([]byte, maxStacks)
	length := runtime.Stack(stacks, true)
	if length == maxStacks {
		return nil
	}
	var own, others []string
	for stack := range strings.SplitSeq(string(stacks[:length]), "\n\n") {
		switch g := readGoroutine(stack); {
		case g.place == "" && g.isOurs:
		case g.place == "" || !g.isBlocked:
			return nil
		case strings.Contains(stack, "host.(*execution).await."):
			own = append(own, g.place)
		default:
			others = append(others, g.place)
		}
	}
	if len(own) == 0 {
		return nil
	}
	// An interrupted cell may have left its goroutine behind; the running cell's is the newest.
	slices.Reverse(own)
	if i := slices.IndexFunc(own, func(place string) bool { return strings.HasPrefix(place, e.File) }); i > 0 {
		own[0], own[i] = own[i], own[0]
	}
	slices.Sort(others)
	blocked.Places = append(own, slices.Compact(others)...)
	return blocked
}

type goroutine struct {
	place     string // its innermost line in a cell, if any
	isBlocked bool   // on a channel or a lock, at that line and not inside a library
	isOurs    bool   // Gamebook or the runtime started it
}

// readGoroutine reads a traceback: a heading, and then two lines for each call.
func readGoroutine(stack string) goroutine {
	lines := strings.Split(strings.TrimSpace(stack), "\n")
	_, state, _ := strings.Cut(lines[0], "[")
	_, creator, wasCreated := strings.Cut(stack, "\ncreated by ")
	g := goroutine{
		isBlocked: hasAnyPrefix(state, "chan ", "select", "sync.", "semacquire"),
		isOurs:    !wasCreated || hasAnyPrefix(creator, ownPackages, "runtime", "os/signal.", "unique.", gonbui),
	}
	for calls := lines[1:]; len(calls) >= 2 && !strings.HasPrefix(calls[0], "created by "); calls = calls[2:] {
		place, _, _ := strings.Cut(strings.TrimSpace(calls[1]), " +0x")
		place = path.Base(place)
		if strings.HasPrefix(place, protocol.CellFilePrefix) {
			g.place = place
			break
		}
		if !hasAnyPrefix(calls[0], "runtime.", "sync.", "internal/sync.", "io.", ownPackages+"kernel/internal/host/cellrt.") {
			g.isBlocked = false
		}
	}
	return g
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

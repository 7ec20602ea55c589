package tabs

import (
	"runtime"
	"sync"
)

// A crowd is tabs that wait for their news. A few goroutines serve them in turn: if each tab's
// own were woken, the game would queue for a processor behind thousands.
type crowd struct {
	mu      sync.Mutex
	queue   []*Tab
	servers int
}

func (c *crowd) add(tabs []*Tab) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range tabs {
		if !t.isQueued {
			t.isQueued, c.queue = true, append(c.queue, t)
		}
	}
	for ; c.servers < min(max(1, runtime.GOMAXPROCS(0)/2), len(c.queue)); c.servers++ {
		go func() {
			for t := c.next(); t != nil; t = c.next() {
				t.catchUp()
			}
		}()
	}
}

// next returns nil if nobody waits, and its caller is then no longer counted.
func (c *crowd) next() *Tab {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		c.servers--
		c.queue = nil
		return nil
	}
	t := c.queue[0]
	t.isQueued, c.queue = false, c.queue[1:]
	return t
}

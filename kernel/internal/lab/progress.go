package lab

import (
	"sync"
	"time"
)

// countEvery is the least time between two printed lines of a count.
const countEvery = 15 * time.Second

// A counter prints a few of the lines of a slow step, which reports each package that it builds.
type counter struct {
	print func(line string)

	mu      sync.Mutex
	printed time.Time
	stopped bool
}

func (c *counter) report(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped || line == "" || time.Since(c.printed) < countEvery {
		return
	}
	c.printed = time.Now()
	c.print(line)
}

// stop lets the step go on in silence.
func (c *counter) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
}

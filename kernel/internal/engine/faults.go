package engine

import (
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// Faults is an optional part of an Output. It is told of what goes wrong without
// failing a cell, which is otherwise printed.
type Faults interface {
	// Panicked tells of a goroutine, actor or listener that the cell started.
	Panicked(*Error)
	// Stuck adds to the number of the cell's actors and listeners that are stuck in a message.
	Stuck(change int)
	// Died tells the cell that ran last that the host has ended since.
	Died(*Error)
}

func (c *console) panicked(id, report string) {
	lines := strings.Split(report, "\n")
	name, message, _ := strings.Cut(lines[0], ": ")
	if !c.tell(id, func(f Faults) { f.Panicked(&Error{name, message, lines[1:]}) }) {
		c.print(id, true, []byte(report+"\n"))
	}
}

func (c *console) stuck(id string, change int) { c.tell(id, func(f Faults) { f.Stuck(change) }) }

// tell reports whether the cell's Output takes faults.
func (c *console) tell(id string, fault func(Faults)) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	to := c.output(id)
	if to == nil {
		return false
	}
	faults, ok := to.Output.(Faults)
	if ok {
		c.send(true)
		fault(faults)
	}
	return ok
}

// died shows why the host ended between cells. Under a cell, that is the cell's error.
func (c *console) died(death *hostproc.Death) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.isRunning || c.current == nil {
		return
	}
	if faults, ok := c.current.Output.(Faults); ok {
		c.send(true)
		faults.Died(deathError(death))
		return
	}
	c.unseenDeath = true
	c.add(c.current, true, []byte(strings.Join(deathError(death).Lines(), "\n")+"\n"))
	c.send(true)
}

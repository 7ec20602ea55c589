package actor

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

// A Context is what Init and Handle can ask of their actor. Use it only while
// they run, on their goroutine.
type Context struct{ envSlot }

// envSlot is unexported so that Context exports no field.
type envSlot = probe.Slot

func (c *Context) world() probe.World { return probe.EnvOf(&c.envSlot).World }

// A Timer names a message that [Context.After] is to deliver. It is plain data,
// so a state can hold one and still be copied. The zero Timer names none.
type Timer uint64

// After delivers msg to Handle once d has passed. Timers that are due together
// fire in the order in which they were set. After panics if 65,536 are waiting.
func (c *Context) After(d time.Duration, msg any) Timer {
	timer, ok := c.world().After(d, msg)
	if !ok {
		panic(fmt.Errorf("actor: After is past the limit of %d waiting timers", mailbox.MaxTimers))
	}
	return Timer(timer)
}

// Cancel makes sure that t's message is not handled, even if it is due already.
// It does nothing if the message has been handled or t is zero.
func (c *Context) Cancel(t Timer) { c.world().Cancel(uint64(t)) }

// Subscribe adds a source, unless the actor has it already.
func (c *Context) Subscribe(source widgets.Source) { c.world().Subscribe(mailbox.FeedOf(source)) }

// Unsubscribe removes a source, if the actor has it. An interval's ticks end at
// once; input that has already arrived is still handled.
func (c *Context) Unsubscribe(source widgets.Source) { c.world().Unsubscribe(mailbox.FeedOf(source)) }

// Rand returns the actor's own random numbers. They differ from run to run
// unless [Context.Seed] is called.
func (c *Context) Rand() *rand.Rand { return probe.EnvOf(c).Random }

// Seed restarts Rand at a sequence that depends on n alone.
func (c *Context) Seed(n uint64) { probe.EnvOf(c).Generator.Seed(n, 0) }

// Stop ends the actor after this message, whose view is still drawn.
func (c *Context) Stop() { c.world().Close() }

// Replaying reports whether a timeline is having the message handled for the second time,
// or on a copy of the state. Gamebook leaves out its own effects then, such as sounds. Ask
// before one of yours, such as a write to a file.
func (*Context) Replaying() bool { return scope.Current().IsReplay() }

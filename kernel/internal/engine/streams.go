package engine

import (
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
)

// streams adds to a host's Handler the events that need the engine's own state.
type streams struct {
	hostproc.Handler
	engine *Engine
	gonb   *gonbStream // nil until gonbui writes
}

func (s *streams) Event(host *hostproc.Process, event *protocol.Event) {
	switch e := s.engine; {
	case event.WantsInput > 0:
		e.console.flush() // The prompt is what the cell has printed.
		e.input.ask(question{}, event.WantsInput)
	case event.Panic != "":
		e.panics.Add(1)
		e.console.panicked(event.Cell, event.Panic)
	case event.Blocked != nil:
		e.blocked(event.Cell, event.Blocked)
	case event.Stuck != 0:
		e.console.stuck(event.Cell, event.Stuck)
	case event.Gonb != nil:
		if s.gonb == nil {
			s.gonb = newGonbStream(e, host)
			e.gonb.Store(s.gonb)
		}
		s.gonb.write(event.Gonb)
	default:
		s.Handler.Event(host, event)
	}
}

func (s *streams) Ended(death *hostproc.Death) {
	if s.gonb != nil {
		s.engine.gonb.CompareAndSwap(s.gonb, nil)
		s.gonb.stop()
	}
	s.Handler.Ended(death)
}

package actor

import (
	"github.com/gamebook/gamebook/widgets/internal/inspect"
	"github.com/gamebook/gamebook/widgets/internal/rewind/probe"
)

func (a *Actor) newInspectRef() inspect.Ref {
	return inspect.RefTo(&inspect.Subject{
		Box: a.service.Box, Call: a.service.Call,
		State: func() any { return a.handler }, Edited: func() { a.tell(probe.Observer.Called) },
	})
}

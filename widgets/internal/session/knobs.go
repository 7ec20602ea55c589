package session

import "github.com/gamebook/gamebook/widgets/internal/knobs"

// Busy runs code that uses the notebook's variables, which knobs leave alone meanwhile.
func (*Widgets) Busy(run func()) { knobs.RunCell(run) }

// Idle runs a wait, during which knobs need not wait for the calling goroutine.
func (*Widgets) Idle(wait func()) { knobs.Current().Idle(wait) }

// Declared says that a cell has just given a variable its value.
func (*Widgets) Declared(name string, pointer any) { knobs.Declared(name, pointer) }

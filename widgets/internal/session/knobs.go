package session

import "github.com/gamebook/gamebook/widgets/internal/tuning"

// Busy runs code that uses the notebook's variables, which knobs leave alone meanwhile.
func (*Widgets) Busy(run func()) { tuning.RunCell(run) }

// Idle runs a wait, during which knobs need not wait for the calling goroutine.
func (*Widgets) Idle(wait func()) { tuning.Current().Idle(wait) }

// Declared says that a cell has just given a variable its value.
func (*Widgets) Declared(name string, pointer any) { tuning.Declared(name, pointer) }

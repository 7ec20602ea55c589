package host

import (
	"reflect"

	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// Upgrade gives a value from the past the current versions of its types.
func (h *Host) Upgrade(pointer any, leave []reflect.Type) { h.values.Upgrade(pointer, leave) }

// Quietly runs f, and drops what the caller's task prints meanwhile.
func (h *Host) Quietly(f func()) {
	if t := task.Current(); t != nil {
		t.Quiet.Add(1)
		defer t.Quiet.Add(-1)
	}
	f()
}

// announce tells the widgets which variables have been given their values, since
// knobs may be bound to them.
func (e *execution) announce(indexes []int) {
	for _, i := range indexes {
		for _, v := range e.variables {
			if v.Lineage == e.Declares[i] {
				e.host.widgets.Declared(v.Name, v.Pointer)
			}
		}
	}
}

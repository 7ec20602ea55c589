package host

import (
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// Upgrade gives a value from the past the current versions of its types.
func (h *Host) Upgrade(pointer any) { h.values.Upgrade(pointer) }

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
				e.host.announced.Store(v.Name, v.Lineage)
				e.host.widgets.Declared(v.Name, v.Pointer)
			}
		}
	}
}

// retract tells the widgets which of those names are no longer variables.
func (e *execution) retract() {
	live := make(map[any]bool, len(e.Lineages))
	for _, lineage := range e.Lineages {
		live[lineage] = true
	}
	for name, lineage := range e.host.announced.Range {
		if !live[lineage] {
			e.host.announced.Delete(name)
			e.host.widgets.Declared(name.(string), new(struct{}))
		}
	}
}

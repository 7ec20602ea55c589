package migrate

import "reflect"

// Upgrade moves one value that has missed any number of Moves, and that nobody
// else is using.
func (v *Values) Upgrade(pointer any) {
	v.mu.Lock()
	defer v.mu.Unlock()
	root := reflect.ValueOf(pointer).Elem()
	pass := func(surveying bool, regions []*region) []*region {
		m := newMover(v.types)
		m.incomplete, m.surveying, m.regions, m.onlyData = v.incomplete, surveying, regions, true
		m.guarded(func() { m.move(root, root, "") })
		m.finish()
		return m.noted
	}
	pass(false, merge(pass(true, nil)))
}

package migrate

import "reflect"

// Upgrade moves one value that has missed any number of Moves, and that nobody
// else is using. It does not look into values of the types to leave.
func (v *Values) Upgrade(pointer any) {
	v.mu.Lock()
	defer v.mu.Unlock()
	root := reflect.ValueOf(pointer).Elem()
	pass := func(surveying bool, regions []*region) []*region {
		m := newMover(v.types)
		m.incomplete, m.surveying, m.regions = v.incomplete, surveying, regions
		m.guarded(func() { m.move(root, root, "") })
		m.finish()
		return m.regions
	}
	pass(false, merge(pass(true, nil)))
}

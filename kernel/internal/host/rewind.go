package host

// Upgrade gives a value from the past the current versions of its types.
func (h *Host) Upgrade(pointer any) { h.values.Upgrade(pointer) }

// announce tells the widgets which variables have been given their values, since
// knobs may be bound to them.
func (e *execution) announce(indexes []int) {
	for _, i := range indexes {
		if v, ok := e.variables[e.Declares[i]]; ok {
			e.host.announced.Store(v.Lineage, v.Name)
			e.host.lineages.Store(v.Name, v.Lineage)
			e.host.widgets.Declared(v.Name, v.Pointer)
		}
	}
}

// retire forgets the variables that are gone, and tells the widgets.
func (e *execution) retire() {
	e.host.values.Forget(e.Retired)
	for _, lineage := range e.Retired {
		if name, wasAnnounced := e.host.announced.LoadAndDelete(lineage); wasAnnounced && e.host.lineages.CompareAndDelete(name, lineage) {
			e.host.widgets.Declared(name.(string), new(struct{}))
		}
	}
}

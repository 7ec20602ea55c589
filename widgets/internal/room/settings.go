package room

import (
	"fmt"
	"maps"

	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// maxControls is for a cell that makes new ones in a loop, for as long as it runs.
const maxControls = 4096

// settings are those of a room's controls, by name. A game that has heard of a change
// keeps it in its state, so a control that went back to its first value would show a lie.
type settings map[string]tree.Setting

// AdoptControl makes the room a tree.Keeper. Controls with one name are told apart by their order.
func (r *room) AdoptControl(name string, control tree.Settable) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.controls) >= maxControls || !r.wouldRunAgain() {
		return
	}
	unique := name
	for n := 2; r.controls[unique] != nil; n++ {
		unique = fmt.Sprint(name, "\n", n) // which no label holds
	}
	if r.controls == nil {
		r.controls = map[string]tree.Settable{}
	}
	r.controls[unique] = control
	if setting, ok := r.savedSettings[unique]; ok {
		control.Restore(setting)
	}
}

// restoreControls overrules what open and Init have set. It needs the lock.
func (r *room) restoreControls() {
	for name, setting := range r.savedSettings {
		if control := r.controls[name]; control != nil {
			control.Restore(setting)
		}
	}
}

// finishControls is restoreControls for the last time. It needs the lock.
func (r *room) finishControls() {
	r.restoreControls()
	r.savedSettings = nil
}

// settings includes those of controls that are yet to be made. It needs the lock.
func (r *room) settings() settings {
	all := settings{}
	maps.Copy(all, r.savedSettings)
	for name, control := range r.controls {
		if setting := control.Setting(); setting != (tree.Setting{}) {
			all[name] = setting
		}
	}
	return all
}

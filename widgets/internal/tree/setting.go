package tree

import "github.com/gamebook/gamebook/internal/scope"

// A Setting is what has been done to a control since it was made. Its JSON is part of the format of saved rooms.
type Setting struct {
	Value    *string `json:"value,omitempty"`
	Disabled *bool   `json:"disabled,omitempty"`
	Clicks   int     `json:"clicks,omitempty"`
}

// A Settable is a control that a room saves. Its methods must not block.
type Settable interface {
	Setting() Setting
	// Restore tells no subscriber, and ignores a value that the control does not take.
	Restore(Setting)
}

// A Keeper is a room that saves the controls which are made in it.
type Keeper interface {
	AdoptControl(name string, control Settable)
}

// Keep offers a new control to the calling goroutine's room.
func Keep(name string, control Settable) {
	if room, ok := scope.Current().Room.(Keeper); ok {
		room.AdoptControl(name, control)
	}
}

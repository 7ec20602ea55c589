package engine

import "github.com/gamebook/gamebook/kernel/internal/stale"

// What the engine knows of how cells depend on each other.
type (
	Mark      = stale.Mark
	Footprint = stale.Footprint
	Name      = stale.Name
)

// Stale returns, by id, the cells whose results are out of date. Call it between cells.
func (e *Engine) Stale() map[string]Mark { return e.tracker.Marks() }

// Footprint describes the last run of a cell. Call it between cells.
func (e *Engine) Footprint(cell string) Footprint { return e.tracker.Footprint(cell, e.notebook) }

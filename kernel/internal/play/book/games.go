package book

import (
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// A game is a cell with an actor running, or with a listener that keeps state.

// gamesIn returns the games whose cells are unchanged in the file. Its first cells are drafted.
func (b *book) gamesIn(file *nbfile.Notebook, drafted []*cell) map[string]engine.Footprint {
	games := map[string]engine.Footprint{}
	for i, c := range file.Runnable() {
		last, game := b.records[c.ID], b.engine.Footprint(c.ID)
		if last == nil || last.source != c.Source || !game.IsRunning {
			continue
		}
		game.Uses = slices.Concat(game.Uses, slices.Collect(maps.Keys(last.variables)))
		if i < len(drafted) {
			if drafted[i].OnlyListens && !game.HasActor || drafted[i].refusal != nil {
				continue
			}
			game.Uses = append(game.Uses, drafted[i].Uses...)
		}
		games[c.ID] = game
	}
	return games
}

// gameUsing returns the cell of a game that uses a name, or "".
func (p *plan) gameUsing(key string) string {
	for _, id := range slices.Sorted(maps.Keys(p.games)) {
		if slices.Contains(p.games[id].Uses, key) {
			return id
		}
	}
	return ""
}

// hasGamesChange reports whether a game's cell has set a variable, which it cannot do again.
func (p *plan) hasGamesChange(v version) bool {
	for id := range p.games {
		if strings.Contains(v.changes, p.records[id].id.String()) {
			return true
		}
	}
	return false
}

// hasLostItsPoint reports whether a game is to start again although its cell is the same.
func (r *rehearsal) hasLostItsPoint(c *cell, game engine.Footprint) bool {
	last := r.records[c.ID]
	if r.stuck[c.ID] || last.failure != nil && !c.MayFail() { // The save may mend it.
		isEdited := func(key string) bool { return !r.held[key].isVariable() && r.held[key] != r.final[key] }
		return !last.fits(c, r.want) || r.isWhole && slices.ContainsFunc(game.Uses, isEdited)
	}
	// Such as a timeline, whose actor has been replaced.
	isReplaced := func(key string) bool {
		return last.saw[key].IsWidget && last.saw[key].declared() != r.want[key].declared()
	}
	return !game.HasActor && slices.ContainsFunc(game.Reads, isReplaced)
}

// typesInUse lists the types that a cell must not declare again.
func (p *plan) typesInUse(c *cell) (keys []string) {
	for key, name := range c.Declares {
		if p.isTypeInUse(key, name) {
			keys = append(keys, key)
		}
	}
	return keys
}

// controlsInUse lists the widgets that the cell with an index declares for a game below it.
// New ones would not reach the game.
func (r *rehearsal) controlsInUse(i int, c *cell) (keys []string) {
	for key, name := range c.Declares {
		now := r.now[key]
		if !name.IsWidget || name.IsActor || now.Type != name.Type {
			continue
		}
		for _, below := range r.cells[i+1:] {
			_, isGame := r.games[below.ID]
			if isGame && r.records[below.ID].saw[key].declared() == now.declared() {
				keys = append(keys, key)
				break
			}
			if _, isDeclared := below.Declares[key]; isDeclared {
				break
			}
		}
	}
	return keys
}

// displaced lists, sorted, the variables of games whose names a cell is about to take.
func (n names) displaced(c *cell, keep []string, games map[string]engine.Footprint) (keys []string) {
	for _, key := range slices.Sorted(maps.Keys(c.Declares)) {
		_, isGames := games[n[key].run.cell]
		if isGames && n[key].run.cell != c.ID && !slices.Contains(keep, key) {
			keys = append(keys, key)
		}
	}
	return keys
}

// restore gives a game's cell its names back, and returns the statements that do so for its variables.
func (n names) restore(c *cell, r *record, keep []string, copies map[copyKey]variableCopy) (statements string) {
	for _, key := range slices.Sorted(maps.Keys(c.Declares)) {
		saved, isCopied := copies[copyKey{key, r.variables[key].run}]
		switch {
		case slices.Contains(keep, key):
		case c.declaresCode(key):
			n[key] = version{Name: c.Declares[key]}
		case isCopied && n[key].run != saved.run:
			n[key] = saved.version
			statements += "\n" + mark.Clean(key) + " := " + saved.name
		}
	}
	return statements
}

// nameAbove returns the declaration of a key that a cell gets.
func (p *plan) nameAbove(c *cell, key string) (name engine.Name) {
	for _, above := range p.cells[:slices.Index(p.cells, c)] {
		if declared, ok := above.Declares[key]; ok {
			name = declared
		}
	}
	return name
}

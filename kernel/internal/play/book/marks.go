package book

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/mark"
)

// marks tells, by cell, where the page is not that of a fresh start for a game's sake, and what to do.
func (b *book) marks(p *plan) map[string]string {
	marks, want, stale := map[string]string{}, names{}, b.engine.Stale()
	for _, c := range p.cells {
		last := b.records[c.ID]
		if last == nil || last.source != c.Source {
			break
		}
		_, isGame := p.games[c.ID]
		_, isStale := stale[c.ID]
		if isGame {
			if reason := b.whyGameIsStale(p, c, want, isStale); reason != "" {
				marks[c.ID] = reason + " It has not run again, since that would restart its game. To restart it, change this cell and save."
			}
		} else if len(last.doubts) > 0 && !b.engine.Footprint(c.ID).IsRunning {
			keys := slices.Sorted(maps.Keys(last.doubts))
			marks[c.ID] = fmt.Sprintf("This cell ran with %s as a running game has it, and not as the cells above leave it. To restart that game, change its cell at %s and save.",
				list(keys), b.engine.Footprint(last.doubts[keys[0]]).File)
		}
		want.advance(c, last)
	}
	return marks
}

// whyGameIsStale takes the names above the cell, and whether the engine finds that a value which it read has changed.
func (b *book) whyGameIsStale(p *plan, c *cell, want names, isStale bool) string {
	last, game := b.records[c.ID], b.engine.Footprint(c.ID)
	var changed, lost []string
	for _, key := range game.Reads {
		was, is := last.saw[key], want[key]
		switch {
		case c.declaresCode(key) || was == is:
		case was.IsWidget:
			if was.declared() != is.declared() {
				changed = append(changed, key)
			}
		case isStale || !was.isVariable() || was.changes != is.changes:
			changed = append(changed, key)
		}
	}
	for key, was := range last.saw {
		if was.IsWidget && was.Name != p.nameAbove(c, key) {
			changed = append(changed, key)
		}
	}
	for key, id := range p.end.doubts {
		if id == c.ID {
			lost = append(lost, key)
		}
	}
	switch {
	case last.interrupted:
		return "A save cut this cell short."
	case len(changed) > 0:
		return fmt.Sprintf("This cell started with an earlier %s.", list(changed))
	case last.packages != c.Packages:
		return "This cell started with other imports."
	case game.KeepsOld != "":
		return fmt.Sprintf("What this cell started keeps working with the old %s.", game.KeepsOld)
	case len(lost) > 0:
		return fmt.Sprintf("The file now gives %s another value than this cell's game has.", list(lost))
	}
	return ""
}

func list(keys []string) string {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	last := len(keys) - 1
	if last == 0 {
		return mark.Clean(keys[0])
	}
	return mark.Clean(strings.Join(keys[:last], ", ") + " and " + keys[last])
}

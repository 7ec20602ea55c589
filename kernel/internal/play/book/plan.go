package book

import (
	"maps"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// A plan is the least that must run, from the top down, to bring the host in line with a file.
//
// A cell is due if its text, or the version of a name that it uses, differs from
// its last run. The host must then hold each of those names as the cells above
// leave it, and in the end each name as the whole file does. Where it would not,
// the cell that declares the name is due too. So n++ starts from a new n, and a
// later declaration comes back after an earlier one has run.
type plan struct {
	*history
	cells []*cell
	// isWhole is false if the file goes on below the cells, so that they do not decide the end.
	isWhole bool
	// games are the cells that must not run, with the names that they use.
	games map[string]engine.Footprint
	// started are those that its own steps have begun.
	started map[string]engine.Footprint
	stuck   map[string]bool
	final   names // as the cells leave code
	due     map[string]bool

	steps map[string]*step
	end   step
	again bool // the steps have missed something that is due
}

// A step runs a cell. For a game, it only declares the cell's names again.
type step struct {
	// forget are names to take away first, and keep those of its own to leave as they are.
	forget, keep []string
	doubts       map[string]string // as in a record
}

func (p *plan) make() {
	p.plans++
	p.final, p.started = names{}, map[string]engine.Footprint{}
	for _, c := range p.cells {
		p.final.advance(c, nil)
	}
	for p.again = true; p.again; {
		p.again = false
		p.rehearse()
	}
}

// A rehearsal is a plan on its way down the file.
type rehearsal struct {
	*plan
	// want is what a fresh start has at this point, and now what the host will.
	want, now names
	declarer  map[string]string // the cell of each name in want
	copies    map[copyKey]variableCopy
}

func (p *plan) rehearse() {
	r := &rehearsal{plan: p, want: names{}, now: maps.Clone(p.held), declarer: map[string]string{}, copies: maps.Clone(p.copies)}
	p.steps, p.end = map[string]*step{}, step{}
	r.spoilPlayed()
	for i, c := range p.cells {
		r.want.advance(c, r.visit(i, c))
		for key := range c.Declares {
			r.declarer[key] = c.ID
		}
	}
	if p.isWhole {
		all := maps.Clone(r.now)
		maps.Copy(all, r.want)
		for _, key := range slices.Sorted(maps.Keys(all)) {
			r.need(key, &p.end)
		}
	}
}

// spoilPlayed notes that a game which ends leaves its variables in an unknown state.
func (r *rehearsal) spoilPlayed() {
	for id, last := range r.records {
		_, goesOn := r.games[id]
		if goesOn || !r.due[id] {
			continue
		}
		for _, key := range last.inPlay {
			if r.gameUsing(key) == "" && !r.now[key].IsWidget {
				r.now.change(key, "played")
			}
		}
	}
}

// visit returns the record that a cell will have.
func (r *rehearsal) visit(i int, c *cell) *record {
	last := r.records[c.ID]
	if game, ok := r.games[c.ID]; ok {
		if r.hasLostItsPoint(c, game) {
			delete(r.games, c.ID)
			r.makeDue(c.ID)
		} else if r.due[c.ID] {
			s := &step{keep: r.typesInUse(c)}
			r.steps[c.ID] = s
			r.copyDisplaced(c, s)
			r.now.restore(c, last, s.keep, r.copies)
		}
		return last
	}
	controls := r.controlsInUse(i, c)
	if !r.isCurrent(c, controls) {
		r.makeDue(c.ID)
	}
	if !r.due[c.ID] {
		return last
	}
	s := &step{keep: slices.Concat(controls, r.typesInUse(c))}
	r.steps[c.ID] = s
	needs := c.Uses
	if c.needsAll {
		needs = slices.Concat(needs, c.Needs)
	}
	for _, key := range needs {
		_, isOwn := c.Declares[key]
		_, isAbove := r.want[key]
		switch {
		case c.declaresCode(key) && slices.Contains(s.keep, key):
			s.doubt(key, r.gameUsing(key))
		case !c.declaresCode(key) && (isAbove || !isOwn):
			r.need(key, s)
		}
	}
	next := r.recordOf(c, s, r.want, r.now)
	r.copyDisplaced(c, s)
	r.now.apply(c, next, s.keep)
	return next
}

func (r *rehearsal) copyDisplaced(c *cell, s *step) {
	for _, key := range r.now.displaced(c, s.keep, r.games) {
		r.copies[copyKey{key, r.now[key].run}] = variableCopy{version: r.now[key]}
	}
}

func (r *rehearsal) makeDue(id string) {
	r.again = r.again || !r.due[id]
	r.due[id] = true
}

// isCurrent reports whether a cell's last run is as good as a new one.
func (r *rehearsal) isCurrent(c *cell, controls []string) bool {
	last := r.records[c.ID]
	if c.begun != nil || !last.fits(c, r.want) || last.interrupted || last.failure != nil && !c.MayFail() {
		return false
	}
	for _, id := range last.doubts {
		if _, goesOn := r.games[id]; !goesOn {
			return false
		}
	}
	for key, v := range last.variables {
		if v.run != last.id && v.Name != c.Declares[key] && !slices.Contains(controls, key) {
			return false // It was kept for a game that has gone.
		}
	}
	return true
}

// recordOf is the record of a step before its cell runs.
func (p *plan) recordOf(c *cell, s *step, want, now names) *record {
	next := newRecord(c, runID{c.ID, p.plans}, want)
	next.doubts = s.doubts
	for _, key := range s.keep {
		if now[key].isVariable() {
			next.variables[key] = now[key].declared()
		}
	}
	return next
}

// need arranges for the host to hold a name as the cells so far leave it, or else notes a doubt.
func (r *rehearsal) need(key string, s *step) {
	want, now := r.want[key], r.now[key]
	if want == now {
		return
	}
	game, declarer := r.gameUsing(key), r.declarer[key]
	_, isGames := r.games[declarer]
	_, isInFile := r.final[key]
	switch {
	case want == version{} && (game == "" || s == &r.end || r.isWhole && !isInFile):
		s.forget = append(s.forget, key)
		delete(r.now, key)
	case want == version{} && !strings.Contains(key, "."): // The cell means a package, and most likely still does.
	case want.IsWidget && game != "" && want.declared() == now.declared(): // What it shows is the game's state.
	case want == version{} || r.isTypeInUse(key, want.Name) || r.due[declarer]:
		s.doubt(key, game)
	case game != "" && r.hasGamesChange(now):
		s.doubt(key, game)
	case isGames && want.isVariable() && (now.run == want.run || r.copies[copyKey{key, want.run}].version == version{}):
		s.doubt(key, declarer)
	default:
		r.makeDue(declarer)
	}
}

func (s *step) doubt(key, game string) {
	if game == "" { // The plan is not complete, or cells below those that it has are in the way.
		return
	}
	if s.doubts == nil {
		s.doubts = map[string]string{}
	}
	s.doubts[key] = game
}

// isTypeInUse reports whether a declaration would take a game's values back to an earlier type.
func (p *plan) isTypeInUse(key string, name engine.Name) bool {
	last, isInFile := p.final[key]
	isEarlier := isInFile && last.Name != name
	return name.Kind == notebook.Type && p.held[key].Kind == notebook.Type && isEarlier && p.gameUsing(key) != ""
}

package book

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/mark"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

type outcome int

const (
	succeeded outcome = iota
	failed
	// surprised says that a cell compiles in the draft and not in the host, and now asks for more names.
	surprised
)

// carryOut takes a plan's steps. After a failure it takes only those that put back what was there.
func (b *book) carryOut(ctx context.Context, p *plan) outcome {
	result, want := succeeded, names{}
	spoiled := map[string]bool{} // names that a cell which failed or waits would have set
	isSpoiled := func(key string) bool { return spoiled[key] }
	isChanged := len(b.deleted) > 0
	if p.isWhole {
		isChanged = b.forget(b.unused(p)) || isChanged
	}
	for _, c := range p.cells {
		if ctx.Err() != nil || b.hostDied.Load() {
			return failed
		}
		s, last := p.steps[c.ID], b.records[c.ID]
		_, isGame := p.games[c.ID]
		isAsBefore := last != nil && last.source == c.Source && last.failure == nil
		got := succeeded
		switch {
		case isGame:
			got = b.spare(ctx, p, c, s)
		case s == nil:
			b.view.clearRefusalOf(c.ID)
		case result == failed && (!isAsBefore || slices.ContainsFunc(c.Uses, isSpoiled)):
			got = failed
		default:
			got = b.run(ctx, p, c, s, want)
		}
		if got == surprised {
			return surprised
		}
		if got == failed {
			result = failed
			for _, key := range slices.Concat(c.Changes, slices.Collect(maps.Keys(c.Declares))) {
				spoiled[key] = true
			}
		}
		isChanged = isChanged || s != nil
		if next := b.records[c.ID]; next != nil && next.source == c.Source {
			want.advance(c, next)
		} else {
			want.advance(c, nil)
		}
	}
	if result == succeeded {
		isChanged = b.forget(p.end.forget) || isChanged
	}
	if isChanged && (b.updates > 1 || len(p.end.forget) > 0) && !b.hostDied.Load() {
		b.aside(ctx, "", "") // Games then draw what has changed.
	}
	return result
}

// unused lists the names that the host holds and no cell declares.
func (b *book) unused(p *plan) []string {
	unused := maps.Clone(b.held)
	for _, c := range p.cells {
		for key := range c.Declares {
			delete(unused, key)
		}
	}
	keys := slices.Collect(maps.Keys(unused))
	for key, saved := range b.copies {
		if _, goesOn := p.games[key.run.cell]; !goesOn {
			keys = append(keys, saved.name)
			delete(b.copies, key)
		}
	}
	return keys
}

func (b *book) forget(keys []string) (isAny bool) {
	b.engine.Forget(keys)
	b.view.clearFaults(b.cellsUsing(keys))
	for _, key := range keys {
		delete(b.held, key)
	}
	return len(keys) > 0
}

// spare leaves a game running. s is nil unless its cell's names must come back.
func (b *book) spare(ctx context.Context, p *plan, c *cell, s *step) outcome {
	last := b.records[c.ID]
	b.view.clearRefusalOf(c.ID)
	if s != nil {
		b.prepare(ctx, p, c, s)
		held := maps.Clone(b.held)
		statements := held.restore(c, last, s.keep, b.copies)
		if !b.aside(ctx, c.ID, c.Declarations(s.keep)+statements) {
			return failed
		}
		b.held = held
	}
	if last.failure != nil && !c.MayFail() {
		b.view.fail(&fault{Error: last.failure, cell: c.ID})
		return failed
	}
	return succeeded
}

// prepare readies the host for a step.
func (b *book) prepare(ctx context.Context, p *plan, c *cell, s *step) {
	games := maps.Clone(p.games)
	maps.Copy(games, p.started)
	for _, key := range b.held.displaced(c, s.keep, games) {
		at := copyKey{key, b.held[key].run}
		saved := variableCopy{fmt.Sprintf("%s_of_game_%d", mark.Clean(key), b.view.count(at.run.cell)), b.held[key]}
		if earlier, ok := b.copies[at]; ok {
			saved.name = earlier.name
		}
		if b.aside(ctx, at.run.cell, saved.name+" := "+mark.Clean(key)) {
			b.copies[at] = saved
		}
	}
	b.forget(s.forget)
	b.engine.Prepare(c.Outline)
	// A panic that the cell does not mend is told again.
	b.view.clearFaults(b.cellsUsing(slices.Concat(c.Changes, slices.Collect(maps.Keys(c.Declares)))))
}

// cellsUsing lists those that have something running which uses any of the names.
func (b *book) cellsUsing(keys []string) (cells []string) {
	for _, id := range b.view.cellsWithFaults() {
		runs := b.engine.Footprint(id)
		if runs.IsRunning && slices.ContainsFunc(runs.Uses, func(key string) bool { return slices.Contains(keys, key) }) {
			cells = append(cells, id)
		}
	}
	return cells
}

// run takes the step of a cell that is no game.
func (b *book) run(ctx context.Context, p *plan, c *cell, s *step, want names) outcome {
	next, out := p.recordOf(c, s, want, b.held), c.begun
	if out == nil {
		out = b.begin(c)
	}
	c.begun = nil
	if c.refusal != nil {
		b.deleted = append(b.deleted, c.ID)
		b.records[c.ID] = next
		out.end(c.refusal, true)
		return succeeded
	}
	b.prepare(ctx, p, c, s)
	out.addNotices(c.Notices)
	hasRun, failure := b.execute(ctx, c.Cell, c.Code(s.keep), out)
	if !hasRun {
		needsMore := slices.ContainsFunc(c.Needs, func(key string) bool { return !slices.Contains(c.Uses, key) })
		if needsMore && !c.needsAll && ctx.Err() == nil {
			b.view.clearFailures()
			c.needsAll = true
			return surprised
		}
		return failed
	}
	if game := b.engine.Footprint(c.ID); game.IsRunning {
		next.changed, next.inPlay = c.Sets, c.Changes
		p.started[c.ID] = game
	}
	if ctx.Err() == nil {
		next.failure = failure
	}
	next.interrupted = failure != nil && ctx.Err() != nil
	b.records[c.ID] = next
	b.held.apply(c, next, s.keep)
	if failure != nil && !c.MayFail() {
		return failed
	}
	return succeeded
}

func (b *book) begin(c *cell) *output {
	if b.updates > 1 {
		b.view.announce(c.ID)
	}
	return b.view.begin(c.ID)
}

// execute runs code as a cell, and reports whether it got as far as the host.
func (b *book) execute(ctx context.Context, c *nbfile.Cell, code string, out *output) (hasRun bool, failure *engine.Error) {
	return b.executeAs(ctx, c.ID, c, code, out)
}

// runCommands begins a cell's run, and reports whether that may go on. What the
// cell has started stays, since the rest of it may not compile.
func (b *book) runCommands(ctx context.Context, c *cell, commands string) bool {
	if last := b.records[c.ID]; last != nil {
		last.commands = "" // They are due until the rest has run.
	}
	c.begun = b.begin(c)
	_, failure := b.executeAs(ctx, c.ID+" commands", c.Cell, commands, c.begun)
	return failure == nil || c.MayFail()
}

func (b *book) executeAs(ctx context.Context, id string, c *nbfile.Cell, code string, out *output) (hasRun bool, failure *engine.Error) {
	before := b.engine.Footprint(id).File
	err := b.engine.Execute(ctx, b.request(id, c.ID, code), out)
	failure, _ = errors.AsType[*engine.Error](err)
	hasRun = b.engine.Footprint(id).File != before
	switch {
	case failure == nil && id != c.ID:
	case failure != nil && ctx.Err() != nil:
	case failure != nil && isCrash(failure):
		out.end(nil, true)
		out.Died(failure)
	default:
		out.end(failure, hasRun && id == c.ID || c.MayFail())
		if failure != nil && !c.MayFail() {
			b.view.fail(&fault{Error: failure, cell: c.ID})
		}
	}
	return hasRun, failure
}

// aside runs code for a cell without being its run, and reports whether it succeeded.
func (b *book) aside(ctx context.Context, cell, code string) bool {
	out := b.view.aside()
	// It is short, and its effect must be known.
	err := b.engine.Aside(context.WithoutCancel(ctx), b.request("", cell, code), out)
	failure, _ := errors.AsType[*engine.Error](err)
	switch {
	case failure == nil:
	case isCrash(failure):
		out.Died(failure)
	default:
		b.view.fail(&fault{Error: failure, cell: cell})
	}
	return failure == nil
}

func (b *book) request(id, cell, code string) engine.Cell {
	deleted := b.deleted
	b.deleted = nil
	return engine.Cell{Code: code, ID: id, Count: b.view.count(cell), Deleted: deleted}
}

package book

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/engine"
	"github.com/gamebook/gamebook/kernel/internal/nbfile"
)

// update brings the page in line with a reading of the file, or has it say why not.
func (b *book) update(ctx context.Context, file *nbfile.Notebook) {
	b.updates++
	if b.hostDied.Load() {
		b.engine.StartOver()
		b.hostDied.Store(false)
		b.history, b.compiled = newHistory(), false
		b.view.startOver()
	}
	b.view.setRefusal(nil)
	refusal := b.findSlip(file)
	if refusal == nil {
		refusal = b.adopt(ctx, file)
	}
	if refusal == nil || ctx.Err() != nil {
		return
	}
	b.view.setRefusal(refusal)
	if slices.ContainsFunc(slices.Collect(maps.Values(b.records)), func(r *record) bool { return r.interrupted }) {
		b.adopt(ctx, b.adopted.Load()) // The save has cut a cell short for nothing.
	}
}

// findSlip refuses a file from which a game seems to have gone by accident.
func (b *book) findSlip(file *nbfile.Notebook) *fault {
	earlier := b.adopted.Load()
	for _, c := range earlier.Runnable() {
		isThere := slices.ContainsFunc(file.Cells, func(now *nbfile.Cell) bool { return now.ID == c.ID && now.Kind == nbfile.Code })
		if isThere || !b.engine.Footprint(c.ID).IsRunning {
			continue
		}
		name := filepath.Base(file.Name)
		if line := file.FindInProse(c, earlier); line > 0 {
			cause := "its cell is no longer a code cell"
			if file.IsMarkdown {
				cause = "is no longer in a block that starts with ```go"
			}
			message := fmt.Sprintf("this code started a game, and %s. Mend that, or delete the code to end the game", cause)
			return &fault{Error: &engine.Error{Name: fmt.Sprintf("%s:%d", name, line), Message: message}}
		}
		if len(file.Runnable()) == 0 {
			return &fault{Error: &engine.Error{Name: name, Message: "the file has no code left"}}
		}
	}
	return nil
}

// adopt runs what must run of a file. If that does not compile and there is something to
// lose, it returns why instead.
func (b *book) adopt(ctx context.Context, file *nbfile.Notebook) (refusal *fault) {
	hasMuchToLose := b.compiled || slices.ContainsFunc(b.adopted.Load().Runnable(), func(c *nbfile.Cell) bool { return b.engine.Footprint(c.ID).IsRunning })
	draft, commands := b.engine.NewDraft(), ""
	var cells []*cell
	for _, source := range file.Runnable() {
		own, rest := engine.Commands(source.Source)
		commands += own
		c := &cell{Cell: source, code: source.Source, commands: commands}
		// Commands may make the packages that the code from here on needs to compile.
		if own != "" && b.commandsAreDue(c) {
			c.code = rest
			if !b.catchUp(ctx, file, cells, false) || !b.runCommands(ctx, c, own) {
				return nil
			}
		}
		failure := b.draft(ctx, draft, c)
		if ctx.Err() != nil {
			return nil
		}
		if failure != nil {
			if !hasMuchToLose {
				b.setAdopted(file, false)
				b.catchUp(ctx, file, cells, false)
			}
			return &fault{Error: failure, cell: c.ID}
		}
		cells = append(cells, c)
	}
	b.setAdopted(file, true)
	b.catchUp(ctx, file, cells, true)
	return nil
}

func (b *book) commandsAreDue(c *cell) bool {
	last := b.records[c.ID]
	if last == nil {
		return true
	}
	isGame := last.source == c.Source && b.engine.Footprint(c.ID).IsRunning
	return last.commands != c.commands && !isGame
}

// draft gives a cell its outline, or returns why it cannot.
func (b *book) draft(ctx context.Context, draft *engine.Draft, c *cell) *engine.Error {
	key := c.ID + "\n" + c.code
	if b.counts[key] == 0 {
		b.counts[key] = b.view.count(c.ID)
	}
	outline, failure := draft.Add(ctx, engine.Cell{Code: c.code, ID: c.ID, Count: b.counts[key]}, b.view.aside())
	switch {
	case failure == nil:
		c.Outline = outline
	case c.MayFail():
		c.Outline, c.refusal = &engine.Outline{}, failure
		c.Packages = failure.Error() // So that another error is shown anew.
	default:
		return failure
	}
	return nil
}

func (b *book) setAdopted(file *nbfile.Notebook, compiles bool) {
	b.adopted.Store(file)
	b.compiled = compiles
	b.view.keepOnly(file.Runnable())
}

// catchUp runs what must run of the first cells of a file, and reports whether none failed.
func (b *book) catchUp(ctx context.Context, file *nbfile.Notebook, cells []*cell, isWhole bool) bool {
	b.view.clearFailures()
	for {
		p := &plan{history: &b.history, cells: cells, isWhole: isWhole, games: b.gamesIn(file, cells), stuck: b.view.stuckCells(), due: map[string]bool{}}
		gone := b.goneFrom(file, isWhole)
		for _, id := range gone {
			p.due[id] = true
		}
		p.make()
		b.remove(gone)
		outcome := b.carryOut(ctx, p)
		if ctx.Err() != nil || b.hostDied.Load() {
			return false
		}
		if outcome != surprised {
			b.view.setMarks(b.marks(p))
			return outcome == succeeded
		}
	}
}

// goneFrom lists the cells that have run and are not in the file, once that is certain.
func (b *book) goneFrom(file *nbfile.Notebook, isWhole bool) []string {
	if !isWhole && b.adopted.Load() != file {
		return nil
	}
	gone := maps.Clone(b.records)
	for _, c := range file.Runnable() {
		delete(gone, c.ID)
	}
	return slices.Sorted(maps.Keys(gone))
}

func (b *book) remove(cells []string) {
	for _, id := range cells {
		delete(b.records, id)
	}
	b.deleted = append(b.deleted, cells...)
}

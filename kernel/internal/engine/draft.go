package engine

import (
	"context"
	"slices"

	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
	"github.com/gamebook/gamebook/kernel/internal/stale"
)

// asideID is the cell of work that the user has not written.
const asideID = "(aside)"

// A Draft checks the cells of a file from the top down, as a new engine would,
// and runs none. Like the other methods here, its own are called between cells.
type Draft struct {
	engine   *Engine
	notebook *notebook.Notebook
	names    *stale.Draft
}

// An Outline is a cell of a Draft.
type Outline struct {
	stale.Outline
	// Removes are the keys that are gone after it.
	Removes []string
	// Notices are those that checking it gives.
	Notices []string

	id, code string
	above    *notebook.Notebook
	update   *notebook.Update
}

// NewDraft returns a draft with no cells.
func (e *Engine) NewDraft() *Draft { return &Draft{e, notebook.New(e.fset), stale.NewDraft()} }

// Add checks the next cell, and tells out of slow work. One with an error changes nothing.
func (d *Draft) Add(ctx context.Context, c Cell, out Output) (o *Outline, failure *Error) {
	defer d.engine.console.aside(out)()
	defer func() {
		if recovered := recover(); recovered != nil {
			o, failure = nil, internalError(recovered)
		}
	}()
	o, err := d.add(ctx, c)
	if err != nil {
		return nil, d.engine.explain(ctx, c, err)
	}
	return o, nil
}

func (d *Draft) add(ctx context.Context, c Cell) (*Outline, error) {
	e := d.engine
	parsed, err := e.parse(c)
	if err != nil {
		return nil, err
	}
	if err := checkMagics(c, parsed); err != nil {
		return nil, err
	}
	if err := e.ready(ctx); err != nil {
		return nil, err
	}
	_ = e.builder.Refresh(ctx, e.console.progress) // A cell that runs tells of a package that does not build.
	above, err := d.afterMagics(parsed)
	if err != nil {
		return nil, err
	}
	update, err := e.check(ctx, above, parsed, c.ID)
	if err != nil {
		return nil, err
	}
	isTest := slices.ContainsFunc(parsed.Magics, func(m cell.Magic) bool { return m.Name == "%test" })
	o := &Outline{
		Outline: *d.names.Add(above, update, isTest), Notices: update.Notices,
		id: c.ID, code: cell.Normalize(c.Code), above: above, update: update,
	}
	if slices.ContainsFunc(parsed.Magics, forgets) || update.IsProgram {
		stay := update.Next.Keys()
		o.Removes = slices.DeleteFunc(d.notebook.Keys(), func(key string) bool { return slices.Contains(stay, key) })
	}
	d.notebook = update.Next
	return o, nil
}

// check applies a cell to a notebook, after a repair of the cache if that is what it takes.
func (e *Engine) check(ctx context.Context, above *notebook.Notebook, parsed *cell.Cell, id string) (*notebook.Update, error) {
	update, err := above.Apply(parsed, id, e.importer(ctx))
	if err != nil && ctx.Err() == nil {
		repaired, repairErr := e.builder.Repair(ctx, e.console.progress)
		if repairErr != nil {
			return nil, repairErr
		}
		if repaired {
			update, err = above.Apply(parsed, id, e.importer(ctx))
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return update, err
}

// afterMagics returns the draft's notebook without what a cell's magics forget.
func (d *Draft) afterMagics(parsed *cell.Cell) (*notebook.Notebook, error) {
	n := d.notebook
	for _, m := range parsed.Magics {
		var err error
		switch {
		case !forgets(m):
		case m.Name == "%reset" && m.Args == "":
			n = notebook.New(d.engine.fset)
		case m.Name == "%reset" || m.Name == "%restart":
			n = n.WithoutValues(m.Name + " ended the notebook's process")
		default:
			names, _ := m.Words() // A quote that is never closed leaves none.
			n, err = n.Without(names)
		}
		if err != nil {
			return nil, magicError(parsed, m, err)
		}
	}
	return n, nil
}

// Prepare makes a cell mean what it does in its draft, as far as imports go.
func (e *Engine) Prepare(o *Outline) { e.notebook = e.notebook.ForCell(o.id, o.above) }

// Forget takes declarations out of the notebook. Running code follows with the next cell.
func (e *Engine) Forget(keys []string) { e.notebook = e.notebook.Forgetting(keys) }

// Aside runs code that the user has not written. Output that no cell claims
// afterwards still goes to the last of theirs. Actors draw again, and those that
// panics have paused go on.
func (e *Engine) Aside(ctx context.Context, c Cell, out Output) error {
	defer e.console.aside(out)()
	c.ID, c.redefines = asideID, true
	c.Code += "\n_ = 0" // The host skips a cell that does nothing.
	return e.Execute(ctx, c, out)
}

// StartOver forgets all that cells have done. The next one gets a new host.
func (e *Engine) StartOver() {
	if !e.setUp.isDone() {
		e.setUp.abandon()
	}
	if host := e.host.Swap(nil); host != nil {
		host.Stop("the notebook starts over")
	}
	e.notebook, e.program, e.tracker = notebook.New(e.fset), codegen.New(), stale.New()
	e.surroundings, e.goFile = surroundings{dir: e.options.Dir}, notebook.GoFile{}
}

// aside makes out the current output until the function that it returns is called.
func (c *console) aside(out Output) (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	last := c.current
	c.current = &cellOutput{Output: out, seen: map[string]bool{}}
	return func() {
		c.progress("")
		c.mu.Lock()
		defer c.mu.Unlock()
		if last != nil {
			c.current = last
		}
	}
}

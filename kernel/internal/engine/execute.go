package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// stopTime is how long a host may ignore an interrupt, as it does while a
// package's init function blocks, before it is replaced.
const stopTime = 5 * time.Second

func (e *Engine) execute(ctx context.Context, c Cell) (err error) {
	if host := e.host.Load(); host != nil && len(c.Deleted) > 0 {
		host.Send(&protocol.Request{Stop: c.Deleted})
	}
	e.tracker.Delete(c.Deleted)
	for _, id := range c.Deleted {
		e.options.Guests.Hold(id)
		e.options.Guests.EndHeld(id)
	}
	parsed, err := e.parse(c)
	if err != nil {
		return err
	}
	if err := e.ready(ctx); err != nil {
		return err
	}
	if e.console.takeUnseenDeath() {
		e.console.notice(restarted)
	}
	var settings cellSettings
	defer func() { err = cmp.Or(err, settings.close()) }()
	request, err := e.applyMagics(ctx, c, parsed, &settings)
	if err != nil {
		return err
	}

	if err := e.builder.Refresh(ctx, e.console.progress); err != nil && ctx.Err() == nil {
		e.console.notice(fmt.Sprintf("Packages have changed and do not build, so their old code is still in use: %v", err))
	}
	built, err := e.compile(ctx, c.ID, parsed, &request)
	if err != nil && ctx.Err() == nil {
		// The cause may be a cache that was cleaned meanwhile.
		if repaired, repairErr := e.builder.Repair(ctx, e.console.progress); repairErr != nil {
			return repairErr
		} else if repaired {
			built, err = e.compile(ctx, c.ID, parsed, &request)
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return err
	}

	plan, run := built.plan, built.run
	before := e.notebook
	e.notebook, e.program = plan.Notebook, plan.Program
	e.builder.Loaded(built.initializer, built.plugin)
	run.Packages, run.Plugin = built.initializer.File(), built.plugin.File()
	e.packages.loaded(request.Imports)
	e.informAssistant()
	e.surroundings.apply(run)
	run.Redefines = run.Redefines || c.redefines
	run.HasInput, run.UsesGonb = c.Input != nil, e.packages.inHost[build.Gonb+"/gonbui"] != ""
	defer e.input.open(ctx, e.host.Load(), c.Input)()
	e.console.progress("")
	if stale := e.packages.outdated(e.packages.inHost); len(stale) > 0 {
		e.console.notice(staleMessage(stale))
	}
	for _, notice := range request.Notices {
		e.console.notice(notice)
	}
	if len(request.Timings) > 0 && len(request.Actions()) == 0 {
		e.console.notice("This cell runs nothing that could be timed.")
	}
	for _, place := range request.OpenWaits() {
		e.openWaits.Store(place, true)
	}
	run.Profile = settings.profile
	e.console.captureTo(settings.capture)
	defer e.console.captureTo(nil)
	err = e.run(ctx, run, plan, request)
	if failure, ok := errors.AsType[*Error](err); ok && failure.Name == protocol.Refused {
		e.notebook, e.program = before, plan.Refused()
		return err
	}
	if request.OpensGonb {
		e.gonbOpenIn = e.hosts
	}
	if c.ID != asideID {
		e.goFile.Add(request.Update)
	}
	if run.Profile != nil && e.host.Load().Death() == nil {
		return cmp.Or(err, e.showProfile(run.Profile.Path))
	}
	return err
}

// parse also keeps the cell's text, for errors to quote.
func (e *Engine) parse(c Cell) (*cell.Cell, error) {
	file := cell.FileName(c.Count)
	if len(c.Code) <= cell.MaxBytes {
		e.texts.Store(file, cell.Normalize(c.Code))
	}
	return cell.Parse(file, c.Code)
}

// importer returns the packages for one cell, as they are now built.
func (e *Engine) importer(ctx context.Context) *cellImporter {
	if e.packages.forgetOutdated() {
		e.notebook = e.notebook.Stale()
		e.assistant.forgetPackages()
	}
	return e.packages.importerFor(ctx, e.console.progress)
}

// A builtCell is ready for the host. Either plugin may be nil.
type builtCell struct {
	plan                *codegen.Plan
	run                 *protocol.Run
	initializer, plugin *build.Plugin
}

// compile checks and builds a cell, which changes nothing. It completes request.
func (e *Engine) compile(ctx context.Context, id string, parsed *cell.Cell, request *codegen.Request) (*builtCell, error) {
	var err error
	importer := e.importer(ctx)
	request.Update, err = e.notebook.Apply(parsed, id, importer)
	if err != nil {
		return nil, err
	}
	request.Packages, request.Plain = importer, e.options.isPlain
	request.IsStandard = func(path string) bool { return e.builder.Package(path) == nil || e.builder.Package(path).Standard }
	request.OpensGonb = e.gonbOpenIn != e.hosts && e.mayUseGonbui(request.Update)
	plan, err := e.program.Plan(*request)
	if err != nil {
		return nil, err
	}
	run := &protocol.Run{
		Cell: id, File: parsed.File, Access: plan.Access, Hold: plan.Hold, Redefines: plan.Redefines, Program: request.IsProgram,
		Retired: request.Retired, SetAside: plan.Notebook.SetAsideMethods(), Renumberings: plan.Notebook.Renumberings(), Affected: plan.Affected,
	}
	for i, v := range request.Entry.Declared {
		run.Declares = append(run.Declares, v.Lineage)
		if v.Reassigns() {
			run.Reassigned = append(run.Reassigned, i)
		}
	}
	var used []string
	if plan.Plugin != nil {
		used = plan.Plugin.Imports
	}
	built := &builtCell{plan: plan, run: run}
	built.initializer, err = e.packages.initializer(ctx, slices.Concat(request.Imports, used), e.console.progress)
	if err != nil || plan.Plugin == nil {
		return built, err
	}
	if e.options.Generated != nil {
		fmt.Fprintf(e.options.Generated, "// Generated for %s.\n%s\n", parsed.File, plan.Plugin.Source)
	}
	plan.Plugin.ForGoLinker = e.options.forGoLinker != nil && e.options.forGoLinker()
	built.plugin, err = e.builder.Plugin(ctx, plan.Plugin, built.initializer)
	if err == nil {
		e.noteRefusal(built.plugin.Refusal)
	}
	return built, err
}

const leftToGo = "// Left to Go's linker: "

func (e *Engine) noteRefusal(reason error) {
	if reason != nil && e.options.Generated != nil {
		fmt.Fprintf(e.options.Generated, "%s%v\n", leftToGo, reason)
	}
}

func (e *Engine) run(ctx context.Context, run *protocol.Run, plan *codegen.Plan, request codegen.Request) error {
	tracked := e.tracker.Begin(request.Update, request.Test != nil, run)
	hadLinks := e.options.Guests.Hold(run.Cell)
	host := e.host.Load()
	e.console.running()
	host.Send(&protocol.Request{Run: run})
	finished, interrupted := make(chan struct{}), make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		defer close(interrupted)
		host.Offer(&protocol.Request{Interrupt: true})
		select {
		case <-finished:
		case <-time.After(stopTime):
			host.Kill("the notebook's process ignored an interrupt and was ended")
		}
	})
	done := host.Wait()
	close(finished)
	if !stop() {
		<-interrupted // So that the interrupt cannot reach the next cell.
	}
	if done == nil {
		return deathError(host.Death())
	}

	if done.Failure != nil && done.Failure.Name == protocol.Refused {
		e.tracker.Undo(tracked)
		return e.failureError(done.Failure)
	}
	e.tracker.End(tracked, done)
	for _, l := range done.Lingering {
		if names := plan.KeptOld(l); names != "" {
			e.tracker.KeepsOld(l.File, names)
		}
	}

	var unreached []notebook.Variable
	for i, v := range request.Entry.Declared {
		if !slices.Contains(done.Declared, i) {
			unreached = append(unreached, v)
		}
	}
	if len(unreached) > 0 {
		e.notebook = e.notebook.StoppedBefore(unreached)
	}
	for _, notice := range plan.Notices(done.Lingering) {
		e.console.notice(notice)
	}
	if done.Failure == nil {
		e.options.Guests.EndHeld(run.Cell)
		return nil
	}
	if hadLinks {
		e.console.notice("This cell keeps its link and its guests. To end the link, run the cell without Share.")
	}
	return e.failureError(done.Failure)
}

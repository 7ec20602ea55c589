package engine

import (
	"fmt"
	"runtime"
	"strings"
	"text/tabwriter"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
	"github.com/gamebook/gamebook/kernel/internal/stale"
)

func (in *invocation) list() error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, item := range in.notebook.List() {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", item.Kind, item.Name, item.Detail, item.Place)
	}
	err := table.Flush()
	for line := range strings.Lines(text.String()) {
		in.printf("%s\n", strings.TrimSpace(line))
	}
	return err
}

func (in *invocation) remove() error {
	if len(in.words) == 0 {
		return errUsage
	}
	next, err := in.notebook.Without(in.words)
	if err == nil {
		in.notebook = next
	}
	return err
}

func (in *invocation) restart() error {
	if len(in.words) > 0 {
		return errUsage
	}
	in.console.notice(restarted)
	return in.replaceHost()
}

func (in *invocation) replaceHost() error {
	in.host.Load().Stop(in.Name + " ended the notebook's process")
	return in.ready(in.ctx)
}

func (in *invocation) reset() error {
	switch strings.Join(in.words, " ") {
	case "":
		in.notebook, in.program, in.tracker = notebook.New(in.fset), codegen.New(), stale.New()
		in.goFile = notebook.GoFile{}
	case "go.mod":
		in.notebook = in.notebook.Stale()
		in.console.notice(restarted)
	default:
		return errUsage
	}
	if err := build.Forget(in.workspace.Dir); err != nil {
		return err
	}
	in.builder = nil
	in.assistant.forgetPackages()
	return in.replaceHost()
}

func (in *invocation) get() error {
	if len(in.words) == 0 {
		return errUsage
	}
	in.assistant.forgetPackages() // It may have fetched another version.
	return in.builder.Get(in.ctx, in.words, in.console.progress)
}

func (in *invocation) version() error {
	in.printf("Gamebook %s, %s\n", Version(), platform(runtime.Version()))
	return nil
}

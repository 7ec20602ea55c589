package engine

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/kernel/internal/assist"
	"github.com/gamebook/gamebook/kernel/internal/cell"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
)

// assistant holds what completion and help read, apart from the engine's own
// state, so that they need not wait for a cell.
type assistant struct {
	notebook atomic.Pointer[notebook.Notebook]
	packages atomic.Pointer[packages]
	inUse    sync.Mutex // guards what packages points to
}

func (a *assistant) forgetPackages() { a.packages.Store(nil) }

func (e *Engine) informAssistant() {
	e.assistant.notebook.Store(e.notebook)
	if e.assistant.packages.Load() == nil && e.builder != nil {
		e.assistant.packages.Store(newPackages(e.builder.Reader(), e.fset))
	}
}

// assist calls f, unless the engine is not ready. Unfinished code can find
// faults that no cell does, and those must not end the kernel.
func (e *Engine) assist(ctx context.Context, f func(*assist.Assistant)) {
	e.assistant.inUse.Lock()
	defer e.assistant.inUse.Unlock()
	p := e.assistant.packages.Load()
	if p == nil {
		return
	}
	defer func() { _ = recover() }()
	a := &assist.Assistant{Notebook: e.assistant.notebook.Load(), Packages: assistPackages{p.importerFor(ctx, func(string) {})}, CellText: e.text}
	for _, m := range magics() {
		for name := range strings.FieldsSeq(m.names) {
			a.Magics = append(a.Magics, assist.Magic{Name: name, Usage: m.form(name), Help: m.description(), IsSupported: m.run != nil})
		}
	}
	f(a)
}

type assistPackages struct{ *cellImporter }

func (p assistPackages) Names() map[string]string { return p.known }
func (p assistPackages) Paths() []string          { return p.builder.ImportPaths() }
func (p assistPackages) Root() string             { return p.builder.Root() }

func (p assistPackages) Dir(path string) string {
	if pkg := p.builder.Package(path); pkg != nil {
		return pkg.Dir
	}
	return ""
}

// Complete lists what can stand at a byte offset in code.
func (e *Engine) Complete(ctx context.Context, code string, cursor int) assist.Completions {
	completions := assist.Completions{Start: cursor, End: cursor}
	e.assist(ctx, func(a *assist.Assistant) { completions = a.Complete(code, cursor) })
	return completions
}

// Inspect describes the name at a byte offset in code, or returns nil.
func (e *Engine) Inspect(ctx context.Context, code string, cursor int) (help *assist.Help) {
	e.assist(ctx, func(a *assist.Assistant) { help = a.Inspect(code, cursor) })
	return help
}

// suggest returns advice on a name that a cell got wrong, or "".
func (e *Engine) suggest(ctx context.Context, c Cell, fault cell.Error) (hint string) {
	code := cell.Normalize(c.Code)
	lines := strings.SplitAfter(code, "\n")
	if !strings.Contains(fault.Msg, "undefined") && !strings.HasPrefix(fault.Msg, "unknown field") || strings.Contains(fault.Msg, "\n") || strings.Contains(fault.Msg, "but does have") ||
		fault.Pos.Filename != cell.FileName(c.Count) || fault.Pos.Line > len(lines) || fault.Pos.Column == 0 {
		return ""
	}
	offset := len(strings.Join(lines[:fault.Pos.Line-1], "")) + fault.Pos.Column - 1
	e.assist(ctx, func(a *assist.Assistant) { hint = a.Suggest(code, min(offset, len(code))) })
	return hint
}

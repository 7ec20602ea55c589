// Package engine runs cells. It compiles each to a plugin and has a host
// process load it, so it survives whatever a cell does. It knows nothing of
// Jupyter.
package engine

import (
	"context"
	"errors"
	"fmt"
	"go/token"
	"io"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"

	"github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/codegen"
	"github.com/gamebook/gamebook/kernel/internal/hostproc"
	"github.com/gamebook/gamebook/kernel/internal/notebook"
	"github.com/gamebook/gamebook/kernel/internal/stale"
)

// Options configure an Engine.
type Options struct {
	// Files are the module's go.mod and go.sum, and the packages that cells import.
	Files fs.FS
	// Dir is the notebook's folder. Cells run in it.
	Dir string
	// Tabs is nil where no browser tab can come.
	Tabs Tabs
	// Guests, which needs Tabs, is nil where there can be no links.
	Guests Guests
	// Gonb sends a value of gonbui/comms to the notebook's tabs, without blocking. It is nil where they cannot take one.
	Gonb func(GonbMessage)
	// Generated, unless it is nil, receives the source of each plugin, and the
	// reason for any that is left to Go's linker.
	Generated io.Writer

	isSelfTest bool
	isPlain    bool // no fast paths
	// forGoLinker, unless it is nil, picks plugins to treat as if our linker had refused them.
	forGoLinker func() bool
}

// fastPathsVariable, set to off, makes a cell take the long way, which means the same.
const fastPathsVariable = "GAMEBOOK_FAST_PATHS"

// Output receives what a cell shows, also after it has ended. The engine makes
// one call at a time.
type Output interface {
	Print(isStderr bool, text string)
	Display(Display)
	// Notice is a quiet remark from the kernel.
	Notice(text string)
	// Progress tells of slow work. Each call replaces the last, and "" ends them.
	Progress(text string)
}

// Display is a picture or value.
type Display struct {
	ID string
	// Bundle maps MIME types to text, which is base64 for image/png.
	Bundle map[string]string
	// Metadata is Jupyter's, such as the size of an image. It may be nil.
	Metadata map[string]any
	// Widget is the id of the live widget whose still form Bundle is, or empty.
	Widget string
	// Result marks the value of a last expression.
	Result bool
	// Update replaces the earlier Display with this ID.
	Update bool
	// Renew is that of the Link which Bundle shows, or nil.
	Renew func() (bundle map[string]string, err error)
}

// Engine is one notebook's state. Execute and Close are called one at a time;
// the other methods, at any time.
type Engine struct {
	options Options
	console *console
	setUp   *setUp

	workspace   *hostproc.Workspace
	builder     *build.Builder
	packages    *packages
	host        atomic.Pointer[hostproc.Process]
	gonb        atomic.Pointer[gonbStream] // of the host, once gonbui has written
	panics      atomic.Int64
	hosts       int  // started so far
	gonbOpenIn  int  // the last host in which gonbui was connected
	linksItself bool // and not only through Go's linker

	fset      *token.FileSet
	notebook  *notebook.Notebook
	program   *codegen.Program
	tracker   *stale.Tracker
	texts     sync.Map // of cells, by file name
	openWaits sync.Map // the lines of cells at which a wait is no sign of a deadlock
	goFile    notebook.GoFile
	surroundings
	input     inputs
	shells    shells
	assistant assistant
	unnamed   int // cells that came without an id
}

// New returns an engine that gets ready in the background. If that fails, each
// cell tries again and reports why.
func New(options Options) *Engine {
	options.isPlain = options.isPlain || os.Getenv(fastPathsVariable) == "off"
	if options.Guests == nil {
		options.Guests = noGuests{}
	}
	fset := token.NewFileSet()
	e := &Engine{
		options: options, console: newConsole(options.Tabs != nil),
		fset: fset, notebook: notebook.New(fset), program: codegen.New(), tracker: stale.New(),
		surroundings: surroundings{dir: options.Dir},
	}
	e.setUp = e.beginSetUp()
	return e
}

// Close ends the host and removes the engine's files.
func (e *Engine) Close() error {
	e.setUp.abandon()
	if host := e.host.Load(); host != nil {
		host.Stop("the kernel was shut down")
	}
	e.shells.close()
	e.console.flush()
	if e.workspace == nil {
		return nil
	}
	return e.workspace.Close()
}

// Panics counts those of goroutines, actors and listeners, which fail no cell.
func (e *Engine) Panics() int { return int(e.panics.Load()) }

// Cell is a request to run code.
type Cell struct {
	Code string
	// ID tells a cell that is run again from a new one. It may be empty.
	ID string
	// Count is the number by which the user knows this run.
	Count int
	// Deleted are the ids of cells that are gone.
	Deleted []string
	// Input asks the user for standard input, and returns some with its line
	// ends, or an error for its end. If it is nil, the cell reads end of file.
	Input func(ctx context.Context, prompt string, isPassword bool) (string, error)
	// Rewrite, unless it is nil, puts new code in the cell.
	Rewrite func(code string)

	redefines bool // even if it replaces no code
}

// Execute runs a cell to its end. Cancelling ctx interrupts it. Its error is an *Error.
func (e *Engine) Execute(ctx context.Context, c Cell, out Output) error {
	if c.ID == "" {
		e.unnamed++
		c.ID = fmt.Sprint("unnamed ", e.unnamed)
	}
	e.console.begin(c.ID, c.Deleted, out)
	err := e.executeSafely(ctx, c)
	e.console.end()
	if e.setUp.isDone() {
		e.informAssistant()
	}
	if err == nil {
		return nil
	}
	return e.explain(ctx, c, err)
}

// executeSafely turns a fault of ours into an error of one cell. The state is
// only replaced once a cell has been built, so it is whole.
func (e *Engine) executeSafely(ctx context.Context, c Cell) (err error) {
	defer func() {
		if recovered := recover(); recovered != nil {
			err = internalError(recovered)
		}
	}()
	return e.execute(ctx, c)
}

// Warm builds what every notebook needs, so that the first cell is quick.
func Warm(ctx context.Context, files fs.FS, progress func(string)) error {
	e := New(Options{Files: files})
	return errors.Join(e.setUp.wait(ctx, progress), e.Close())
}

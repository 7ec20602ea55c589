// Package cellrt is what generated code calls. Every cell links it, so it
// imports next to nothing and leaves the work to the host.
package cellrt

import "sync/atomic"

// Plugin is what a built cell gives the host.
type Plugin struct {
	// Install points the slots of functions and methods at their new code.
	Install func()
	// Types are nil pointers to the notebook's types as they are now.
	Types []any
	// Aliases are the same, by name, for those that are another name of a type.
	Aliases   map[string]any
	Variables []Variable
	// Run is the cell's own work.
	Run func()
}

// Variable is a notebook variable. Its Lineage outlasts changes to its type.
type Variable struct {
	Lineage, Name string
	Pointer       any
}

// Runtime is the host, as generated code sees it.
type Runtime interface {
	// Poll ends the goroutine if it is doomed, and holds it while values move.
	Poll()
	// Doom is closed when the calling goroutine must end.
	Doom() <-chan struct{}
	// Sleep is time.Sleep, unless the goroutine is doomed meanwhile.
	Sleep(nanoseconds int64)
	// Go is a go statement whose panic is shown and harms nothing else.
	Go(f func())
	// Guard makes f fit to be started as a goroutine by a library.
	Guard(f func()) func()
	// Unowned calls f so that the goroutines which it starts belong to no cell.
	Unowned(f func())

	// Step comes between a cell's statements.
	Step()
	// Declare gives the cell's variables with these indexes their values. If
	// they may be in use, that happens between two messages.
	Declare(assign func(), indexes ...int)
	// Release lets actors go on once the cell's declarations are whole.
	Release()
	// Result displays a last expression. Bit n of errors is set if the nth
	// value is an error, which is left out if it is nil.
	Result(errors uint64) func(values ...any)
	// Time starts a stopwatch, whose reading report shows.
	Time() (report func())
	// Repeat calls f many times, and shows how long a call takes.
	Repeat(f func())
	// Fail makes the cell an error, with nothing more to show than the message.
	Fail(name, message string)
	// Describe spells a recovered panic, with the user's frames.
	Describe(recovered any) string

	Print(values ...any) (int, error)
	Println(values ...any) (int, error)
	Printf(format string, values ...any) (int, error)
	// Route sends what is written to standard output or error to the cell of
	// the goroutine that writes it.
	Route(file Writer) Writer
	// RouteChild is Route for a child process, which needs a real file.
	RouteChild(file Writer) Writer
	// ForgetFlag lets a flag be defined again, and returns its name.
	ForgetFlag(name string) string
	// ParseFlags is flag.Parse, as if the process had just started.
	ParseFlags()
	// Exit ends the cell in place of the process.
	Exit(status int)
	// Fatals gives a log.Logger's Fatal methods that use Exit.
	Fatals(logger Logger) Fatals
}

// Writer is an *os.File.
type Writer interface {
	Write(p []byte) (int, error)
	WriteString(s string) (int, error)
}

// Logger is a *log.Logger.
type Logger interface {
	Output(depth int, text string) error
}

// Fatals are the methods of a log.Logger that end a program.
type Fatals interface {
	Fatal(values ...any)
	Fatalf(format string, values ...any)
	Fatalln(values ...any)
}

// Host is set before the first cell loads.
var Host Runtime

// attention is above zero while some goroutine has to stop or hold still.
var attention atomic.Int32

// Poll is in every loop. It costs a load unless attention is up.
func Poll() {
	if attention.Load() != 0 {
		Host.Poll()
	}
}

// Clear zeroes a variable without needing the name of its type.
func Clear[T any](variable *T) {
	var zero T
	*variable = zero
}

// Missing stands for a variable that has no value.
func Missing[T any](_ *T, why string) *T { panic(missing(why)) }

type missing string

func (m missing) Error() string { return string(m) }

// Literal displays a constant that no type can hold.
type Literal string

func (l Literal) String() string { return string(l) }

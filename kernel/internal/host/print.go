package host

import (
	"fmt"
	"os"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/kernel/internal/host/cellrt"
	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

// maxPrint is the most that one event carries, so that others get their turn.
const maxPrint = 1 << 16

func (r cellRuntime) Print(values ...any) (int, error) { return fmt.Fprint(r.printer(), values...) }

func (r cellRuntime) Println(values ...any) (int, error) { return fmt.Fprintln(r.printer(), values...) }

func (r cellRuntime) Printf(format string, values ...any) (int, error) {
	return fmt.Fprintf(r.printer(), format, values...)
}

// printer also ends a doomed goroutine that has woken from a wait in a library.
func (r cellRuntime) printer() cellrt.Writer {
	task.Current().Check()
	return r.Route(os.Stdout)
}

// Route leaves alone a file that the user has put in place of a standard one.
func (r cellRuntime) Route(file cellrt.Writer) cellrt.Writer {
	if file == r.stdout || file == r.stderr {
		return routed{r.Host, file == r.stderr}
	}
	return file
}

type routed struct {
	host     *Host
	isStderr bool
}

func (w routed) Write(p []byte) (int, error) {
	if scope.Current().IsQuiet {
		return len(p), nil
	}
	for rest := p; len(rest) > 0; {
		part := rest[:min(len(rest), maxPrint)]
		rest = rest[len(part):]
		if w.isStderr {
			w.host.show(&protocol.Event{Stderr: part})
		} else {
			w.host.show(&protocol.Event{Stdout: part})
		}
	}
	return len(p), nil
}

func (w routed) WriteString(s string) (int, error) { return w.Write([]byte(s)) }

func (r cellRuntime) Fatals(logger cellrt.Logger) cellrt.Fatals { return fatals{r, logger} }

type fatals struct {
	runtime cellRuntime
	logger  cellrt.Logger
}

func (f fatals) Fatal(values ...any)                 { f.exit(fmt.Sprint(values...)) }
func (f fatals) Fatalf(format string, values ...any) { f.exit(fmt.Sprintf(format, values...)) }
func (f fatals) Fatalln(values ...any)               { f.exit(fmt.Sprintln(values...)) }

func (f fatals) exit(text string) {
	_ = f.logger.Output(3, text) // As in package log, which exits regardless.
	f.runtime.Exit(1)
}

package host

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
	"github.com/gamebook/gamebook/kernel/internal/host/task"
)

const (
	maxCallers     = 1 << 12
	maxFramesShown = 20
	maxMessage     = 10_000
)

// Panicked shows a panic that was recovered by a deferred call still under way.
func (h *Host) Panicked(where string, value any) {
	h.show(&protocol.Event{Panic: describe("panic in "+where, value)})
}

// showPanic is deferred in goroutines whose panic must not end the process.
func (h *Host) showPanic(where string) {
	if recovered := recover(); recovered != nil {
		h.Panicked(where, recovered)
	}
}

func describe(title string, recovered any) string {
	failure := panicFailure(recovered)
	return strings.Join(append([]string{title + ": " + failure.Message}, failure.Frames...), "\n\t")
}

func panicFailure(recovered any) *protocol.Failure {
	message := fmt.Sprintf("a %T that is too large to show", recovered)
	switch budget := maxMessage; recovered.(type) {
	case error, fmt.Stringer:
		message = fmt.Sprint(recovered)
	default:
		if isPrintable(reflect.Indirect(reflect.ValueOf(recovered)), &budget) {
			message = fmt.Sprint(recovered)
		}
	}
	if len(message) > maxMessage {
		message = strings.ToValidUTF8(message[:maxMessage], "") + "…"
	}
	return &protocol.Failure{Name: "panic", Message: message, Frames: userFrames()}
}

// isPrintable reports whether v has no more parts than budget. fmt would follow
// a cycle until the stack overflowed.
func isPrintable(v reflect.Value, budget *int) bool {
	var parts []reflect.Value
	switch v.Kind() {
	case reflect.Interface:
		parts = append(parts, v.Elem())
	case reflect.Struct:
		for _, field := range v.Fields() {
			parts = append(parts, field)
		}
	case reflect.Map, reflect.Slice, reflect.Array:
		if v.Len() > *budget {
			return false
		}
		for _, element := range v.Seq2() {
			parts = append(parts, element)
		}
	default:
	}
	*budget -= len(parts)
	return *budget >= 0 && !slices.ContainsFunc(parts, func(part reflect.Value) bool { return !isPrintable(part, budget) })
}

// userFrames lists the calls on the stack that are in cells, innermost first.
func userFrames() []string {
	callers := make([]uintptr, maxCallers)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	var lines []string
	for more, inCell := true, false; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		wasInCell := inCell
		switch inCell = strings.HasPrefix(path.Base(frame.File), protocol.CellFilePrefix); {
		case frame.Function == "runtime.gopanic":
			lines = nil // What came before is the deferred call that recovered.
		case inCell:
			lines = append(lines, fmt.Sprintf("%s:%d%s", path.Base(frame.File), frame.Line, functionName(frame.Function)))
		case strings.HasSuffix(frame.Function, "/host.cellRuntime.runAccess") && task.Current() != nil:
			lines = append(lines, task.Current().Owner.(*execution).Access.Place)
		case wasInCell && strings.HasSuffix(frame.Function, ".runGoStatement"):
			lines[len(lines)-1], _, _ = strings.Cut(lines[len(lines)-1], " ")
			lines[len(lines)-1] += ", where the goroutine started"
		}
	}
	if len(lines) > maxFramesShown {
		lines = append(lines[:maxFramesShown], fmt.Sprintf("and %d more calls", len(lines)-maxFramesShown))
	}
	return lines
}

// functionName completes the place of a frame.
func functionName(symbol string) string {
	name := strings.TrimPrefix(symbol, "main.")
	name, _, _ = strings.Cut(name, "-range")
	for _, generated := range []string{".func", ".deferwrap", ".gowrap"} {
		if before, after, _ := strings.Cut(name, generated); after != "" && after[0] >= '0' && after[0] <= '9' {
			name = before
		}
	}
	if name == "cell" {
		return ""
	}
	return " in " + strings.ReplaceAll(name, "[...]", "")
}

// Package opaque has the one rule for which values are more than their fields.
// Moving, copying, storing and showing a value all go by it.
package opaque

import (
	"reflect"
	"slices"
	"strings"
	"sync"
)

const widgetsPath = "github.com/gamebook/gamebook/widgets"

// A Class says what a struct is besides its fields. From Handle on, other goroutines may be using those.
type Class int

// The classes.
const (
	Data    Class = iota
	Frozen        // never changes, so it can be shared
	Handle        // stands for something of Gamebook's, such as a frame
	Service       // is a working part of the standard library, such as a logger or a connection
	Runtime       // belongs to Go's runtime or the operating system, such as a timer or a file
)

var classes sync.Map // by type

// Of returns the class of a struct type, or of a pointer to one. Any other type is Data.
func Of(t reflect.Type) Class {
	class, ok := classes.Load(t)
	if !ok {
		class = classify(t)
		classes.Store(t, class)
	}
	return class.(Class)
}

func classify(t reflect.Type) Class {
	isPointer := t.Kind() == reflect.Pointer
	if isPointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return Data
	}
	path := t.PkgPath()
	root, _, _ := strings.Cut(path, "/")
	switch name := path + "." + t.Name(); {
	case strings.HasPrefix(path, widgetsPath) && isHandle(t):
		return Handle
	case name == "time.Location", name == "time.Time" && !isPointer,
		slices.Contains([]string{"errors", "fmt", "reflect", "regexp", "unique", "embed"}, path):
		return Frozen
	case !hasUnexportedField(t), path == "net/url", path == "net/netip":
		return Data
	case slices.Contains([]string{"time.Timer", "time.Ticker", "os.File", "os.Process", "os.Root", "sync.Pool"}, name),
		slices.Contains([]string{"runtime", "internal", "syscall", "testing", "weak"}, root):
		return Runtime
	case slices.Contains([]string{"os", "net", "context", "log"}, root):
		return Service
	}
	return Data
}

func hasUnexportedField(t reflect.Type) bool {
	for field := range t.Fields() {
		if !field.IsExported() {
			return true
		}
	}
	return false
}

// Mark makes a Handle of a struct of Gamebook's that embeds it, at any depth.
type Mark struct{}

func isHandle(t reflect.Type) bool {
	for field := range t.Fields() {
		if field.Type == reflect.TypeFor[Mark]() || field.Anonymous && field.Type.Kind() == reflect.Struct && !field.IsExported() && isHandle(field.Type) {
			return true
		}
	}
	return false
}

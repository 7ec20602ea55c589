// Package linker makes a plugin that holds only what its process lacks.
//
// Go's own linker puts the runtime, and all that a cell reaches, into every
// plugin, which takes a quarter of a second. This one writes the cell's code and
// the few symbols that the process does not have, and leaves the rest for the
// dynamic loader to bind. Its plugins and Go's follow the same rules, so that
// one process can load both. It refuses whatever it does not know.
package linker

import (
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/gamebook/gamebook/kernel/internal/host/protocol"
)

// Exports are the names of dynamic symbols, and whether each is a function.
type Exports map[string]bool

// ReadExports lists what a program or plugin of Go's linker defines.
func (l *Linker) ReadExports(path string) (Exports, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	symbols, err := file.DynamicSymbols()
	exports := make(Exports, len(symbols))
	for _, s := range symbols {
		if s.Name == "runtime.firstmoduledata" && s.Size != uint64(l.moduleSize) {
			err = errors.New("the runtime describes its modules in an unknown way")
		}
		if s.Section != elf.SHN_UNDEF {
			exports[s.Name] = elf.ST_TYPE(s.Info) == elf.STT_FUNC
		}
	}
	return exports, errors.Join(err, file.Close())
}

// Linker links for one process.
type Linker struct {
	format
	loaded Exports
	// hasUnknown is set once the process has a plugin whose exports are not in loaded.
	hasUnknown bool
	// builtins are the symbols that the compiler refers to by number.
	builtins []linkName
}

// New returns a linker for a process that runs the program at path, which the
// Go in goroot has built.
func New(path, goVersion, goroot string) (*Linker, error) {
	f, err := formatOf(goVersion, runtime.GOARCH)
	if err != nil {
		return nil, err
	}
	l := &Linker{format: f}
	l.loaded, err = l.ReadExports(path)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{lastModule, threadLocal, externalName("type:reflect.Value")} {
		if _, ok := l.loaded[name]; !ok {
			return nil, fmt.Errorf("the program does not export %s", name)
		}
	}
	list, err := os.ReadFile(filepath.Join(goroot, "src/cmd/internal/goobj/builtinlist.go"))
	if err != nil {
		return nil, err
	}
	for _, match := range regexp.MustCompile(`\{"(.+)", (\d)\},`).FindAllSubmatch(list, -1) {
		l.builtins = append(l.builtins, linkName{string(match[1]), int(match[2][0] - '0')})
	}
	return l, nil
}

// Loaded notes that the process has loaded a plugin. Its exports are nil if they are not known.
func (l *Linker) Loaded(exports Exports) {
	maps.Copy(l.loaded, exports)
	l.hasUnknown = l.hasUnknown || exports == nil
}

// Request is a compiled package main to link.
type Request struct {
	// Name is the plugin's path, under which the package has a function Cell.
	Name    string
	Archive []byte
	// Shared are the variables of package main that other plugins may see.
	Shared []string
	// Archives has the file of each package, by import path.
	Archives map[string]string
	// Preceding is what a plugin exports that is to be loaded just before.
	Preceding Exports
}

// Plugin is the result of a link.
type Plugin struct {
	Content         []byte
	Exports         Exports
	protocol.Plugin // without its path
}

// A refusal ends a link, as a panic.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// Link makes a plugin. After an error, Go's linker is the one to ask.
func (l *Linker) Link(req Request) (plugin *Plugin, err error) {
	symbols := newTable(l, req)
	defer func() { go symbols.close() }() // Unmapping takes a fifth as long as the link.
	// A damaged archive shows as an index out of range, or a fault in its mapping.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recovered := recover(); recovered != nil {
			plugin, err = nil, fmt.Errorf("%v", recovered)
		}
	}()
	k := &link{table: symbols, image: newImage()}
	return k.run(), nil
}

package cell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	// Flags of go build that change how a program is made, and not what it does.
	plainFlags = []string{"a", "v", "x", "work", "trimpath", "buildvcs", "modcacherw", "json"}
	valueFlags = []string{"p", "o", "mod", "pgo", "gcflags", "asmflags", "ldflags", "installsuffix", "pkgdir", "covermode", "coverpkg", "tags"}
	// Those that add a report of their own.
	reportFlags = []string{"race", "msan", "asan", "cover"}
)

// IdleBuildFlags judges the flags of a %goflags, none of which can reach a cell. It
// returns those whose report a cell goes without, and an error for one that could change a result.
func (m Magic) IdleBuildFlags() (missed []string, err error) {
	words, err := m.Words()
	words = slices.DeleteFunc(words, func(word string) bool { return word == "" })
	for ; err == nil && len(words) > 0; words = words[1:] {
		word := words[0]
		name, value, hasValue := strings.Cut(strings.TrimLeft(word, "-"), "=")
		if word[0] != '-' || !slices.Contains(slices.Concat(plainFlags, valueFlags, reportFlags), name) {
			return nil, fmt.Errorf("cells cannot be built with %q. To build a program of them with it, run !*go build with that flag", word)
		}
		if !hasValue && slices.Contains(valueFlags, name) {
			if len(words) == 1 {
				return nil, fmt.Errorf("-%s needs a value", name)
			}
			words = words[1:]
			value = words[0]
		}
		switch {
		case name == "tags" && value != "":
			return nil, fmt.Errorf("all cells share one process, so they are built with the same tags. Set GOFLAGS=-tags=%s before Jupyter or gamebook starts", strings.Join(strings.Fields(value), ","))
		case name == "ldflags" && strings.Contains(value, "-X"):
			return nil, errors.New("-ldflags -X cannot set a variable of a cell. Assign it in a cell")
		case slices.Contains(reportFlags, name) && value != "false", name == "gcflags" && strings.Contains(value, "-m"):
			missed = append(missed, strings.TrimSuffix("-"+name+"="+value, "="))
		}
	}
	return missed, err
}

// ChangesNoResult reports whether a cell means the same without m.
func (m Magic) ChangesNoResult() bool {
	if m.Name == "%goflags" {
		_, err := m.IdleBuildFlags()
		return err == nil && m.Args != "" // With none it prints the flags.
	}
	return slices.Contains([]string{"%fmt", "%time", "%autoget", "%noautoget", "%track", "%untrack", "%goworkfix", "%widgets", "%widgets_hb"}, m.Name)
}

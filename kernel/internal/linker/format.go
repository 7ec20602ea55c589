package linker

import (
	"fmt"
	"go/version"
)

// A format is what differs, for this linker, between releases of Go.
type format struct {
	// moduleSize is that of the runtime's moduledata, whose last word is the next module.
	moduleSize int
	// hasTypeLists says that a module lists its unnamed types and its method
	// tables. Otherwise the runtime walks over them, and is told only their bounds.
	hasTypeLists bool
}

// formats are by language version. docs/next-go.md says how to add one.
var formats = map[string]format{
	"go1.26": {moduleSize: 592, hasTypeLists: true},
	"go1.27": {moduleSize: 568},
}

// Knows reports whether the linker knows the formats of a Go version and an architecture.
func Knows(goVersion, arch string) bool {
	_, err := formatOf(goVersion, arch)
	return err == nil
}

func formatOf(goVersion, arch string) (format, error) {
	f, ok := formats[version.Lang(goVersion)]
	if !ok || arch != "amd64" {
		return f, fmt.Errorf("the formats of %s on %s are unknown", goVersion, arch)
	}
	return f, nil
}

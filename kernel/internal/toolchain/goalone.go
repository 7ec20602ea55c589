package toolchain

import (
	"context"
	"slices"
)

// FindGoAlone locates the go command for ordinary builds, which need no C compiler
// and work on any platform. settings, such as GOOS=js, replace those for this machine.
func FindGoAlone(ctx context.Context, settings ...string) (*Toolchain, error) {
	goCommand, err := findGo()
	if err != nil {
		return nil, err
	}
	t := &Toolchain{Go: goCommand, Version: Running()}
	env, err := t.selectGo(ctx)
	if err != nil {
		return nil, err
	}
	// Left to itself, Go uses cgo if there is a C compiler.
	t.settings = slices.DeleteFunc(t.settings, func(setting string) bool { return setting == "CGO_ENABLED=1" })
	t.settings = append(t.settings, settings...)
	t.Root, t.ToolDir = env["GOROOT"], env["GOTOOLDIR"]
	return t, nil
}

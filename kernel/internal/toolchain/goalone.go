package toolchain

import (
	"context"
	"runtime"
	"strings"
)

// FindGoAlone locates the go command for ordinary builds, which need no C compiler
// and work on any platform. settings, such as GOOS=js, replace those for this machine.
func FindGoAlone(ctx context.Context, settings ...string) (*Toolchain, error) {
	goCommand, err := findGo()
	if err != nil {
		return nil, err
	}
	t := &Toolchain{Go: goCommand}
	t.Version, _, _ = strings.Cut(strings.Fields(runtime.Version())[0], "-")
	// Export data is only read by the version that wrote it.
	t.settings = append([]string{"GOTOOLCHAIN=" + t.Version, "GOOS=" + runtime.GOOS, "GOARCH=" + runtime.GOARCH}, settings...)
	env, err := t.goEnv(ctx)
	if err != nil {
		return nil, err
	}
	t.Root, t.ToolDir = env["GOROOT"], env["GOTOOLDIR"]
	return t, nil
}

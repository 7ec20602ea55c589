//go:build !linux

package toolchain

import "os/exec"

// EndWithChildren lets the command build where all it does is say that cells
// cannot run.
func EndWithChildren(*exec.Cmd) {}

//go:build !linux

package build

import "os/exec"

// endWithChildren lets the command build where all it does is say that cells
// cannot run.
func endWithChildren(*exec.Cmd) {}

//go:build !linux

package opener

import "os/exec"

// detach has nothing to do, since the system's opener hands the address on and ends.
func detach(*exec.Cmd) {}

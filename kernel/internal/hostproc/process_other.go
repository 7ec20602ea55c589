//go:build !linux

package hostproc

import "os/exec"

// These let the command build where all it does is say that cells cannot run.

func detach(*exec.Cmd) {}

func killGroup(*exec.Cmd) {}

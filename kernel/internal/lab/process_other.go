//go:build !linux

package lab

import "os/exec"

// These let the command build on platforms that it refuses before it starts any process.

func detach(*exec.Cmd)                     {}
func endWithLauncher(*exec.Cmd)            {}
func killWithChildren(cmd *exec.Cmd) error { return cmd.Process.Kill() }

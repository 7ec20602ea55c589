package lab

import (
	"os/exec"
	"syscall"
)

// detach puts the command beyond the reach of the terminal's Ctrl-C.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// endWithLauncher ends the command when its context is done or the launcher is killed.
func endWithLauncher(cmd *exec.Cmd) {
	detach(cmd)
	cmd.SysProcAttr.Pdeathsig = syscall.SIGKILL
	cmd.Cancel = func() error { return killWithChildren(cmd) }
}

// killWithChildren is for a command that was detached.
func killWithChildren(cmd *exec.Cmd) error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }

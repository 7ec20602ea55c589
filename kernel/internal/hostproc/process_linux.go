package hostproc

import (
	"os/exec"
	"syscall"
)

// detach starts a process in a session of its own, out of reach of signals
// meant for the kernel.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// killGroup ends a detached process with all that it started.
func killGroup(cmd *exec.Cmd) {
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // They may all have ended.
}

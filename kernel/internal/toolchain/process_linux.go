package toolchain

import (
	"os/exec"
	"syscall"
)

// EndWithChildren makes the end of its context, or of this process, end cmd.
// The former also ends what cmd has started.
func EndWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

package opener

import (
	"os/exec"
	"syscall"
)

// detach puts the command beyond the reach of the terminal's Ctrl-C.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

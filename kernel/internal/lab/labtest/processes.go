package labtest

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// A Process is one that a launcher started, directly or not.
type Process struct {
	ID   int
	Name string
}

// Descendants lists the processes below the launcher.
func (l *Launcher) Descendants() []Process { return descendants(l.cmd.Process.Pid) }

func descendants(parent int) (all []Process) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent)) // the pattern is well formed
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread that has ended has none
		for field := range strings.FieldsSeq(string(children)) {
			id, _ := strconv.Atoi(field)
			name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", id))
			all = append(all, Process{id, strings.TrimSpace(string(name))})
			all = append(all, descendants(id)...)
		}
	}
	return all
}

// Running is false for a process that has ended, even if nobody has collected its status.
func (p Process) Running() bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.ID))
	return err == nil && !strings.Contains(string(status), "State:\tZ")
}

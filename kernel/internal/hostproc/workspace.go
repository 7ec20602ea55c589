package hostproc

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

// janitorScript waits for the kernel to close its standard input, as even
// SIGKILL does. Each line before that is the host's process group, or empty.
const janitorScript = `group=
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
PATH=$PATH:/usr/bin:/bin
rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }
`

// Workspace is a kernel's scratch folder, and a janitor process that removes
// it and ends the host when the kernel goes, however that happens.
type Workspace struct {
	Dir string

	inUse   *flock.Flock
	janitor *exec.Cmd
	orders  io.WriteCloser
}

// NewWorkspace makes a folder under the cache, since the temporary folder may
// not allow programs to run from it.
func NewWorkspace() (*Workspace, error) {
	cache, err := toolchain.CacheDir()
	if err != nil {
		return nil, err
	}
	root := filepath.Join(cache, "kernels")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, err
	}
	sweep(root)
	w := &Workspace{}
	w.Dir, err = os.MkdirTemp(root, "")
	if err != nil {
		return nil, err
	}
	w.inUse = flock.New(filepath.Join(w.Dir, "lock"))
	w.janitor = exec.Command("/bin/sh", "-c", janitorScript, "gamebook-janitor", w.Dir)
	w.janitor.Dir = "/"
	detach(w.janitor)
	w.orders, err = w.janitor.StdinPipe()
	if err == nil {
		err = errors.Join(w.inUse.Lock(), w.janitor.Start())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("preparing %s: %w", w.Dir, err), os.RemoveAll(w.Dir))
	}
	return w, nil
}

// sweep removes the folders that a crash of the machine left behind.
func sweep(root string) {
	entries, _ := os.ReadDir(root) // Whatever cannot be swept now waits for the next kernel.
	for _, entry := range entries {
		// A new folder may not be locked yet.
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < time.Hour {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		lock := flock.New(filepath.Join(dir, "lock"))
		if free, _ := lock.TryLock(); free {
			_ = os.RemoveAll(dir)
			_ = lock.Close()
		}
	}
}

// watch names the process group to end with the kernel, or none with "".
func (w *Workspace) watch(group string) {
	_, _ = io.WriteString(w.orders, group+"\n") // Without a janitor, the host still ends with its pipe.
}

// Close removes the folder.
func (w *Workspace) Close() error {
	return errors.Join(w.orders.Close(), w.janitor.Wait(), w.inUse.Close())
}

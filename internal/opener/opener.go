// Package opener opens links in the user's browser.
package opener

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

// Open opens a link that holds a secret. Call cleanUp once the link has ended.
//
// Any user can read a command line, so the browser gets a one-time address that leads to the link.
// A private file would not do: a browser installed as a snap can read neither /tmp nor hidden folders.
func Open(url string) (cleanUp func(), err error) {
	opener, err := findOpener()
	if err != nil {
		return nil, err
	}
	address, stop, err := redirectOnce(url)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(opener, address)
	detach(cmd) // the browser is the user's, and stays
	if err := cmd.Start(); err != nil {
		stop()
		return nil, err
	}
	go func() { _ = cmd.Wait() }()
	return stop, nil
}

func findOpener() (string, error) {
	candidates := append(filepath.SplitList(os.Getenv("BROWSER")), "wslview")
	candidates = append(candidates, map[string][]string{"darwin": {"open"}, "windows": {"explorer"}}[runtime.GOOS]...)
	// Without a desktop, xdg-open would start a text browser, which cannot show JupyterLab.
	if os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != "" {
		candidates = append(candidates, "xdg-open")
	}
	for _, name := range candidates {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("no browser was found")
}

package lab

import (
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
)

// openBrowser goes by way of a private file in dir, because any user can read a command line.
func openBrowser(url, dir string) error {
	opener, err := findOpener()
	if err != nil {
		return err
	}
	page := filepath.Join(dir, "open.html")
	text := fmt.Sprintf(`<!doctype html><title>Gamebook</title><meta http-equiv="refresh" content="0;url=%s">
<a href="%[1]s">Open Gamebook</a>
`, html.EscapeString(url))
	if err := os.WriteFile(page, []byte(text), 0o600); err != nil {
		return err
	}
	cmd := exec.Command(opener, page)
	detach(cmd) // the browser is the user's, and stays
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

func findOpener() (string, error) {
	candidates := append(filepath.SplitList(os.Getenv("BROWSER")), "wslview")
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

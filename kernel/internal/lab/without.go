package lab

import (
	"fmt"
	"path/filepath"
)

// A SetUpError says why JupyterLab could not be installed.
type SetUpError struct{ error }

func (e SetUpError) Unwrap() error { return e.error }

// Tutorial puts the bundled notebooks in the working folder, as Run does, and
// returns the path of the tutorial there.
func Tutorial(o Options) (string, error) {
	l, err := newLauncher(o)
	if err != nil {
		return "", err
	}
	root, err := rootDir("")
	if err != nil {
		return "", err
	}
	if err := copyNotebooks(o.Notebooks, root, filepath.Join(l.home, "copied.json"), l.progress); err != nil {
		return "", fmt.Errorf("cannot copy the notebooks: %w", err)
	}
	return filepath.Join(root, tutorial), nil
}

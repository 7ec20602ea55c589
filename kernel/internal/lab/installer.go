package lab

import (
	"errors"
	"os/exec"
	"slices"
)

// An installer is a program that can make a Python environment with JupyterLab in it.
type installer struct {
	name     string
	path     string
	commands func(path string, env environment) [][]string
	hint     string // what to check when it fails
}

var (
	// On conda-forge, jupyter-collaboration 4.2 solves only with Python 3.14.
	condaPackages = []string{"python=3.14", "jupyterlab=4.6", "jupyter-collaboration=4.2", "anywidget=0.11"}
	// jupyter-collaboration 4 declares itself incompatible with JupyterLab 4.6, but only in its
	// JavaScript, where pip does not look.
	pipPackages = []string{"jupyterlab>=4.6,<5", "jupyter-collaboration>=5,<6", "anywidget>=0.11,<0.12"}
	// imported are the others that server.py uses. JupyterLab decides their versions.
	imported = []string{"jupyter_server", "jupyter_server_terminals", "nbformat", "traitlets"}
)

func condaCommands(conda string, env environment) [][]string {
	create := []string{conda, "create", "--yes", "--prefix", env.dir, "--override-channels", "--channel", "conda-forge"}
	return [][]string{slices.Concat(create, condaPackages, imported)}
}

func uvCommands(uv string, env environment) [][]string {
	return [][]string{
		{uv, "venv", "--no-project", "--python", ">=3.10", env.dir},
		slices.Concat([]string{uv, "pip", "install", "--python", env.python()}, pipPackages, imported),
	}
}

func venvCommands(python string, env environment) [][]string {
	return [][]string{
		{python, "-I", "-m", "venv", env.dir},
		slices.Concat([]string{env.python(), "-I", "-m", "pip", "install", "--no-input"}, pipPackages, imported),
	}
}

// findInstaller returns the first that is on PATH.
func findInstaller() (installer, error) {
	const condaHint = "Check that conda-forge can be reached and that the disk has 2 GB free"
	for _, i := range []installer{
		{name: "micromamba", commands: condaCommands, hint: condaHint},
		{name: "mamba", commands: condaCommands, hint: condaHint},
		{name: "conda", commands: condaCommands, hint: condaHint},
		{name: "uv", commands: uvCommands, hint: "Check that PyPI can be reached, or install micromamba"},
		{name: "python3", commands: venvCommands, hint: "Check that PyPI can be reached and that Python is 3.10 or later " +
			"with its venv module (`apt install python3-venv`), or install micromamba"},
	} {
		var err error
		i.path, err = exec.LookPath(i.name)
		if err == nil {
			return i, nil
		}
	}
	return installer{}, errors.New("JupyterLab cannot be set up: none of micromamba, mamba, conda, uv or python3 is on PATH. " +
		"Install one; micromamba is a single file (https://mamba.readthedocs.io). " +
		"Or use a Jupyter that you have, with `gamebook install`")
}

// Package kernelspec writes and checks the folder that tells Jupyter how to start Gamebook.
package kernelspec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

// Name is how notebooks refer to the kernel.
const Name = "gamebook"

const (
	specFile    = "kernel.json"
	programFile = "gamebook"
)

type spec struct {
	Argv          []string          `json:"argv"`
	DisplayName   string            `json:"display_name"`
	Language      string            `json:"language"`
	InterruptMode string            `json:"interrupt_mode"`
	Env           map[string]string `json:"env"`
}

// Dir is the kernelspec's folder within one of Jupyter's data folders.
func Dir(dataDir string) string { return filepath.Join(dataDir, "kernels", Name) }

// UserDataDir is the data folder that every Jupyter of this user searches.
func UserDataDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "jupyter"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find Jupyter's data folder (%w): set JUPYTER_DATA_DIR", err)
	}
	return filepath.Join(home, ".local", "share", "jupyter"), nil
}

// Write makes dir a kernelspec that runs this program with env added to its environment. The
// folder gets a copy of the program, because the original may be temporary, as with `go run`.
func Write(dir string, env map[string]string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	program, err := readSelf()
	if err != nil {
		return err
	}
	s := spec{
		Argv:          []string{filepath.Join(dir, programFile), "kernel", "{connection_file}"},
		DisplayName:   "Go (Gamebook)",
		Language:      "go",
		InterruptMode: "message",
		Env:           map[string]string{},
	}
	for name, value := range env {
		s.Env[name] = strings.ReplaceAll(value, "$", "$$") // Jupyter expands $NAME
	}
	text, err := json.MarshalIndent(s, "", "  ")
	if err != nil {
		return err
	}
	if err := atomicfile.Write(s.Argv[0], program, 0o755); err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, specFile), append(text, '\n'), 0o644)
}

// Check says why the kernelspec in dir would not run this very program with tools that exist.
func Check(dir string) error {
	text, err := os.ReadFile(filepath.Join(dir, specFile))
	if err != nil {
		return err
	}
	var s spec
	if err := json.Unmarshal(text, &s); err != nil || len(s.Argv) == 0 {
		return errors.New(specFile + " is damaged")
	}
	installed, err := os.ReadFile(s.Argv[0])
	if err != nil {
		return fmt.Errorf("its program is missing: %w", err)
	}
	for _, value := range s.Env {
		tool, _, _ := strings.Cut(strings.ReplaceAll(value, "$$", "$"), " -") // CC may have flags
		if _, err := os.Stat(tool); err != nil && filepath.IsAbs(tool) {
			return fmt.Errorf("a tool that it names is missing: %w", err)
		}
	}
	program, err := readSelf()
	if err != nil {
		return err
	}
	if !bytes.Equal(installed, program) {
		return errors.New("it runs another build of Gamebook")
	}
	return nil
}

func readSelf() ([]byte, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("cannot find this program's file: %w", err)
	}
	return os.ReadFile(path)
}

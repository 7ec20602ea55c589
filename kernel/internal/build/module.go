package build

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

// scratchModule is the module in which a notebook's imports are resolved. The
// go command adds to it freely, and the user's own go.mod is only read.
type scratchModule struct {
	file *modfile.File
	sums []byte
}

// writeModule writes the scratch module into dir. It requires the library,
// and the module or workspace that home, the notebook's folder, lies in.
func writeModule(dir, goVersion string, lib *library, home string) error {
	m := &scratchModule{file: &modfile.File{}, sums: lib.sums}
	language := strings.TrimPrefix(goVersion, "go")
	if err := errors.Join(m.file.AddModuleStmt("notebook"), m.file.AddGoStmt(language)); err != nil {
		return err
	}
	for _, require := range lib.requires {
		m.file.AddNewRequire(require.Mod.Path, require.Mod.Version, true)
	}
	if err := m.addSurroundings(home); err != nil {
		return fmt.Errorf("reading the Go module around the notebook: %w", err)
	}
	if err := m.use(Module, lib.dir); err != nil {
		return err
	}
	m.file.Cleanup()
	text, err := m.file.Format()
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "go.mod"), text, 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), m.sums, 0o600))
}

func (m *scratchModule) addSurroundings(home string) error {
	work := os.Getenv("GOWORK")
	if work == "" || work == "auto" {
		work = findUp(home, "go.work")
	}
	if work != "" && work != "off" {
		return m.addWorkspace(work)
	}
	if mod := findUp(home, "go.mod"); mod != "" {
		return m.addModule(filepath.Dir(mod))
	}
	return nil
}

func findUp(dir, name string) string {
	for dir != "" {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
			return filepath.Join(dir, name)
		}
		if parent := filepath.Dir(dir); parent != dir {
			dir = parent
		} else {
			break
		}
	}
	return ""
}

func (m *scratchModule) addWorkspace(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	work, err := modfile.ParseWork(path, data, nil)
	if err != nil {
		return err
	}
	dir := filepath.Dir(path)
	for _, use := range work.Use {
		if err := m.addModule(absolute(dir, use.Path)); err != nil {
			return err
		}
	}
	return errors.Join(m.addReplacements(dir, work.Replace), m.addSums(path+".sum"))
}

func (m *scratchModule) addModule(dir string) error {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	mod, err := modfile.Parse(path, data, nil)
	if err != nil {
		return err
	}
	if mod.Module == nil {
		return fmt.Errorf("%s has no module line", path)
	}
	if mod.Module.Mod.Path == Module {
		return nil // The host is built from the embedded copy.
	}
	return errors.Join(m.addReplacements(dir, mod.Replace), m.use(mod.Module.Mod.Path, dir), m.addSums(filepath.Join(dir, "go.sum")))
}

// use makes the module in dir stand for every version of path.
func (m *scratchModule) use(path, dir string) error {
	_, major, _ := module.SplitPathVersion(path)
	version := module.ZeroPseudoVersion(module.PathMajorPrefix(major))
	return errors.Join(m.file.AddRequire(path, version), m.file.AddReplace(path, "", dir, ""))
}

func (m *scratchModule) addReplacements(dir string, replacements []*modfile.Replace) error {
	for _, r := range replacements {
		target := r.New.Path
		if r.New.Version == "" {
			target = absolute(dir, target)
		}
		if err := m.file.AddReplace(r.Old.Path, r.Old.Version, target, r.New.Version); err != nil {
			return err
		}
	}
	return nil
}

func (m *scratchModule) addSums(path string) error {
	sums, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	m.sums = append(append(m.sums, '\n'), sums...)
	return err
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

package build

import (
	"context"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

const (
	// scratchPath is a name that no user's module has.
	scratchPath = "notebook.gamebook.invalid"
	// standsAlone marks a go.mod that has to do without the user's module.
	standsAlone = "// The module around the notebook cannot be used."
)

// scratchModule is the module in which a notebook's imports are resolved. The
// go command adds to it freely, and the user's own go.mod is only read.
type scratchModule struct {
	file      *modfile.File
	sums      []byte
	goVersion string
	// given are the modules that a vendor folder does not stand in for.
	given []string
	// vendored has a go.mod for each module in a vendor folder, by its folder.
	vendored map[string]string
}

func newScratchModule(goVersion string, lib *library) (*scratchModule, error) {
	m := &scratchModule{file: &modfile.File{}, sums: lib.sums, goVersion: goVersion, given: []string{Module}, vendored: map[string]string{}}
	err := errors.Join(m.file.AddModuleStmt(scratchPath), m.file.AddGoStmt(strings.TrimPrefix(goVersion, "go")))
	for _, require := range lib.requires {
		m.file.AddNewRequire(require.Mod.Path, require.Mod.Version, true)
		m.given = append(m.given, require.Mod.Path) // A vendored copy may lack the packages that the library needs.
	}
	return m, err
}

// writeModule writes the scratch module. It requires the library, and the module
// or workspace that the notebook lies in. If that is unusable, cells still run
// with the standard packages and Gamebook's.
func (b *Builder) writeModule(lib *library) error {
	m, err := newScratchModule(b.tools.Version, lib)
	if err != nil {
		return err
	}
	b.around = surroundings(b.home)
	b.unusable = m.addSurroundings(b.around)
	if b.unusable != nil {
		m, err = newScratchModule(b.tools.Version, lib)
		m.file.AddComment(standsAlone)
	}
	if err != nil {
		return err
	}
	return b.saveModule(m, lib)
}

// joinSurroundings adds a module or workspace that has been made around the notebook
// since it started. The versions that cells have chosen stay.
func (b *Builder) joinSurroundings(lib *library) error {
	around := surroundings(b.home)
	if around == b.around || around == "" {
		b.unusable = nil
		return nil
	}
	m, err := newScratchModule(b.tools.Version, lib)
	if err != nil {
		return err
	}
	m.file, err = modfile.Parse("go.mod", []byte(b.goMod()), nil)
	if err != nil {
		return err
	}
	b.unusable = errors.Join(m.addSums(b.path("go.sum")), m.addSurroundings(around))
	if b.unusable != nil {
		return nil // Only an import that needs a module fails of it.
	}
	b.around = around
	return b.saveModule(m, lib)
}

func (b *Builder) saveModule(m *scratchModule, lib *library) error {
	if err := m.use(Module, lib.dir); err != nil {
		return err
	}
	m.file.Cleanup()
	text, err := m.file.Format()
	if err != nil {
		return err
	}
	return errors.Join(b.writeOverlay(m.vendored), os.WriteFile(b.path("go.sum"), m.sums, 0o600), os.WriteFile(b.path("go.mod"), text, 0o600))
}

// checkSurroundings refuses other modules while the user's own is unusable,
// since it decides which version of each is meant.
func (b *Builder) checkSurroundings(ctx context.Context) error {
	if err := b.prepare(ctx); err != nil || b.unusable == nil { // It may have been made or mended.
		return err
	}
	return fmt.Errorf("the Go module around the notebook cannot be used: %w", b.unusable)
}

// IsBundled reports whether a package is a standard one or Gamebook's, and so needs no module.
func (b *Builder) IsBundled(path string) bool {
	return strings.HasPrefix(path, Module+"/") || sizeOf(filepath.Join(b.tools.Root, "src", path)) >= 0
}

// checkGo refuses a go.mod or go.work that wants a newer Go than builds the cells.
func (m *scratchModule) checkGo(path string, wants *modfile.Go) error {
	if wants == nil || version.Compare("go"+wants.Version, m.goVersion) <= 0 {
		return nil
	}
	return fmt.Errorf("%s needs go%s, but cells are compiled by %s, which built this Gamebook. Build Gamebook with the newer Go, or lower that go line",
		path, wants.Version, m.goVersion)
}

// surroundings returns the go.work or go.mod that holds for a folder, or "".
func surroundings(home string) string {
	work := os.Getenv("GOWORK")
	if work == "" || work == "auto" {
		work = findUp(home, "go.work")
	}
	if work != "" && work != "off" {
		return work
	}
	return findUp(home, "go.mod")
}

func (m *scratchModule) addSurroundings(path string) error {
	if path == "" {
		return nil
	}
	if filepath.Base(path) != "go.mod" {
		return m.addWorkspace(path)
	}
	if err := m.addModule(filepath.Dir(path)); err != nil {
		return err
	}
	return m.addVendor(filepath.Dir(path), false)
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
	if err := m.checkGo(path, work.Go); err != nil {
		return err
	}
	dir := filepath.Dir(path)
	for _, use := range work.Use {
		used := absolute(dir, use.Path)
		if sizeOf(used) < 0 {
			return fmt.Errorf("%s:%d uses the folder %s, which does not exist. Restore it, or remove that line", path, use.Syntax.Start.Line, use.Path)
		} else if sizeOf(filepath.Join(used, "go.mod")) < 0 {
			return fmt.Errorf("%s:%d uses the folder %s, which has no go.mod. Add one, or remove that line", path, use.Syntax.Start.Line, use.Path)
		}
		if err := m.addModule(used); err != nil {
			return err
		}
	}
	return errors.Join(m.addReplacements(dir, work.Replace), m.addSums(path+".sum"), m.addVendor(dir, true))
}

func (m *scratchModule) addModule(dir string) error {
	path := filepath.Join(dir, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := m.checkGoMod(path, data); err != nil {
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
	m.given = append(m.given, mod.Module.Mod.Path)
	return errors.Join(m.addReplacements(dir, mod.Replace), m.use(mod.Module.Mod.Path, dir), m.addSums(filepath.Join(dir, "go.sum")))
}

// checkGoMod reads leniently, as a newer Go's file may have lines that are unknown here.
func (m *scratchModule) checkGoMod(path string, data []byte) error {
	mod, err := modfile.ParseLax(path, data, nil)
	if err != nil {
		return err
	}
	return m.checkGo(path, mod.Go)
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
			data, _ := os.ReadFile(filepath.Join(target, "go.mod")) // One that is missing matters only if it is used.
			if err := m.checkGoMod(filepath.Join(target, "go.mod"), data); err != nil {
				return err
			}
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

package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// FollowGoWork carries a go.work that the user has made in the scratch folder over
// to the go.mod there, which alone decides what cells import. The next Refresh builds what that changes.
func (b *Builder) FollowGoWork() error {
	text, _ := os.ReadFile(b.path("go.work")) // One that is missing uses nothing.
	if string(text) == b.goWork {
		return nil
	}
	b.goWork = string(text)
	file, err := modfile.Parse("go.mod", []byte(b.goMod()), nil)
	if err != nil {
		return err
	}
	if err := b.undoGoWork(file); err != nil {
		return err
	}
	before := replacements(file)
	m := &scratchModule{file: file, goVersion: b.tools.Version}
	if err := errors.Join(m.addSums(b.path("go.sum")), m.addGoWork(b.dir, text)); err != nil {
		return fmt.Errorf("go.work cannot be used: %w", err)
	}
	after := replacements(file)
	b.workAdded = slices.DeleteFunc(slices.Clone(after), func(r modfile.Replace) bool { return slices.Contains(before, r) })
	b.workHid = slices.DeleteFunc(before, func(r modfile.Replace) bool { return slices.Contains(after, r) })
	file.Cleanup()
	formatted, err := file.Format()
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(b.path("go.sum"), m.sums, 0o600), os.WriteFile(b.path("go.mod"), formatted, 0o600))
}

func (b *Builder) undoGoWork(file *modfile.File) (err error) {
	for _, r := range b.workAdded {
		err = errors.Join(err, file.DropReplace(r.Old.Path, r.Old.Version))
		if !slices.ContainsFunc(b.workHid, func(hidden modfile.Replace) bool { return hidden.Old.Path == r.Old.Path }) {
			err = errors.Join(err, file.DropRequire(r.Old.Path))
		}
	}
	for _, r := range b.workHid {
		err = errors.Join(err, file.AddReplace(r.Old.Path, r.Old.Version, r.New.Path, r.New.Version))
	}
	return err
}

func replacements(file *modfile.File) (all []modfile.Replace) {
	file.Cleanup()
	for _, r := range file.Replace {
		all = append(all, modfile.Replace{Old: r.Old, New: r.New})
	}
	return all
}

// addGoWork adds what the go.work of the scratch folder dir names, apart from that folder.
func (m *scratchModule) addGoWork(dir string, text []byte) error {
	work, err := modfile.ParseWork("go.work", text, nil)
	if err != nil {
		return err
	}
	for _, use := range work.Use {
		if used := absolute(dir, use.Path); filepath.Clean(used) != filepath.Clean(dir) {
			err = errors.Join(err, m.addModule(used))
		}
	}
	return errors.Join(err, m.addReplacements(dir, work.Replace))
}

// readerModule is the go.mod to which a Reader adds modules, so that the notebook's stays as it is.
const readerModule = "reader"

func (b *Builder) copyModuleForReader() error {
	sums, _ := os.ReadFile(b.path("go.sum")) // The go command writes those that are missing.
	return errors.Join(os.WriteFile(b.path(readerModule+".mod"), []byte(b.goMod()), 0o600), os.WriteFile(b.path(readerModule+".sum"), sums, 0o600))
}

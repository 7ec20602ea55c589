package export

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

func checkDestination(o Options) error {
	if o.Module != "" {
		if err := module.CheckImportPath(o.Module); err != nil {
			return fmt.Errorf("--module: %w", err)
		}
	}
	switch info, err := os.Stat(o.Dir); {
	case o.Dir == "":
		return errors.New("the folder for the module has an empty name")
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is a file, and a module needs a folder", o.Dir)
	}
	return nil
}

// deliver writes the files that differ. Unless it is forced, it writes none if one would be replaced.
func deliver(o Options, files map[string][]byte) error {
	var replaced, strangers []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		target := filepath.Join(o.Dir, name)
		switch info, err := os.Lstat(target); {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is in the way, and is not a plain file; nothing was written", target)
		default:
			if present, err := os.ReadFile(target); err == nil && bytes.Equal(present, files[name]) {
				files[name] = nil
			} else {
				replaced = append(replaced, name)
			}
		}
	}
	entries, _ := os.ReadDir(o.Dir) // It need not exist.
	for _, entry := range entries {
		if _, isOurs := files[entry.Name()]; !isOurs && strings.HasSuffix(entry.Name(), ".go") {
			strangers = append(strangers, entry.Name())
		}
	}
	if inTheWay := slices.Concat(replaced, strangers); len(inTheWay) > 0 && !o.Force {
		return fmt.Errorf("%s already has %s; nothing was written. Choose another folder, or add --force", o.Dir, firstFew(inTheWay))
	}
	maps.DeleteFunc(files, func(_ string, content []byte) bool { return content == nil })
	if err := writeAll(o.Dir, files); err != nil {
		return fmt.Errorf("cannot write the module: %w", err)
	}
	if len(strangers) > 0 {
		fmt.Fprintf(o.Log, "%s also has %s, which the notebook did not give and which may not build with it.\n", o.Dir, firstFew(strangers))
	}
	return nil
}

func firstFew(names []string) string {
	const few = 4
	if len(names) > few {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
	}
	return strings.Join(names, ", ")
}

func writeAll(dir string, files map[string][]byte) error {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := atomicfile.Write(filepath.Join(dir, name), files[name], 0o644); err != nil {
			return err
		}
	}
	return nil
}

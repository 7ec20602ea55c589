package ship

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gamebook/gamebook/kernel/internal/export"
)

// maxFileBytes is the most that the files of a game may take together.
const maxFileBytes = 256 << 20

// addFiles adds those that a notebook names, and those that the patterns match.
func (s *site) addFiles(files map[string][]byte, n export.Notebook) error {
	if err := readWithReferred(files, filepath.Dir(n.Path), n.Files); err != nil {
		return err
	}
	home := filepath.Dir(s.Paths[0])
	for _, pattern := range s.Embed {
		names, err := matching(os.DirFS(home), path.Clean(filepath.ToSlash(pattern)))
		if err != nil || len(names) == 0 {
			return fmt.Errorf("--embed %s matches no file in %s", pattern, home)
		}
		if err := readWithReferred(files, home, names); err != nil {
			return err
		}
	}
	return nil
}

// matching takes a folder for all in it, apart from what is hidden.
func matching(folder fs.FS, pattern string) (names []string, err error) {
	matches, err := fs.Glob(folder, pattern)
	for _, match := range matches {
		_ = fs.WalkDir(folder, match, func(name string, entry fs.DirEntry, err error) error { // What cannot be listed is not there.
			switch isHidden := name != "." && name != pattern && strings.HasPrefix(path.Base(name), "."); {
			case err != nil:
			case isHidden && entry.IsDir():
				return fs.SkipDir
			case !isHidden && !entry.IsDir():
				names = append(names, name)
			}
			return nil
		})
	}
	return names, err
}

// readInto follows no link out of dir.
func readInto(files map[string][]byte, dir string, names []string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }() // It was only read.
	size := int64(0)
	for _, content := range files {
		size += int64(len(content))
	}
	for _, name := range names {
		info, err := root.Stat(name)
		if err == nil && files[name] == nil {
			size += info.Size()
		}
		if size > maxFileBytes {
			return fmt.Errorf("with %s the game's files are past the limit of %d MiB", name, maxFileBytes>>20)
		}
		content, err := root.ReadFile(name)
		if err != nil {
			return fmt.Errorf("cannot put %s in the build: %w", name, err)
		}
		if other, isTaken := files[name]; isTaken && !bytes.Equal(other, content) {
			return fmt.Errorf("two notebooks name different files as %s", name)
		}
		files[name] = content
	}
	return nil
}

package standalone

import (
	"bytes"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gamebook/gamebook/internal/assets"
	"github.com/gamebook/gamebook/internal/atomicfile"
)

// enterFiles writes the game's files into dir, and makes that the working folder. One that the
// game has changed there stays, until a new build brings another.
func (s *site) enterFiles(dir string) error {
	files, err := fs.Sub(s.files, "_files")
	if err != nil {
		return err
	}
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) || err == nil && entry.IsDir() {
			return nil
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		target, stamp, sum := filepath.Join(dir, name), filepath.Join(dir+"-sums", name), checksum(content)
		written, _ := os.ReadFile(stamp) // Without one the file is written.
		if _, missing := os.Stat(target); missing == nil && bytes.Equal(written, sum) {
			return nil
		}
		return errors.Join(atomicfile.Write(target, content, 0o600), atomicfile.Write(stamp, sum, 0o600))
	})
	return errors.Join(err, os.MkdirAll(dir, 0o700), enter(dir))
}

// enter makes dir the notebook's folder.
func enter(dir string) error {
	defer assets.UseWorkingFolder()
	return os.Chdir(dir)
}

// checksum keeps no secret. Package crypto would add much to a web page.
func checksum(content []byte) []byte {
	sum := fnv.New128a()
	_, _ = sum.Write(content) // A hash takes all.
	return sum.Sum(nil)
}

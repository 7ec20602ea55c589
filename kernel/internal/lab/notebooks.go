package lab

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

const (
	tutorial = "pong.ipynb"
	// workingFolder is in the home folder, not the cache, because it holds the user's own work.
	workingFolder = "gamebook-notebooks"
)

// rootDir returns the absolute path of the folder to open.
func rootDir(dir string) (string, error) {
	if dir == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("no folder for the notebooks (%w): name one, as in `gamebook lab DIR`", err)
		}
		return filepath.Abs(filepath.Join(home, workingFolder))
	}
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("there is no folder %s. Create it, or leave it out to open the tutorial", dir)
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", fmt.Errorf("%s is a file. Name its folder: gamebook lab %s", dir, filepath.Dir(dir))
	}
	return filepath.Abs(dir)
}

// readBundle returns the bundled files by their paths, without the Go tests that sit among them.
func readBundle(bundle fs.FS) (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(bundle, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case !entry.IsDir() && !strings.HasSuffix(name, "_test.go"):
			files[name], err = fs.ReadFile(bundle, name)
		}
		return err
	})
	return files, err
}

// trustedNotebooks returns the texts to sign. They come from the bundle and never from a folder,
// so nothing that anyone else wrote or changed becomes trusted.
func trustedNotebooks(bundle fs.FS) ([]string, error) {
	files, err := readBundle(bundle)
	texts := []string{}
	for name, content := range files {
		if path.Ext(name) == ".ipynb" {
			texts = append(texts, string(content))
		}
	}
	return texts, err
}

// copyNotebooks puts the bundled files in dir, and replaces one only if it is exactly what an
// earlier call put there. recordFile remembers that; without it, every file is kept.
func copyNotebooks(bundle fs.FS, dir, recordFile string, notify func(string)) error {
	files, err := readBundle(bundle)
	if err != nil {
		return err
	}
	offered := map[string]string{}
	if text, err := os.ReadFile(recordFile); err == nil {
		_ = json.Unmarshal(text, &offered)
	}
	record := map[string]string{}
	for name, content := range files {
		target := filepath.Join(dir, filepath.FromSlash(name))
		record[name] = digest(content)
		info, err := os.Lstat(target)
		replace := errors.Is(err, fs.ErrNotExist)
		if err == nil && info.Mode().IsRegular() {
			present, err := os.ReadFile(target)
			if err != nil || bytes.Equal(present, content) {
				continue
			}
			replace = digest(present) == offered[name]
		}
		if replace {
			if err := atomicfile.Write(target, content, 0o644); err != nil {
				return err
			}
		} else if offered[name] != record[name] {
			notify(fmt.Sprintf("Kept your %s. Rename it to get the one that comes with this Gamebook.", name))
		}
	}
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return atomicfile.Write(recordFile, text, 0o600)
}

func digest(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12])
}

package store_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/widgets/store"
)

func TestErrorsNameNoFolder(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"damaged.json": "{", "newer.json": `{"format":9}`, "folder.json/x": "", "file": ""} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for name, folder := range map[string]string{"damaged": dir, "newer": dir, "folder": dir, "within": filepath.Join(dir, "file", "store")} {
		t.Setenv("GAMEBOOK_STORE", folder)
		_, loading := store.Load[int](name)
		if err := errors.Join(loading, store.Save(name, 1)); err == nil || strings.ContainsRune(err.Error(), filepath.Separator) {
			t.Errorf("%s: got %v, want an error with no path", name, err)
		}
	}
}

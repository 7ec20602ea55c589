// Package labextension holds what Gamebook adds to JupyterLab and Jupyter Notebook around a
// notebook's outputs. It is plain ES modules, in the form of a prebuilt extension.
package labextension

import (
	"crypto/sha256"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/gamebook/gamebook/internal/atomicfile"
)

//go:embed static
var static embed.FS

// name is also in entry.js.
const name = "gamebook"

// Write installs the extension in one of Jupyter's data folders, in place of any earlier one.
func Write(dataDir string) error {
	entries, err := fs.ReadDir(static, "static")
	if err != nil {
		return err
	}
	files, hash := map[string][]byte{}, sha256.New()
	for _, entry := range entries {
		content, err := static.ReadFile(path.Join("static", entry.Name()))
		if err != nil {
			return err
		}
		files[entry.Name()] = content
		hash.Write(content)
	}
	// Jupyter lets browsers keep these files for good, so each version has a folder of its own.
	version := fmt.Sprintf("static/%.6x", hash.Sum(nil))
	dir := filepath.Join(dataDir, "labextensions", name)
	if err := os.RemoveAll(filepath.Join(dir, "static")); err != nil {
		return err
	}
	for file, content := range files {
		if err := atomicfile.Write(filepath.Join(dir, version, file), content, 0o644); err != nil {
			return err
		}
	}
	manifest, err := json.Marshal(map[string]any{
		"name": name, "version": "1.0.0", "description": "Keeps Gamebook's games in sight",
		"jupyterlab": map[string]any{"extension": true, "_build": map[string]string{"load": version + "/entry.js", "extension": "./extension"}},
	})
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, "package.json"), manifest, 0o644)
}

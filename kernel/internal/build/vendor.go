package build

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// The go command reads only the main module's vendor folder, and the user's
// module is not the main one here. So each vendored module becomes a replacement.
// That needs a go.mod, which an overlay supplies without writing to the folder.
const (
	overlayFile = "overlay.json"
	overlayFlag = "-overlay=" + overlayFile
)

type vendoredModule struct{ path, version, goVersion string }

// addVendor uses the vendor folder of the module or workspace in dir, if it has one.
func (m *scratchModule) addVendor(dir string, isWorkspace bool) error {
	list := filepath.Join(dir, "vendor", "modules.txt")
	text, err := os.ReadFile(list)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if strings.HasPrefix(string(text), "## workspace") != isWorkspace {
		return nil // The go command ignores a folder of the other kind too.
	}
	for _, v := range vendoredModules(string(text)) {
		if slices.Contains(m.given, v.path) {
			continue
		}
		folder := filepath.Join(dir, "vendor", v.path)
		m.vendored[folder] = fmt.Sprintf("module %s\n\ngo %s\n", v.path, v.goVersion)
		err := errors.Join(m.checkGo(v.path+" in "+list, &modfile.Go{Version: v.goVersion}),
			m.file.AddRequire(v.path, v.version), m.file.AddReplace(v.path, "", folder, ""))
		if err != nil {
			return err
		}
	}
	return nil
}

// vendoredModules reads a modules.txt. It has "# PATH VERSION" for each module,
// then perhaps "## explicit; go VERSION", then its packages.
func vendoredModules(text string) (modules []vendoredModule) {
	for line := range strings.Lines(text) {
		switch words := strings.Fields(strings.ReplaceAll(line, ";", " ")); {
		case len(words) >= 3 && words[0] == "#" && words[2] != "=>":
			modules = append(modules, vendoredModule{words[1], words[2], "1.16"}) // What Go assumes without a go line.
		case len(words) >= 3 && words[0] == "##" && len(modules) > 0:
			if i := slices.Index(words[:len(words)-1], "go"); i >= 0 {
				modules[len(modules)-1].goVersion = words[i+1]
			}
		}
	}
	return modules
}

// writeOverlay makes the go command see a go.mod in each of some folders.
func (b *Builder) writeOverlay(goMods map[string]string) error {
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for folder, text := range goMods {
		file := b.path(fmt.Sprintf("vendored%d.mod", len(overlay.Replace)))
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			return err
		}
		overlay.Replace[filepath.Join(folder, "go.mod")] = file
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		return err
	}
	return os.WriteFile(b.path(overlayFile), text, 0o600)
}

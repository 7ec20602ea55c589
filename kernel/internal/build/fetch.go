package build

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Gonb is the module whose gonbui package the engine speaks to, and
// gonbVersion is the version of its protocol.
const (
	Gonb        = "github.com/janpfeifer/gonb"
	gonbVersion = "v0.11.4"
)

// Display is the package that gophernotes has built in.
const Display = Module + "/widgets/internal/display"

// goMod returns the scratch go.mod, or "" if it is gone.
func (b *Builder) goMod() string {
	text, _ := os.ReadFile(b.path("go.mod"))
	return string(text)
}

// Get is go get. The next Refresh builds what it has changed.
func (b *Builder) Get(ctx context.Context, modules []string, progress Progress) error {
	if i := slices.IndexFunc(modules, func(m string) bool { return strings.HasPrefix(m, "-") }); i >= 0 {
		return fmt.Errorf("%s is not a module", modules[i])
	}
	if err := b.checkSurroundings(ctx); err != nil {
		return err
	}
	_, err := b.goCommand(ctx, append([]string{"get", overlayFlag, "--"}, modules...), func(line string) {
		if module, ok := strings.CutPrefix(line, "go: downloading "); ok {
			progress("Fetching " + module)
		}
	})
	return err
}

func (b *Builder) pinGonb(ctx context.Context, paths []string, progress Progress) error {
	if b.readOnly || strings.Contains(b.goMod(), Gonb+" ") || !slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(p, Gonb+"/") }) {
		return nil
	}
	return b.Get(ctx, []string{Gonb + "/gonbui@" + gonbVersion}, progress)
}

// Forget makes the next builder in dir start with a new go.mod.
func Forget(dir string) error { return os.Remove(filepath.Join(dir, "go.mod")) }

// ImportPaths lists what can be imported with nothing fetched: the standard
// packages, Gamebook's, those of modules on disk, and the required modules.
func (b *Builder) ImportPaths() []string {
	paths := slices.Concat(b.standardPaths(), b.ownPaths())
	if mod, err := modfile.Parse("go.mod", []byte(b.goMod()), nil); err == nil {
		for _, replace := range mod.Replace {
			if replace.New.Version == "" && replace.Old.Path != Module {
				for _, dir := range publicPackages(os.DirFS(replace.New.Path), ".") {
					paths = append(paths, path.Join(replace.Old.Path, dir))
				}
			}
		}
		for _, require := range mod.Require {
			if require.Mod.Path != Module {
				paths = append(paths, require.Mod.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

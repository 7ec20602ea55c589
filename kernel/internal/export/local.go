package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// copyLocalModules puts what the staged module uses of modules on this machine into
// it. A replacement that led outside would leave its path in the program.
func (w *workshop) copyLocalModules(ctx context.Context, files map[string][]byte, isCopied func(dir string) bool) error {
	copies := map[string]string{} // the folder of each module's copy, by its path
	err := editModFile(files, func(mod *modfile.File) (err error) {
		isLocal := func(r *modfile.Replace) bool { return isCopied(r.New.Path) }
		for queue := slices.Clone(mod.Require); len(queue) > 0; queue = queue[1:] {
			wanted := queue[0].Mod
			for _, r := range mod.Replace {
				if !isLocal(r) || r.Old.Path != wanted.Path || r.Old.Version != "" && r.Old.Version != wanted.Version {
					continue
				}
				copies[wanted.Path] = path.Join("third_party", wanted.Path)
				requires, copyErr := w.copyModFile(r.New.Path, copies[wanted.Path], files)
				queue = append(queue, requires...)
				err = errors.Join(err, copyErr, mod.AddReplace(r.Old.Path, r.Old.Version, "./"+copies[wanted.Path], ""))
			}
		}
		for _, r := range mod.Replace {
			if isLocal(r) {
				err = errors.Join(err, mod.DropReplace(r.Old.Path, r.Old.Version))
			}
		}
		return err
	})
	if err != nil || len(copies) == 0 {
		return err
	}
	if err := w.copyPackages(ctx, copies, files); err != nil {
		return err
	}
	return writeAll(w.stageDir(), files)
}

// isVendored reports whether dir is in a vendor folder, where no replacement can lead.
func isVendored(dir string) bool {
	return filepath.IsAbs(dir) && slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), "vendor")
}

// copyModFile leaves out the replacements, which count only in a main module and may hold paths.
func (w *workshop) copyModFile(from, to string, files map[string][]byte) (requires []*modfile.Require, err error) {
	content, err := w.packages.GoMod(from)
	if err != nil {
		return nil, err
	}
	copied := map[string][]byte{"go.mod": content}
	err = editModFile(copied, func(mod *modfile.File) (err error) {
		requires = slices.Clone(mod.Require)
		for _, r := range mod.Replace {
			err = errors.Join(err, mod.DropReplace(r.Old.Path, r.Old.Version))
		}
		return err
	})
	files[to+"/go.mod"] = copied["go.mod"]
	return requires, err
}

// copyPackages copies only source files and what they embed.
func (w *workshop) copyPackages(ctx context.Context, copies map[string]string, files map[string][]byte) error {
	fields := "-json=ImportPath,Dir,Module,GoFiles,IgnoredGoFiles,IgnoredOtherFiles,SFiles,HFiles,SysoFiles,EmbedFiles"
	listing, err := w.goCommand(ctx, w.stageDir(), "list", "-e", "-deps", "-buildvcs=false", w.packages.OverlayFlag(), fields, "./...")
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		var p struct {
			ImportPath, Dir string
			Module          struct{ Path string }

			GoFiles, IgnoredGoFiles, IgnoredOtherFiles, SFiles, HFiles, SysoFiles, EmbedFiles []string
		}
		if err := decoder.Decode(&p); err != nil {
			return fmt.Errorf("reading the output of go list: %w", err)
		}
		if copies[p.Module.Path] == "" {
			continue
		}
		dir := copies[p.Module.Path] + strings.TrimPrefix(p.ImportPath, p.Module.Path)
		for _, name := range slices.Concat(p.GoFiles, p.IgnoredGoFiles, p.IgnoredOtherFiles, p.SFiles, p.HFiles, p.SysoFiles, p.EmbedFiles) {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			content, err := os.ReadFile(filepath.Join(p.Dir, name))
			if err != nil {
				return err
			}
			files[path.Join(dir, name)] = content
		}
	}
	return nil
}

package ship

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gamebook/gamebook/internal/atomicfile"
	"github.com/gamebook/gamebook/internal/play"
	"github.com/gamebook/gamebook/kernel/internal/markup"
	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

//go:embed web/*.js
var scripts embed.FS

// listName is the file in which a site lists what its build has written.
const listName = "gamebook-files.txt"

const browserDir = "widgets/internal/browser"

// Web builds a folder of static files, and returns its path.
func Web(ctx context.Context, o Options) (dir string, err error) {
	o.OS, o.Arch = "js", "wasm"
	s, err := readSite(o)
	if err != nil {
		return "", err
	}
	dir = cmp.Or(o.Output, strings.TrimSuffix(s.pages[0].name, ".html")+"-web")
	earlier, err := builtBefore(dir)
	if err != nil {
		return "", err
	}
	// Each game is a program of its own, so that a visitor loads only the one.
	mains := map[string][]page{}
	for i := range s.pages {
		mains[mainDir(i)] = s.pages[i : i+1]
		s.pages[i].Preview = nil
	}
	return dir, s.compile(ctx, mains, func(tools *toolchain.Toolchain, built map[string][]byte) error {
		files, err := s.sharedFiles(tools.Root)
		if err != nil {
			return err
		}
		for i, p := range s.pages {
			addPage(files, p, built[mainDir(i)])
		}
		files["index.html"] = files[s.pages[0].name]
		return replaceSite(dir, earlier, files)
	})
}

func mainDir(page int) string { return fmt.Sprintf("page%d/", page) }

func (s *site) sharedFiles(goRoot string) (map[string][]byte, error) {
	support, err := os.ReadFile(filepath.Join(goRoot, "lib", "wasm", "wasm_exec.js"))
	if err != nil {
		return nil, fmt.Errorf("this Go lacks its support for WebAssembly: %w", err)
	}
	files := map[string][]byte{"wasm_exec.js": support}
	for _, from := range []struct {
		fs.FS
		dir string
	}{{s.Files, browserDir}, {scripts, "web"}} {
		names, _ := fs.Glob(from, from.dir+"/*.js") // The pattern is valid.
		for _, name := range names {
			source, err := fs.ReadFile(from, name)
			if err != nil {
				return nil, err
			}
			files[path.Base(name)] = bytes.ReplaceAll(source, []byte("../../../../"+browserDir), []byte("."))
		}
	}
	return files, nil
}

// loading is on a page until its game has started. No module loads from a file, so the script is inline.
const loading = `<progress id="loading" aria-label="Loading the game" max="%d" value="0" data-game="%s" style="display: block; margin: 40vh auto 0; width: min(80%%, 20em)"></progress>
    <script>
      if (location.protocol === "file:") {
        document.querySelector("#loading").remove();
        document.querySelector("#banner").textContent = "A browser runs this game only from a web server. In this folder, run: python3 -m http.server --bind 127.0.0.1  Then open http://127.0.0.1:8000/";
      }
    </script>
    <main`

func addPage(files map[string][]byte, p page, program []byte) {
	packed := pack(program)
	name := fmt.Sprintf("%s-%.4x.game", strings.TrimSuffix(p.name, ".html"), sha256.Sum256(program))
	maps.Copy(files, play.StaticFiles(p.name, play.Head{Title: p.Title, Preview: markup.Preview(p.notebook)}))
	bar := fmt.Sprintf(loading, len(packed), html.EscapeString(url.QueryEscape(name)))
	files[name], files[p.name] = packed, bytes.Replace(files[p.name], []byte("<main"), []byte(bar), 1)
}

// builtBefore lists what an earlier build wrote in dir, which must be one's or else empty.
func builtBefore(dir string) ([]string, error) {
	list, err := os.ReadFile(filepath.Join(dir, listName))
	if err == nil {
		return slices.DeleteFunc(strings.Split(string(list), "\n"), func(name string) bool { return !filepath.IsLocal(name) }), nil
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil, nil
	}
	return nil, fmt.Errorf("%s is there already, and gamebook build did not make it: choose another name with -o", dir)
}

// replaceSite leaves alone what the user has added, such as a repository. Pages come last,
// so that each has its game at any moment.
func replaceSite(dir string, earlier []string, files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && !slices.Contains(earlier, name) {
			return fmt.Errorf("%s is in the way, and gamebook build did not make it", filepath.Join(dir, name))
		}
	}
	writeList := func(names []string) error {
		return atomicfile.Write(filepath.Join(dir, listName), []byte(strings.Join(names, "\n")+"\n"), 0o644)
	}
	if err := writeList(slices.Concat(earlier, names)); err != nil {
		return err
	}
	for _, arePages := range []bool{false, true} {
		for _, name := range names {
			if strings.HasSuffix(name, ".html") != arePages {
				continue
			}
			if err := atomicfile.Write(filepath.Join(dir, name), files[name], 0o644); err != nil {
				return err
			}
		}
	}
	for _, name := range earlier {
		if _, stays := files[name]; !stays {
			_ = os.Remove(filepath.Join(dir, name)) // One that stays does no harm.
		}
	}
	return writeList(names)
}

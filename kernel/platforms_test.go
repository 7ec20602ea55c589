package kernel

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Checking types from source is far quicker than a build, the more so without the
// bodies of the standard library's functions.
func TestBuildsForUnsupportedPlatforms(t *testing.T) {
	if testing.Short() {
		t.Skip("reads the standard library for other platforms")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	must(t, err)
	standard := filepath.Join(strings.TrimSpace(string(root)), "src")
	parse := func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
		if err == nil && strings.HasPrefix(name, standard) {
			for _, decl := range file.Decls {
				if fn, ok := decl.(*ast.FuncDecl); ok {
					fn.Body = nil
				}
			}
		}
		return file, err
	}
	for _, system := range []string{"darwin", "windows"} {
		loaded, err := packages.Load(&packages.Config{
			Mode:      packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax | packages.NeedModule,
			Dir:       "..",
			Env:       append(os.Environ(), "GOOS="+system, "CGO_ENABLED=0"),
			ParseFile: parse,
		}, ".")
		must(t, err)
		for p := range packages.Postorder(loaded) {
			if p.Module != nil && len(p.Errors) > 0 {
				t.Errorf("%s does not compile for %s: %v", p.ID, system, p.Errors)
			}
		}
	}
}

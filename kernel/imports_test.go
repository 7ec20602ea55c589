package kernel

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/gamebook/gamebook/"

func within(pkg string, trees []string) bool {
	return slices.ContainsFunc(trees, func(tree string) bool { return pkg == tree || strings.HasPrefix(pkg, tree+"/") })
}

// TestDirectionOfImports follows imports through any number of packages. Tests may import more.
func TestDirectionOfImports(t *testing.T) {
	// What cells import is linked into every one of them.
	heavy := []string{"net/http", "github.com/yuin/goldmark", "github.com/go-zeromq"}
	for _, rule := range []struct {
		tree         string
		deny, except []string
	}{
		{tree: "scene", deny: append([]string{"widgets", "kernel", "notebooks"}, heavy...)},
		{tree: "internal/tabs", deny: append([]string{"widgets", "kernel"}, heavy...)},
		{tree: "internal/play", deny: []string{"widgets", "kernel"}},
		{tree: "widgets", deny: append([]string{"kernel"}, heavy...)},
		{tree: "widgets/standalone", deny: []string{"kernel", "plugin"}},
		{
			tree:   "kernel/internal/host",
			deny:   append([]string{"kernel"}, heavy...),
			except: []string{"kernel/internal/host"},
		},
		{tree: "kernel/internal/engine", deny: []string{"kernel/internal/jupyter", "kernel/internal/wire", "github.com/go-zeromq"}},
	} {
		t.Run(rule.tree, func(t *testing.T) {
			out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "../"+rule.tree+"/...").CombinedOutput()
			if err != nil || !strings.HasPrefix(string(out), module+rule.tree) {
				t.Fatalf("go list: %v\n%s", err, out)
			}
			for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
				packages := strings.Fields(line)
				if packages[0] == "widgets/standalone" && rule.tree == "widgets" { // No cell links it.
					continue
				}
				for _, dependency := range packages[1:] {
					if within(dependency, rule.deny) && !within(dependency, rule.except) {
						t.Errorf("%s depends on %s", packages[0], dependency)
					}
				}
			}
		})
	}
}

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheShippingRecipesPassTheirLinters(t *testing.T) {
	slow(t)
	page, err := os.ReadFile(filepath.Join(moduleRoot, "docs", "shipping.md"))
	must(t, err)
	for language, command := range map[string][]string{
		"yaml":       {"actionlint", "publish.yml"},
		"dockerfile": {"dockerfile-utils", "lint", "Dockerfile"},
		"systemd":    {"systemd-analyze", "verify", "./pong.service"},
	} {
		_, rest, _ := strings.Cut(string(page), "```"+language+"\n")
		recipe, _, isThere := strings.Cut(rest, "```")
		if !isThere {
			t.Fatalf("the page has no block of %s", language)
		}
		dir := t.TempDir()
		recipe = strings.Replace(recipe, "/usr/local/bin/pong", "/bin/true", 1) // A unit's program must exist.
		must(t, os.WriteFile(filepath.Join(dir, command[len(command)-1]), []byte(recipe), 0o600))
		if findings := run(t, dir, nil, command...); findings != "" {
			t.Errorf("%s says: %s", command[0], findings)
		}
	}
}

package engine

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

func TestVendorFolder(t *testing.T) {
	t.Parallel()
	for kind, command := range map[string]string{"module": "mod", "workspace": "work"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			home := filepath.Join(dir, "mine")
			writeFiles(t, dir, map[string]string{
				"mine/go.mod": "module example.test/mine\ngo 1.24\n" +
					"require (\nexample.test/lib v1.0.0\nexample.test/lib/nested v1.0.0\nexample.test/unused v1.0.0\n)\n" +
					"replace (\nexample.test/lib => ../gone/lib\nexample.test/lib/nested => ../gone/nested\nexample.test/unused => ../gone/unused\n)\n",
				"mine/mine.go":    "package mine\nimport (\"example.test/lib\"; \"example.test/lib/nested\")\nvar Words = lib.Say() + nested.Say()\n",
				"gone/lib/go.mod": "module example.test/lib\ngo 1.22\n", "gone/lib/lib.go": says("lib", "original") + "func _() { for range 3 {} }\n",
				"gone/nested/go.mod": "module example.test/lib/nested\n", "gone/nested/nested.go": says("nested", ", nested"),
				"gone/unused/go.mod": "module example.test/unused\n",
			})
			if kind == "workspace" {
				writeFiles(t, home, map[string]string{"go.work": "go 1.24\nuse .\n"})
			}
			vendor := exec.Command("go", command, "vendor")
			vendor.Dir = home
			if output, err := vendor.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			check(t, os.RemoveAll(filepath.Join(dir, "gone")))
			writeFiles(t, home, map[string]string{"vendor/example.test/lib/lib.go": says("lib", "patched") + "func _() { for range 3 {} }\n"})

			s := newSession(t, Options{Dir: home})
			s.want("%env GOPROXY off\nimport \"example.test/mine\"\nimport \"example.test/lib\"\nfmt.Print(mine.Words, lib.Say())", "patched, nestedpatched")
			url, module := proxy(t)
			s.want("%env GOPROXY "+url+"\n%env GONOSUMDB example.test\n%get "+module+"@v1.0.0\nimport \""+module+"\"\nfmt.Print(far.Say(), lib.Say())", "v1.0.0patched")
			if _, err := os.Stat(filepath.Join(home, "vendor/example.test/lib/go.mod")); err == nil {
				t.Error("a go.mod was written into the vendor folder")
			}
		})
	}
}

func TestModuleNamedNotebook(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"go.mod": "module notebook\n", "top.go": says("notebook", "top"), "near/near.go": says("near", " near")})
	newSession(t, Options{Dir: dir}).want("import \"notebook\"\nimport \"notebook/near\"\nfmt.Print(notebook.Say(), near.Say())", "top near")
}

func TestModuleThatIsMadeLater(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	s := newSession(t, Options{Dir: dir})
	s.want("kept := `kept, `\nfmt.Print(kept)", "kept, ")
	writeFiles(t, dir, map[string]string{"go.mod": "module example.test/mine\n", "mine.go": says("mine", "mine")})
	s.want("import \"example.test/mine\"\nfmt.Print(kept, mine.Say())", "kept, mine")
}

func TestModulesTurnedOff(t *testing.T) {
	t.Setenv("GO111MODULE", "off")
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"go.mod": "module example.test/mine\n", "mine.go": says("mine", "mine")})
	newSession(t, Options{Dir: dir}).want("import \"example.test/mine\"\nfmt.Print(mine.Say(), os.Getenv(`GO111MODULE`))", "mineoff")
}

func TestUnusableModuleIsNamedUntilMended(t *testing.T) {
	t.Parallel()
	sound := map[string]string{
		"go.work": "go 1.24\nuse ./a\n", "a/go.mod": "module example.test/a\nreplace example.test/b => ../b\n",
		"a/a.go": says("a", "from a"), "b/go.mod": "module example.test/b\n", "plain/keep": "",
	}
	newer := " needs go1.999.0, but cells are compiled by " + toolchain.Running()
	for _, fault := range []struct{ name, file, text, want string }{
		{"newer go.mod", "a/go.mod", "module example.test/a\ngo 1.999.0\nnovelty on\n", "a/go.mod" + newer},
		{"newer replacement", "b/go.mod", "module example.test/b\ngo 1.999.0\n", "b/go.mod" + newer},
		{"newer go.work", "go.work", "go 1.999.0\nuse ./a\n", "go.work" + newer},
		{"missing folder", "go.work", "go 1.24\nuse ./a\nuse ./gone\n", "go.work:3 uses the folder ./gone, which does not exist"},
		{"no module in folder", "go.work", "go 1.24\nuse ./plain\n", "go.work:2 uses the folder ./plain, which has no go.mod"},
	} {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFiles(t, dir, sound)
			writeFiles(t, dir, map[string]string{fault.file: fault.text})
			s := newSession(t, Options{Dir: dir})
			s.want("%env GOPROXY off\nkept := hex.EncodeToString([]byte{1})\nfmt.Print(kept)", "01")
			for _, code := range []string{`import "example.test/a"`, "%get example.test/far"} {
				_, err := s.try(t.Context(), "", code)
				wantError(t, err, fault.want)
			}
			writeFiles(t, dir, sound)
			s.want("import \"example.test/a\"\nfmt.Print(a.Say(), kept)", "from a01")
		})
	}
}

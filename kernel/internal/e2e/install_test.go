package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	builder "github.com/gamebook/gamebook/kernel/internal/build"
	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// installFromGit commits the working tree to a repository of its own, and has `go install` fetch it
// from there. It returns the program, and leaves none of its sources.
func installFromGit(t *testing.T) string {
	t.Helper()
	repository, modules, bin := t.TempDir(), t.TempDir(), t.TempDir()
	for name := range strings.Lines(run(t, moduleRoot, nil, "git", "ls-files", "--cached", "--others", "--exclude-standard")) {
		name = strings.TrimSuffix(name, "\n")
		if data, err := os.ReadFile(filepath.Join(moduleRoot, name)); !os.IsNotExist(err) {
			must(t, err)
			must(t, os.MkdirAll(filepath.Join(repository, filepath.Dir(name)), 0o700))
			must(t, os.WriteFile(filepath.Join(repository, name), data, 0o600))
		}
	}
	goEnv := func(name string) string { return strings.TrimSpace(run(t, "", nil, "go", "env", name)) }
	env := []string{
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + repository + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + builder.Module,
		"GOBIN=" + bin, "GOMODCACHE=" + modules, "GOFLAGS=" + goEnv("GOFLAGS") + " -modcacherw",
		// Other modules come from the cache of this test's own build, or else as usual.
		"GONOPROXY=" + builder.Module, "GOSUMDB=off", "GOPROXY=file://" + goEnv("GOMODCACHE") + "/cache/download," + goEnv("GOPROXY"),
	}
	run(t, repository, env, "git", "init")
	run(t, repository, env, "git", "add", "--force", ".")
	run(t, repository, env, "git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--message", "All")
	run(t, repository, env, "git", "tag", "v0.99.0")
	run(t, bin, env, "go", "install", builder.Module+"@v0.99.0")
	must(t, os.RemoveAll(repository))
	must(t, os.RemoveAll(modules))
	return filepath.Join(bin, "gamebook")
}

func TestInstalledFromGit(t *testing.T) {
	slow(t)
	program := installFromGit(t)
	if version := run(t, "", nil, program, "version"); !strings.Contains(version, "0.99.0") {
		t.Errorf("the version is %s", version)
	}
	env := append(install(t, program), "XDG_CACHE_HOME="+t.TempDir(), "GOMODCACHE="+t.TempDir(), "GOFLAGS=-modcacherw")
	checkTutorial(t, runNotebook(t, env, tutorial, "2"))

	cmd := exec.Command(program, "play", "--no-browser", "tug.ipynb")
	cmd.Dir, cmd.Env = t.TempDir(), append(os.Environ(), env...)
	writeTug(t, cmd.Dir)
	link, browser := labtest.Start(t, cmd).URL().String(), startBrowser(t)
	left, right := visit(t, browser, link, false), visit(t, browser, link, false)
	left.MustElementR("button", "Join").MustClick()
	left.awaitText("secret of seat 0")
	right.MustElementR("button", "Join").MustClick()
	left.awaitText("Ready")
	left.Keyboard.MustType(input.Space, input.ArrowLeft)
	right.awaitKnot(190)
}

package lab

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestWhatTheServerImportsIsRequired(t *testing.T) {
	standard := strings.Fields("contextlib importlib json os pathlib signal sys threading time typing")
	env := environmentIn(t.TempDir())
	for _, commands := range [][][]string{condaCommands("conda", env), uvCommands("uv", env), venvCommands("python3", env)} {
		install := strings.Join(commands[len(commands)-1], " ")
		for _, match := range regexp.MustCompile(`(?m)^(?:import|from) (\w+)`).FindAllStringSubmatch(serverScript, -1) {
			if !slices.Contains(standard, match[1]) && !strings.Contains(install, " "+match[1]) {
				t.Errorf("%s is not in: %s", match[1], install)
			}
		}
	}
}

func TestOnlyItsOwnPackagesOutdateAnEnvironment(t *testing.T) {
	env := environmentIn(t.TempDir())
	write(t, env.marker(), strings.Join(condaPackages, "\n")+"\njupyterlab>=4.4,<5\njupyter-collaboration>=4.1,<5\nanywidget>=0.9,<1\n")
	if env.installed() {
		t.Error("what pip installed from earlier ranges is kept")
	}
	must(t, os.Mkdir(filepath.Join(env.dir, "conda-meta"), 0o700))
	if !env.installed() {
		t.Error("what conda installed is set up again for a change to pip's ranges")
	}
}

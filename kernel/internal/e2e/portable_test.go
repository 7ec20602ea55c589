package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
)

// withoutPlugins takes the route of macOS and Windows, with no C compiler.
var withoutPlugins = []string{"GAMEBOOK_PLUGINS=off", "CC=/nowhere"}

func TestPlayFollowsItsFileByBuilding(t *testing.T) {
	slow(t)
	data, err := os.ReadFile(tug)
	must(t, err)
	path := filepath.Join(t.TempDir(), "tug.md")
	save := func(strength string) {
		must(t, os.WriteFile(path, []byte(strings.Replace(string(data), "10.0", strength, 1)), 0o600))
	}
	save("10.0")
	play, _ := startPlay(t, withoutPlugins, "--watch", path)
	browser := startBrowser(t)
	left, right := visit(t, browser, play.URL().String(), false), visit(t, browser, play.URL().String(), true)
	left.awaitText("strength 10")
	save("20.0")
	left.awaitText("strength 20")
	right.awaitText("strength 20")

	save("twenty")
	play.Await("the error", func() bool { return strings.Contains(play.Output(), "cell[1]:1:18: undefined: twenty") })
	left.MustElementR("button", "Join").MustClick()
	left.awaitText("secret of seat 0")
	right.MustElementR("button", "Join").MustTap()
	left.awaitText("Ready")
	left.Keyboard.MustType(input.Space, input.ArrowLeft)
	right.awaitKnot(180)

	started := play.Descendants()
	if status := play.Signal(os.Interrupt); status != 0 || len(started) == 0 {
		t.Errorf("Ctrl-C gave the status %d, with the processes %v", status, started)
	}
	for _, process := range started {
		if process.Running() {
			t.Errorf("%v is still running", process)
		}
	}
}

func TestRunByBuilding(t *testing.T) {
	slow(t)
	notebook := writeProject(t)
	if printed := run(t, "", withoutPlugins, gamebook(t), "run", notebook); !strings.Contains(printed, "first level 7 3") {
		t.Errorf("it printed:\n%s", printed)
	}
	notes := filepath.Join(t.TempDir(), "notes.md")
	for skipped, want := range map[string]string{"fmt.Println(40 + 2)": "42\nend", "missing()": "left out, as they cannot be built.\nend"} {
		must(t, os.WriteFile(notes, []byte("```go skip-build\n"+skipped+"\n```\n```go\nfmt.Println(`end`)\n```\n"), 0o600))
		if printed := run(t, "", withoutPlugins, gamebook(t), "run", notes); !strings.Contains(printed, want) {
			t.Errorf("with %s it printed:\n%s", skipped, printed)
		}
	}
}

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// buildCells builds a notebook of that name from the code of its cells.
func buildCells(t testing.TB, name string, cells ...string) (program string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, name+".md"), []byte("```go\n"+strings.Join(cells, "\n```\n\n```go\n")+"\n```\n"), 0o600))
	run(t, dir, nil, gamebook(t), "build", name+".md")
	return filepath.Join(dir, name)
}

// A copyOfGame is a built program that is running.
type copyOfGame struct {
	*labtest.Launcher
	process *os.Process
	link    string
}

func startBuilt(t testing.TB, program string, args ...string) copyOfGame {
	t.Helper()
	cmd := exec.Command(program, append(args, "--no-browser")...)
	cmd.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
	launcher := labtest.Start(t, cmd)
	return copyOfGame{launcher, cmd.Process, launcher.URL().String()}
}

func (c copyOfGame) awaitOutput(text string) {
	c.Await(text, func() bool { return strings.Contains(c.Output(), text) })
}

func TestAMatchSurvivesAKillAndANewBuild(t *testing.T) {
	slow(t)
	data, browser := t.TempDir(), startBrowser(t)
	program := buildCells(t, "tally", tallyRules, tallyHall)
	game := startBuilt(t, program, "--data", data)
	ann := visit(t, browser, game.link, false)
	invitation := ann.makeRoom()
	ann.joinAs("Ann")
	ann.awaitText("secret of seat 0")
	bo := visit(t, browser, invitation, false)
	bo.joinAs("Bo")
	bo.pressIn()
	ann.awaitText("presses [0 1]")

	second, err := exec.Command(program, "--data", data, "--no-browser").CombinedOutput()
	if err == nil || !strings.Contains(string(second), "another program is using") {
		t.Errorf("a second program on the folder ended with %v, and printed %s", err, second)
	}

	// Rooms are apart, even for a guest who knows the id of a control in another.
	_, code, _ := strings.Cut(invitation, "#room=")
	watcher, stranger := startGuest(t, always(game.link), "watcher", code, nil), startGuest(t, always(game.link), "stranger", "", nil)
	watcher.await("presses [0 1]")
	stranger.newRoom()
	stranger.sendTo(watcher.control("lobby"), `"type":"on","joined":true,"name":"Mo"`)
	stranger.send("lobby", `"type":"on","joined":true`)
	stranger.await("secret of seat 0")
	if text := watcher.text() + stranger.text(); strings.Contains(text, "waiting 1") || strings.Count(text, "secret") != 1 {
		t.Errorf("something has crossed between rooms: %s", text)
	}

	next := buildCells(t, "tally", changedTally, tallyHall)
	bo.MustClose()
	game.Signal(os.Kill)
	if again := startBuilt(t, next, "--data", data); again.link != game.link {
		t.Fatalf("the link %s became %s", game.link, again.link)
	}
	ann.awaitText("new presses [0 1]")
	ann.awaitText("secret of seat 0")
	ann.pressIn()
	bo = visit(t, browser, game.link, true)
	bo.awaitText("secret of seat 1")
	bo.awaitText("new presses [1 1]")
	bo.screenshot("rooms-after-a-kill")
}

// A program with no hall is one room. Its timer's message has a type that the state does not name.
const eggTimer = `type ring struct{ word string }

type Egg struct {
	ticks int
	said  string
}

func (e *Egg) Handle(c *actor.Context, msg any) {
	switch msg := msg.(type) {
	case widgets.Tick:
		e.ticks++
	case widgets.KeyDown:
		c.After(3*time.Second, ring{msg.Key})
	case ring:
		e.said = msg.word
	}
}

func (e *Egg) View() any { return fmt.Sprintf("ticks=%d. said=%s.", e.ticks, e.said) }`

func TestAGameWithAnIntervalLosesAtMostASecond(t *testing.T) {
	slow(t)
	data := t.TempDir()
	program := buildCells(t, "egg", eggTimer, "keys := widgets.NewKeyboard()\nwidgets.Column(keys, actor.Start(&Egg{}, keys, widgets.Interval(time.Second/10)))")
	game := startBuilt(t, program, "--data", data)
	guest := startGuest(t, always(game.link), "cook", "", nil)
	guest.await("ticks=")
	guest.press("done")
	guest.await("ticks=20.")
	game.Signal(os.Kill)
	guest.stop()

	game = startBuilt(t, program, "--data", data)
	first := make(chan string, 1)
	guest = startGuest(t, always(game.link), "cook", "", func(text string) {
		if len(first) == 0 {
			first <- regexp.MustCompile(`ticks=\d+`).FindString(text)
		}
	})
	guest.await("said=done.")
	var ticks int
	if _, err := fmt.Sscanf(<-first, "ticks=%d", &ticks); err != nil || ticks < 10 {
		t.Errorf("after a kill at 20 ticks the game went on from %d (%v), want 10 or more", ticks, err)
	}

	game.Signal(os.Interrupt)
	path := filepath.Join(data, "rooms.db")
	damaged := []byte(strings.Repeat("not a database ", 2000))
	must(t, os.WriteFile(path, damaged, 0o600))
	printed, err := exec.Command(program, "--data", data, "--no-browser").CombinedOutput()
	if kept, _ := os.ReadFile(path); err == nil || !strings.Contains(string(printed), "cannot be read") || string(kept) != string(damaged) {
		t.Errorf("with a damaged file the program ended with %v, printed %s, and left %d bytes", err, printed, len(kept))
	}
}

// soloCounter gives each visitor a count of their own clicks.
const soloCounter = "```go\n" + `type Clicks struct{ n int }

func (g *Clicks) Handle(*actor.Context, any) { g.n++ }
func (g *Clicks) View() any { return fmt.Sprint("clicks ", g.n, ".") }

rooms.Solo(func(rooms.Room) any {
	more := widgets.NewButton("More")
	return widgets.Column(more, actor.Start(&Clicks{}, more))
})` + "\n```\n"

func TestSoloRooms(t *testing.T) {
	slow(t)
	path, browser := filepath.Join(t.TempDir(), "solo.md"), startBrowser(t)
	must(t, os.WriteFile(path, []byte(soloCounter), 0o600))
	playApart := func(t *testing.T, link string) *tab {
		ann := visit(t, browser, link, false)
		ann.MustElementR("button", "^More$").MustClick()
		ann.awaitText("clicks 1.")
		visit(t, browser, link, false).awaitText("clicks 0.")
		ann.MustReload()
		ann.awaitText("clicks 1.")
		return ann
	}
	t.Run("under play", func(t *testing.T) {
		game, _ := startPlay(t, nil, path)
		playApart(t, game.URL().String())
	})
	t.Run("in a web build", func(t *testing.T) { playApart(t, serveSite(t, build(t, "--web", path))+"a/") })
	t.Run("over a save under play --data", func(t *testing.T) {
		game, _ := startPlay(t, nil, "--data", t.TempDir(), "--watch", path)
		ann := playApart(t, game.URL().String())
		must(t, os.WriteFile(path, []byte(strings.Replace(soloCounter, `"clicks "`, `"taps "`, 1)), 0o600))
		ann.awaitText("taps 1.")
	})
}

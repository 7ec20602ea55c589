package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// snakeRig adds two keys. F puts the food in the snake's way, as a test on a busy
// machine cannot time a turn. X saves a result of 1 over and over.
const snakeRig = `type Rigged struct{ Game }

func (g *Rigged) Handle(c *actor.Context, msg any) {
	switch key, _ := msg.(widgets.KeyDown); key.Key {
	case "f":
		next := g.round.Snake // A copy, on which Aim may take a waiting turn.
		g.round.Food = next.Aim().Wrap()
	case "x":
		g.round.Score = 1
		g.finish()
		c.After(time.Millisecond, key)
	}
	g.Game.Handle(c, msg)
}

`

func riggedSnake(t testing.TB) string {
	t.Helper()
	return gameEdited(t, "snake", "rooms.Solo(func", snakeRig+"rooms.Solo(func", "actor.Start(state,", "actor.Start(&Rigged{*state},")
}

func TestSnakeKeepsItsScores(t *testing.T) {
	store, rigged := t.TempDir(), riggedSnake(t)
	game := startGame(t, rigged, store)
	playSnakeTwice(game)
	played := readSnakeRecords(t, store)
	if played.Games != 2 || played.Points == 0 || !played.Top[0].Settings.Wrap {
		t.Fatalf("after two games the store has %+v", played)
	}
	restart := func(path string, want snakeRecords) player {
		game.Launcher, game.pid = startPlay(t, []string{"GAMEBOOK_STORE=" + store}, path)
		p := game.enter(false)
		p.sees(fmt.Sprint("Best ", played.Top[0].Score))
		p.sees(fmt.Sprintf("Games %d, points %d,", want.Games, want.Points))
		return p
	}

	if status := game.Signal(os.Interrupt); status != 0 {
		t.Fatalf("Ctrl-C gave the status %d", status)
	}
	p := restart(rigged, played)
	p.clickScene(210, 25)
	p.Keyboard.MustType(input.KeyX)
	game.Await("ten writes", func() bool { return readSnakeRecords(t, store).Games >= 12 })
	before := readSnakeRecords(t, store)
	killWhileExists(game, filepath.Join(store, ".snake.partial"))
	after := readSnakeRecords(t, store)
	if after.Games < before.Games || after.Points-played.Points != after.Games-played.Games {
		t.Fatalf("the store had %+v, and after the kill %+v", before, after)
	}

	// Neither the dead writer's lock nor its file is in the next one's way.
	p = restart(gameFile("snake"), after)
	p.control("Play").MustClick()
	p.sees(fmt.Sprintf("Games %d,", after.Games+1))
	if last := readSnakeRecords(t, store); last.Games != after.Games+1 {
		t.Errorf("one game after %+v, the store has %+v", after, last)
	}
}

// playSnakeTwice has no walls in its first game, so that nothing depends on when input arrives.
// It plays in a phone that has keys, beside a second visitor whose game must stay as it is.
func playSnakeTwice(game *arcade) {
	other, phone := game.enter(false), game.enter(true)
	other.screenshot("snake-start")
	phone.screenshot("snake-phone-start")
	phone.clickScene(210, 25)
	phone.Keyboard.MustType(input.KeyW, input.Space)
	phone.sees("Wrap, normal")
	phone.Keyboard.MustType(input.KeyF)
	phone.await("a point", "!"+gameOutput+`.textContent.includes("Score 0")`)
	phone.Keyboard.MustType(input.ArrowDown)
	labtest.Await(game.t, "an arrow to turn the snake", func() bool { return phone.snakeWay() == [2]int{0, 1} })
	phone.MustEval(`() => document.activeElement.blur()`)
	phone.sees("Paused")
	phone.screenshot("snake-phone-paused")

	one, two := phone.at(60, 300), phone.at(360, 300)
	phone.Touch.MustStart(&proto.InputTouchPoint{X: one.X, Y: one.Y, ID: new(1.0)}, &proto.InputTouchPoint{X: two.X, Y: two.Y, ID: new(2.0)}).MustEnd()
	phone.await("two fingers to resume", "!"+gameOutput+`.textContent.includes("Paused")`)
	from := phone.at(200, 150)
	labtest.Await(game.t, "a swipe to turn the snake", func() bool { // One that the machine delays is only a drag.
		phone.Touch.MustStart(&proto.InputTouchPoint{X: from.X, Y: from.Y})
		phone.Touch.MustMove(&proto.InputTouchPoint{X: from.X - 60, Y: from.Y}).MustEnd()
		return phone.snakeWay() == [2]int{-1, 0}
	})

	phone.clickScene(210, 25)
	labtest.Await(game.t, "the snake to bite itself", func() bool {
		phone.Keyboard.MustType(input.KeyF, input.ArrowDown, input.ArrowLeft, input.ArrowUp, input.ArrowRight)
		time.Sleep(100 * time.Millisecond) // Keys past a guest's rate would queue, and all later input behind them.
		return phone.MustEval(`() => ` + gameOutput + `.textContent.includes("A new high score!")`).Bool()
	})
	phone.sees("Game over")
	phone.control("Walls").MustTap()
	phone.sees("Walls, normal")
	phone.control("Play").MustTap()
	phone.sees("Games 2,")
	phone.screenshot("snake-phone-end")
	other.expect("a game that nobody has played", `/Score 0.*Best 0/s.test(`+gameOutput+`.textContent)`)
}

func (p player) clickScene(x, y float64) {
	point := p.at(x, y)
	p.Mouse.MustMoveTo(point.X, point.Y).MustClick(proto.InputMouseButtonLeft)
}

// snakeWay returns the direction in which the snake's head points.
func (p player) snakeWay() (way [2]int) {
	p.t.Helper()
	must(p.t, p.MustEval(`() => {
		const {a, b} = `+gamePicture+`.querySelector('circle[r="9.5"]').getCTM();
		return [a, b].map((part) => Math.round(part / Math.hypot(a, b)));
	}`).Unmarshal(&way))
	return way
}

type snakeRecords struct {
	Games, Points int
	Top           []struct {
		Score    int
		Settings struct{ Wrap bool }
	}
}

func readSnakeRecords(t testing.TB, store string) snakeRecords {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(store, "snake.json"))
	must(t, err)
	var file struct{ Value snakeRecords }
	must(t, json.Unmarshal(data, &file))
	return file.Value
}

// gameWith returns the path of a copy of a game, without its tests and with one more cell.
func gameWith(t testing.TB, name, code string) string {
	t.Helper()
	return copyGame(t, name, func(cells []any) []any {
		return append(cells, map[string]any{"id": "added", "cell_type": "code", "source": []string{code}})
	})
}

// gameEdited is like gameWith, but replaces text in the game's own cells, given pairs of old and new.
func gameEdited(t testing.TB, name string, pairs ...string) string {
	t.Helper()
	return copyGame(t, name, func(cells []any) []any {
		for pair := range slices.Chunk(pairs, 2) {
			found := false
			for _, cell := range cells {
				lines := cell.(map[string]any)["source"].([]any)
				for i, line := range lines {
					lines[i] = strings.ReplaceAll(line.(string), pair[0], pair[1])
					found = found || lines[i] != line
				}
			}
			if !found {
				t.Fatalf("%s has no line with %q", name, pair[0])
			}
		}
		return cells
	})
}

func copyGame(t testing.TB, name string, change func(cells []any) []any) string {
	t.Helper()
	data, err := os.ReadFile(gameFile(name))
	must(t, err)
	var notebook map[string]any
	must(t, json.Unmarshal(data, &notebook))
	cells := slices.DeleteFunc(notebook["cells"].([]any), func(cell any) bool {
		return cell.(map[string]any)["source"].([]any)[0] == "%test\n"
	})
	notebook["cells"] = change(cells)
	data, err = json.Marshal(notebook)
	must(t, err)
	path := filepath.Join(t.TempDir(), name+".ipynb")
	must(t, os.WriteFile(path, data, 0o600))
	copyGameFiles(t, name, filepath.Dir(path))
	return path
}

// killWhileExists freezes the game's processes until it catches them with the file
// in place, and kills them there.
func killWhileExists(game *arcade, path string) {
	processes := append(game.Descendants(), labtest.Process{ID: game.pid})
	send := func(signal syscall.Signal) {
		for _, process := range processes {
			_ = syscall.Kill(process.ID, signal) // It may have ended.
		}
	}
	defer send(syscall.SIGKILL)
	labtest.Await(game.t, "the middle of a write", func() bool {
		send(syscall.SIGSTOP)
		labtest.Await(game.t, "all threads to stop", func() bool { return !slices.ContainsFunc(processes, hasLiveThread) })
		_, err := os.Stat(path)
		if err != nil {
			send(syscall.SIGCONT)
		}
		return err == nil
	})
}

func hasLiveThread(process labtest.Process) bool {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", process.ID)) // The pattern is well formed.
	return slices.ContainsFunc(threads, func(path string) bool {
		status, err := os.ReadFile(path)
		return err == nil && !strings.Contains(string(status), "State:\tT") && !strings.Contains(string(status), "State:\tZ")
	})
}

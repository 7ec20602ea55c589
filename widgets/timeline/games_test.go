package timeline_test

import (
	"encoding/json"
	"image/color"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/internal/assets/assetstest"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/timeline"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// A scroller walks over a long floor, with a camera on it.
type scroller struct {
	x      float64
	held   widgets.Held
	aim    scene.Vec
	scores map[string]int8
}

func (s *scroller) Handle(_ *actor.Context, msg any) {
	s.held.Handle(msg)
	switch msg := msg.(type) {
	case widgets.Tick:
		s.x += 10 * s.held.Stick("Left").X
	case widgets.PointerDown:
		s.aim = msg.World
	}
}

func (s *scroller) View() any {
	sheet := scene.Sheet{URL: "a.png", W: 10, H: 10}
	return scene.New(100, 20, scene.Camera{X: s.x, Y: 10, Objects: []scene.Renderer{
		scene.Tiles{Sheet: sheet, Y: 10, Rows: [][]int{make([]int, 100)}}, scene.Rect{W: 5, H: 5}, scene.Sprite{Sheet: sheet, N: int(s.x/10) % 2, X: s.x},
	}})
}

func startScroller(t *testing.T) (*actor.Actor, *timeline.Timeline, *widgetstest.Tab, *widgetstest.Pad) {
	assetstest.Folder(t, "a.png", assetstest.PNG(20, 10, color.Black))
	pads, clock, tab := widgets.NewGamepad(), widgetstest.NewClock(t, time.Second/10), widgetstest.NewTab(t)
	game := actor.Start(&scroller{scores: map[string]int8{"Bo": 1}}, pads, clock, widgets.NewPointer())
	t.Cleanup(game.Stop)
	tl, pad := timeline.New(game), tab.Plug(pads)
	pad.Move("Left", 1, 0)
	pad.Down("A")
	clock.Advance(20)
	return game, tl, tab, pad
}

func stateOf(t *testing.T, game *actor.Actor) scroller {
	s, err := actor.Call(game, func(s *scroller) scroller { return *s })
	must(t, err)
	return s
}

func TestTrailsFilmsAndPointersAreInTheWorld(t *testing.T) {
	game, tl, tab, _ := startScroller(t)
	tab.Touch(game, 60, 5).Lift()
	if aim := stateOf(t, game).aim; aim != (scene.Vec{X: 210, Y: 5}) {
		t.Errorf("the touch was at %v", aim)
	}
	must(t, tl.SaveSVG("film.svg", -1, tl.Len()))
	film, err := os.ReadFile("film.svg")
	must(t, err)
	for text, want := range map[string]int{"data:image/png": 1, "data-sprite": 25, `<animateTransform type="translate"`: 2, `attributeName="x"`: 1} {
		if got := strings.Count(string(film), text); got != want {
			t.Errorf("the film has %s %d times, want %d", text, got, want)
		}
	}

	must(t, tl.Seek(18))
	_, trail, _ := strings.Cut(tab.View(game).SVG, "data-trail")
	for text, want := range map[string]int{"data-sprite": 5, "translate(-100 0)": 5, "translate(200 0)": 1, `width="5"`: 0} {
		if got := strings.Count(trail, text); got != want {
			t.Errorf("the trail has %s %d times, want %d:\n%s", text, got, want, trail)
		}
	}
}

func TestHeldRewindsAndAPadIsRecorded(t *testing.T) {
	game, tl, _, pad := startScroller(t)
	must(t, tl.Save("pad.json", -1, tl.Len()))
	recording, err := timeline.Load("pad.json", &scroller{})
	must(t, err)
	recording.Replay()
	must(t, recording.Diff())

	pad.Unplug()
	must(t, tl.Seek(5))
	if held := stateOf(t, game).held; !held.Button("A") || held.Stick("Left").X != 1 {
		t.Errorf("after a seek it holds %+v", held)
	}
	must(t, tl.Resume())
	if held := stateOf(t, game).held; held.Button("A") || held.Stick("Left").X != 0 {
		t.Errorf("with the pad gone it holds %+v", held)
	}
}

func TestInspectFollowsTheTimelineAndItsEditsAreRecorded(t *testing.T) {
	game, tl, tab, _ := startScroller(t)
	inspector := widgets.Inspect(game)
	text := func() string {
		tl.Len() // waits for the actor
		return tab.View(inspector).Text
	}
	act := func(action tree.Action, name, value string) {
		data, _ := json.Marshal(tree.Of(inspector).Pictures()[0].State)
		id := regexp.MustCompile(`"id":"(\w+)","depth":\d,"name":"[\\"]*` + name).FindSubmatch(data)[1]
		tree.Of(inspector).Input(tree.Input{Action: action, Name: string(id), Value: value})
		tl.Len()
	}
	act(tree.Click, "scores", "")
	act(tree.Change, "Bo", "100")
	act(tree.Change, "Bo", "300")
	act(tree.Change, "x", "NaN")
	if got := text(); !strings.Contains(got, "x: 200\n") || !strings.Contains(got, `"Bo": 100`) {
		t.Errorf("it shows %s", got)
	}
	must(t, tl.Seek(5))
	if got := text(); !strings.Contains(got, "x: 20\n") || !strings.HasSuffix(got, `"Bo": 1`) {
		t.Errorf("after a seek it shows %s", got)
	}
	must(t, tl.Replay())
	if got := stateOf(t, game).scores["Bo"]; got != 100 {
		t.Errorf("after a replay the score is %d", got)
	}
}

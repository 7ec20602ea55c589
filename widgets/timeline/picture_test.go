package timeline_test

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/timeline"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

const tick = 50 * time.Millisecond

type runner struct {
	x, luck int
	stride  *int
	private bool
}

func (r *runner) Handle(c *actor.Context, _ any) { r.x, r.luck = r.x+*r.stride, c.Rand().Int() }

func (r *runner) picture(fill string) scene.Scene {
	ball := scene.Group{Objects: []scene.Renderer{scene.Rect{W: 1, H: 1}, scene.Circle{X: float64(r.x), R: 1, Fill: fill}}}
	return scene.New(100, 10, scene.Rect{W: 100, H: 10}, ball, scene.Text{Text: fmt.Sprint("<lap> ", r.x/1000)})
}

func (r *runner) View() any { return r.picture("red") }

func (r *runner) ViewFor(widgets.Origin) any {
	if !r.private {
		return nil
	}
	return widgets.Column("yours", r.picture("blue"))
}

func ballsOf(v widgetstest.View) (xs []float64) {
	for _, circle := range v.Elements("circle") {
		xs = append(xs, circle.Number("cx"))
	}
	return xs
}

func TestTrails(t *testing.T) {
	for _, private := range []bool{false, true} {
		stride, clock, tab := 1, widgetstest.NewClock(t, tick), widgetstest.NewTab(t)
		knob := widgets.NewKnob("stride", &stride, 1, 5)
		game := actor.Start(&runner{stride: &stride, private: private}, clock)
		defer game.Stop()
		tl := timeline.New(game)
		clock.Advance(100)
		must(t, tl.Seek(10))
		view := tab.View(game)
		balls := ballsOf(view)
		if len(balls) != 21 || balls[0] != 10 || balls[20] < 48 || balls[20] > 50 || !slices.IsSorted(balls) {
			t.Errorf("the balls are at %v, want 10 and twenty more up to 50", balls)
		}
		if rects, texts := len(view.Elements("rect")), len(view.Elements("text")); rects != 2 || texts != 1 || strings.Contains(view.SVG, "red") == private {
			t.Errorf("the trail repeats what stays, or is another tab's:\n%s", view.SVG)
		}
		must(t, tl.Replay()) // so the trail has left the state and Rand alone
		must(t, tl.Seek(10))
		tab.Change(knob, 3)
		tab.Wait(game, func(v widgetstest.View) bool { return ballsOf(v)[0] == 10 && slices.Max(ballsOf(v)) > 120 })
		if must(t, tl.SetTrails(false)); len(ballsOf(tab.View(game))) != 1 {
			t.Error("there is a trail although they are off")
		}
	}
}

func TestTheScrubber(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		game := actor.Start(&runner{stride: new(1)}, widgets.Interval(tick))
		defer game.Stop()
		tl, tab := timeline.New(game), widgetstest.NewTab(t)
		expect := func(after string, wait time.Duration, x float64, text string) {
			t.Helper()
			if after != "" {
				tab.Click(tl, after)
			}
			time.Sleep(wait)
			synctest.Wait()
			if got, shown := ballsOf(tab.View(game))[0], tab.View(tl).Text; got != x || !strings.Contains(shown, text) {
				t.Fatalf("after %q the ball is at %v, want %v, and the scrubber shows\n%s", after, got, x, shown)
			}
		}
		expect("", 40*tick, 40, "[Time: live]")
		expect("Pause", time.Minute, 40, "0.00 s back, 40 of 40")
		expect("Step", time.Minute, 41, "41 of 41")
		expect("Back", 0, 40, "0.05 s back, 40 of 41")
		must(t, tl.Seek(1))
		expect("Step", 0, 2, "2 of 41")
		expect("Replay", 10*tick+tick/2, 12, "12 of 41")
		expect("Pause", time.Minute, 12, "12 of 41")
		expect("Back", 0, 11, "11 of 41")
		expect("Replay", time.Minute, 41, "41 of 41")
		expect("Resume", 9*tick, 50, "[Time: live]")
		game.Stop()
		expect("", 0, 50, "[Time: ended]")
	})
}

func TestSaveSVG(t *testing.T) {
	clock, path := widgetstest.NewClock(t, tick), t.TempDir()+"/run.svg"
	game := actor.Start(&runner{stride: new(400)}, clock)
	defer game.Stop()
	tl := timeline.New(game)
	clock.Advance(5)
	wantError(t, tl.SaveSVG(path, 2, 9), "within 0 to 5, got 2 to 9")
	wantError(t, tl.SaveSVG(path+"/in/no/folder", 1, 4), "no such file")
	must(t, tl.SaveSVG(path, tl.Len()-300, tl.Len()))
	must(t, tl.Save(path, tl.Len()-300, tl.Len()))
	must(t, tl.SaveSVG(path, 1, 4))
	data, err := os.ReadFile(path)
	must(t, err)
	for decoder := xml.NewDecoder(strings.NewReader(string(data))); !errors.Is(err, io.EOF); _, err = decoder.Token() {
		must(t, err)
	}
	var changes []string
	for _, e := range (widgetstest.View{SVG: string(data)}).Elements("animate") {
		changes = append(changes, e.Attributes["attributeName"]+" "+e.Attributes["values"])
		if seconds := e.Attributes["dur"]; !strings.HasPrefix(seconds, "0.2") {
			t.Errorf("the film lasts %s, want 0.2s", seconds)
		}
	}
	if want := []string{"cx 400;800;1200;1600", "display inline;none", "display none;inline"}; !slices.Equal(changes, want) {
		t.Errorf("got the changes %q, want %q, in\n%s", changes, want, data)
	}
	blind := actor.Start(&counter{})
	defer blind.Stop()
	wantError(t, timeline.New(blind).SaveSVG(path, 0, 0), "the view has no scene")
}

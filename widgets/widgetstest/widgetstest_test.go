package widgetstest_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type paddle struct {
	owner widgets.Origin
	y, dy float64
}

// A table gives each tab a paddle that moves while a key is held.
type table struct{ paddles []paddle }

func (g *table) Handle(_ *actor.Context, msg any) {
	seat := slices.IndexFunc(g.paddles, func(p paddle) bool { return p.owner == widgets.OriginOf(msg) })
	switch msg := msg.(type) {
	case widgets.Status:
		if msg.Enabled {
			g.paddles = append(g.paddles, paddle{owner: msg.Origin})
		} else {
			g.paddles = slices.Delete(g.paddles, seat, seat+1)
		}
	case widgets.KeyDown:
		g.paddles[seat].dy = 4
	case widgets.KeyUp:
		g.paddles[seat].dy = 0
	case widgets.Tick:
		for i := range g.paddles {
			g.paddles[i].y += g.paddles[i].dy
		}
	}
}

func (g *table) View() any {
	court := scene.New(400, 200, scene.Text{Text: fmt.Sprint(len(g.paddles), " playing")})
	for _, p := range g.paddles {
		court = court.Add(scene.Rect{Y: p.y, W: 2, H: 40})
	}
	return court
}

func playFromTwoTabs(t *testing.T) {
	keys, clock := widgets.NewKeyboard(), widgetstest.NewClock(t, time.Second)
	game := actor.Start(&table{}, keys, clock)
	defer game.Stop()
	left, right := widgetstest.NewTab(t), widgetstest.NewTab(t)
	left.Enable(keys)
	right.Enable(keys)
	right.KeyDown(keys, "ArrowDown")
	left.Press(keys, "ArrowDown")
	clock.Advance(10)
	paddles := left.View(game).Elements("rect")
	if len(paddles) != 2 || paddles[0].Number("y") != 0 || paddles[1].Number("y") != 40 || !math.IsNaN(paddles[0].Number("r")) {
		t.Errorf("the paddles are %v", paddles)
	}
	right.Reload()
	if got := left.View(game).Text; got != "1 playing" {
		t.Errorf("after a reload the text is %q", got)
	}
}

func TestTwoTabs(t *testing.T) {
	t.Run("plain", playFromTwoTabs)
	t.Run("synctest", func(t *testing.T) { synctest.Test(t, playFromTwoTabs) })
	t.Run("notebook", func(t *testing.T) {
		host := fakehost.New()
		defer bridge.Attach(host)()
		defer host.Close()
		playFromTwoTabs(t)
	})
}

func TestWaitForAStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys, frame, tab := widgets.NewKeyboard(), widgets.NewFrame(), widgetstest.NewTab(t)
		go func() {
			for e := range widgets.Stream(keys) {
				if key, ok := e.(widgets.KeyDown); ok {
					time.Sleep(time.Second)
					frame.Append(key.Code)
				} else if e == (widgets.Status{Origin: tab.Origin()}) {
					return
				}
			}
		}()
		synctest.Wait()
		tab.Enable(keys)
		for _, key := range []string{"w", "7", " ", "Enter"} {
			tab.Press(keys, key)
		}
		view := tab.Wait(frame, func(v widgetstest.View) bool { return strings.HasSuffix(v.Text, "Enter") })
		if want := "KeyW\nDigit7\nSpace\nEnter"; view.Text != want {
			t.Errorf("got %q, want %q", view.Text, want)
		}
	})
}

// A failing test keeps the message with which it was ended.
type failing struct {
	testing.TB
	message chan string
}

func (f failing) Fatalf(format string, args ...any) { f.Fatal(fmt.Sprintf(format, args...)) }

func (f failing) Fatal(args ...any) {
	f.message <- fmt.Sprint(args...)
	runtime.Goexit()
}

func TestFailures(t *testing.T) {
	never := func(widgetstest.View) bool { return false }
	for want, misuse := range map[string]func(*widgetstest.Tab){
		"call Enable first":    func(tab *widgetstest.Tab) { tab.Press(widgets.NewKeyboard(), "a") },
		"the tab is closed":    func(tab *widgetstest.Tab) { tab.Close(); tab.Enable(widgets.NewKeyboard()) },
		"no such view came in": func(tab *widgetstest.Tab) { tab.Wait(widgets.NewFrame(), never) },
		"got int":              func(tab *widgetstest.Tab) { tab.Wait(1, never) },
		"has not handled the event after 10s": func(tab *widgetstest.Tab) {
			keys, gate := widgets.NewKeyboard(), make(chan struct{})
			defer widgets.Listen(func(widgets.Event) { <-gate }, keys)()
			defer close(gate)
			tab.Enable(keys)
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			test := failing{t, make(chan string)}
			go misuse(widgetstest.NewTab(test))
			if got := <-test.message; !strings.Contains(got, want) {
				t.Errorf("got %q, want %q in it", got, want)
			}
			synctest.Wait()
		})
	}
}

func ExampleView_Elements() {
	view := widgetstest.View{SVG: scene.SVG(scene.New(400, 200, scene.Circle{X: 30, Y: 40, R: 8, Fill: "tomato"}))}
	ball := view.Elements("circle")[0]
	fmt.Println(ball.Number("cx"), ball.Number("cy"), ball.Attributes["fill"])
	// Output: 30 40 tomato
}

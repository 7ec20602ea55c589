package widgets_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// drag is a person's change, which unlike a test's does not wait.
func drag(knob any, value string) {
	tree.Capture(knob).Widget.Input(tree.Input{Action: tree.Change, Origin: "person", Value: value})
}

type gauge struct{ of *float64 }

func (*gauge) Handle(*actor.Context, any) {}
func (g *gauge) View() any                { return *g.of }

func TestAKnobSetsItsVariableAndShowsItAsGo(t *testing.T) {
	type pace float32
	gravity, lives, speed := 0.2, uint8(3), pace(1)
	gravityKnob, livesKnob := widgets.NewKnob("gravity", &gravity, 0, 1), widgets.NewKnob("lives", &lives, 1, 9)
	speedKnob, twin := widgets.NewKnob("speed", &speed, 0, 2), widgets.NewKnob("g", &gravity, 0, 5)
	idle := actor.Start(&gauge{&gravity})
	defer idle.Stop()
	var events []widgets.Event
	defer widgets.Listen(func(e widgets.Event) { events = append(events, e) }, speedKnob)()
	tab, all := widgetstest.NewTab(t), widgets.Row(gravityKnob, twin, livesKnob, speedKnob)
	if got, want := tab.View(all).Text, "[gravity = 0.2]\n[g = 0.2]\n[lives = 3]\n[speed = 1.0]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	tab.Change(gravityKnob, 0.35)
	tab.Change(speedKnob, 0.1)
	livesKnob.Set(5)
	for _, bad := range []any{10, 2.5, "NaN", ""} {
		tab.Change(livesKnob, bad)
	}
	if got, want := tab.View(all).Text, "[gravity = 0.35]\n[g = 0.35]\n[lives = 5]\n[speed = 0.1]"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if gravity != 0.35 || twin.Value() != 0.35 || lives != 5 || speed != 0.1 {
		t.Errorf("the variables are %v, %v and %v", gravity, lives, speed)
	}
	if want := (widgets.Change[pace]{Origin: tab.Origin(), Label: "speed", Value: 0.1}); len(events) != 1 || events[0] != want {
		t.Errorf("got the events %v, want %v", events, want)
	}
	tab.Wait(idle, func(v widgetstest.View) bool { return v.Text == "0.35" })
}

// The readers are never all idle of their own accord, and the race detector watches.
func TestAKnobWritesOnlyBetweenTurns(t *testing.T) {
	n := 0
	knob := widgets.NewKnob("n", &n, 0, 20)
	read := func() int {
		before := n
		time.Sleep(2 * time.Millisecond)
		if n != before {
			t.Errorf("the variable went from %d to %d within a turn", before, n)
		}
		return n
	}
	seen := make(chan int, 1)
	for range 2 {
		defer widgets.Listen(func(widgets.Event) {
			select {
			case seen <- read():
			default:
			}
		}, widgets.Interval(time.Millisecond))()
	}
	var loop sync.WaitGroup
	loop.Go(func() {
		for range widgets.Stream(widgets.Interval(5 * time.Millisecond)) {
			if read() == 3 {
				return
			}
		}
	})
	for want, text := range []string{"0", "1", "2", "3"} {
		for drag(knob, text); <-seen != want; {
		}
	}
	loop.Wait()
}

func TestADraggedValueOutlastsItsCell(t *testing.T) {
	host := fakehost.New()
	defer bridge.Attach(host)()
	defer host.Close()
	run := func(inCode, high float64) (*float64, any) {
		host.Rerun()
		return &inCode, widgets.NewKnob("gravity", &inCode, 0, high)
	}
	for _, c := range []struct{ inCode, high, want float64 }{{0.2, 1, 0.2}, {0.2, 1, 0.8}, {0.3, 1, 0.3}, {0.3, 2, 0.8}, {0.3, 0.5, 0.3}} {
		gravity, knob := run(c.inCode, c.high)
		if *gravity != c.want {
			t.Errorf("%+v: got %v", c, *gravity)
		}
		drag(knob, "0.8")
	}
}

func TestBadKnobs(t *testing.T) {
	for want, f := range map[string]func(){
		"needs a pointer to a variable": func() { widgets.NewKnob[int]("n", nil, 0, 1) },
		"needs a name":                  func() { widgets.NewKnob("", new(1), 0, 1) },
		"low bound below its high one":  func() { widgets.NewKnob("n", new(1), 1, 1) },
		"goes from 0 to 1, got 2":       func() { widgets.NewKnob("n", new(1), 0, 1).Set(2) },
	} {
		func() {
			defer func() {
				if err, _ := recover().(error); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got the panic %v, want %q", err, want)
				}
			}()
			f()
		}()
	}
}

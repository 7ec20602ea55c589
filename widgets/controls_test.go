package widgets_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestControlsEmitWhatTheyAccept(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		start, points, speed := widgets.NewButton("Start"), widgets.NewSlider("Points", 3, 21, 11), widgets.NewSlider("Speed", 0, 1.0, 0.5)
		theme, walls, name := widgets.NewSelect("Theme", "a", "b"), widgets.NewCheckbox("Walls", true), widgets.NewTextInput("Name", "")
		events := record(start, points, speed, theme, walls, name)
		tab := widgetstest.NewTab(t)
		me := tab.Origin()

		for control, refused := range map[widgets.Source][]any{
			points: {2, 22, 4.5, "", "x", 11}, speed: {math.NaN(), math.Inf(1), -0.1}, theme: {"c", "a"}, walls: {1, true},
			name: {"two\nlines", "\xff", strings.Repeat("😀", 101)},
		} {
			for _, value := range refused {
				tab.Change(control, value)
			}
		}
		expect(t, events())

		tab.Click(start, "Start")
		tab.Change(points, 21)
		tab.Change(speed, 0.25)
		tab.Change(theme, "b")
		tab.Change(walls, false)
		tab.Submit(name, "Ada")
		tab.Submit(name, "Ada")
		got := events()
		expect(t, got,
			widgets.Click{Origin: me, Label: "Start"},
			widgets.Change[int]{Origin: me, Label: "Points", Value: 21},
			widgets.Change[float64]{Origin: me, Label: "Speed", Value: 0.25},
			widgets.Change[string]{Origin: me, Label: "Theme", Value: "b"},
			widgets.Change[bool]{Origin: me, Label: "Walls"},
			widgets.Change[string]{Origin: me, Label: "Name", Value: "Ada"},
			widgets.Submit{Origin: me, Label: "Name", Value: "Ada"}, widgets.Submit{Origin: me, Label: "Name", Value: "Ada"})
		for _, e := range got {
			if widgets.OriginOf(e) != me {
				t.Errorf("OriginOf(%#v) is %q", e, widgets.OriginOf(e))
			}
		}
		values := func() string {
			return fmt.Sprintln(start.Value(), points.Value(), speed.Value(), theme.Value(), walls.Value(), name.Value())
		}
		if values() != "1 21 0.25 b false Ada\n" {
			t.Errorf("the values are %s", values())
		}

		points.Set(3)
		theme.Set("a")
		walls.Set(true)
		name.Set("Bo")
		scope.Replay(nil, func() { speed.Set(1) })
		start.SetEnabled(false)
		name.SetEnabled(false)
		tab.Click(start, "Start")
		tab.Submit(name, "Cy")
		expect(t, events())
		if values() != "1 3 0.25 a true Bo\n" {
			t.Errorf("the values are %s", values())
		}
	})
}

func TestSliderSteps(t *testing.T) {
	for bounds, want := range map[[2]float64]string{{0, 1}: "0.01", {0.2, 0.3}: "0.001", {-5, 5}: "0.1", {0, 999}: "1", {0, 1e6}: "10000"} {
		state := tree.Of(widgets.NewSlider("x", bounds[0], bounds[1], bounds[0])).Pictures()[0].State
		if got := fmt.Sprintf("%+v", state); !strings.Contains(got, "Step:"+want+"}") {
			t.Errorf("a slider over %v is %s, want the step %s", bounds, got, want)
		}
	}
}

type endless struct{}

func (e endless) View() any { return widgets.Row(e) }

func TestBadControlsNameTheCause(t *testing.T) {
	for want, f := range map[string]func(){
		"a button needs a label":         func() { widgets.NewButton(" ") },
		"a checkbox needs a label":       func() { widgets.NewCheckbox("a\nb", true) },
		"needs a low bound below":        func() { widgets.NewSlider("x", 1, 1, 1) },
		"got NaN and 1":                  func() { widgets.NewSlider("x", math.NaN(), 1, 1) },
		`"x" goes from 0 to 5, got 6`:    func() { widgets.NewSlider("x", 0, 5, 1).Set(6) },
		"needs 1 to 256 options":         func() { widgets.NewSelect("x") },
		`the option "a" twice`:           func() { widgets.NewSelect("x", "a", "a") },
		`one of the options ["a"]`:       func() { widgets.NewSelect("x", "a").Set("b") },
		"up to 200 characters":           func() { widgets.NewTextInput("x", "").Set(strings.Repeat("a", 201)) },
		"nil or a zero value":            func() { new(widgets.Checkbox).Value() },
		"Grid needs 1 to 64 columns":     func() { widgets.Grid(0) },
		"does a view hold itself":        func() { widgets.NewFrame().Render(endless{}) },
		"the names of 1 to 4 lines":      func() { widgets.NewChart() },
		`the chart's lines ["a"], got 2`: func() { widgets.NewChart("a").Add(1, 2) },
	} {
		func() {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got the panic %q, want %q", got, want)
				}
			}()
			f()
		}()
	}
}

func TestLayoutsStayLive(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		inner, outer, speed := widgets.NewFrame(), widgets.NewFrame(), widgets.NewSlider("Speed", 0, 9, 3)
		layout := func() any { return widgets.Column("<top>", nil, widgets.Grid(2, inner, speed)) }
		outer.Render(layout())
		_, before := tree.Of(outer).Snapshot()
		outer.Render(layout())
		if _, after := tree.Of(outer).Snapshot(); after != before {
			t.Error("an equal layout counted as a change")
		}
		tab, other := widgetstest.NewTab(t), widgetstest.NewTab(t)
		inner.RenderTo(tab.Origin(), "mine")
		speed.Set(4)
		if mine, theirs := tab.View(outer).Text, other.View(outer).Text; mine != "<top>\nmine\n[Speed: 4]" || theirs != "<top>\n[Speed: 4]" {
			t.Errorf("the tabs see %q and %q", mine, theirs)
		}
	})
}

func TestChartKeepsTheLastSamples(t *testing.T) {
	chart, frame, tab := widgets.NewChart("<a>", "b"), widgets.NewFrame(), widgetstest.NewTab(t)
	chart.Add(1000, 0)
	for i := range 200 {
		chart.Add(float64(i), []float64{-math.Pi, math.NaN()}[i%2])
	}
	view := tab.View(chart)
	if view.Text != "199\n-3.14\n<a> 199\nb NaN" {
		t.Errorf("the chart says %q", view.Text)
	}
	lines := view.Elements("path")
	if a, b := lines[0].Attributes["d"], lines[1].Attributes["d"]; strings.Count(a, "L") != 199 || strings.Count(b, "M") != 100 {
		t.Errorf("the lines are %s and %s", a, b)
	}
	chart.Clear()
	chart.Add(math.MaxFloat64, -math.MaxFloat64)
	if svg := tab.View(chart).SVG; strings.Contains(svg, "NaN") {
		t.Errorf("huge values gave %s", svg)
	}

	frame.Render(widgets.Row(scene.New(1, 1), chart))
	widgets.NewPointer(frame)
	for _, p := range tree.Of(frame).Pictures() {
		if takes := p.Surface != nil; takes != (p.Plain() == "[scene 1×1]") {
			t.Errorf("%s takes pointers: %v", p.Plain(), takes)
		}
	}
}

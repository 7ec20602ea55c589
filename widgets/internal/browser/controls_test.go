package browser_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/sound"
)

// expectSpoken checks that a screen reader is told of each role and name.
func (p tab) expectSpoken(want ...string) {
	p.t.Helper()
	tree, err := proto.AccessibilityGetFullAXTree{}.Call(p)
	if err != nil {
		p.t.Fatal(err)
	}
	var spoken []string
	for _, node := range tree.Nodes {
		if node.Role != nil && node.Name != nil {
			spoken = append(spoken, node.Role.Value.Str()+" "+node.Name.Value.Str())
		}
	}
	for _, entry := range want {
		if !slices.Contains(spoken, entry) {
			p.t.Errorf("a screen reader is not told of %q, but of %q", entry, spoken)
		}
	}
}

func TestControlsWorkByKeysAndAgreeAcrossTabs(t *testing.T) {
	button, slider := widgets.NewButton("<b>Go</b>"), widgets.NewSlider("Speed", 0, 1.0, 0.25)
	theme, walls, name := widgets.NewSelect("Theme", "Fruit", " Two  words"), widgets.NewCheckbox("Walls", false), widgets.NewTextInput("Name", "A")
	chart := widgets.NewChart("rally", "speed")
	for i := range 60 {
		chart.Add(float64(i%17), 8+4*math.Sin(float64(i)/5))
	}
	heard := listen(t, button, slider, theme, walls, name)
	n := newNotebook(t, button, widgets.Column(widgets.Row(slider, theme), widgets.Grid(2, walls, name, "text", widgets.HTML("more")), chart))
	other, page := n.open(), n.open()
	page.await(`document.querySelector("button") && document.querySelector("svg")`)
	page.expectSpoken("button <b>Go</b>", "slider Speed", "combobox Theme", "checkbox Walls", "textbox Name")

	page.Keyboard.MustType(input.Tab, input.Space)
	origin := nextOf[widgets.Click](heard).Origin
	page.Keyboard.MustType(input.Tab, input.ArrowRight, input.Tab, input.ArrowDown, input.Tab, input.Space, input.Tab, input.End, input.KeyD, input.Enter)
	heard.expect(
		widgets.Change[float64]{Origin: origin, Label: "Speed", Value: 0.26},
		widgets.Change[string]{Origin: origin, Label: "Theme", Value: " Two  words"},
		widgets.Change[bool]{Origin: origin, Label: "Walls", Value: true},
		widgets.Change[string]{Origin: origin, Label: "Name", Value: "Ad"},
		widgets.Submit{Origin: origin, Label: "Name", Value: "Ad"})
	page.expect(`leakedKeys.filter((key) => key !== "Tab")`, "")
	page.keep("controls")

	const values = `[...document.querySelectorAll("input, select")].map((e) => e.type === "checkbox" ? e.checked : e.value).join("|")`
	other.MustActivate()
	other.await(values + ` === "0.26| Two  words|true|Ad"`)
	slider.Set(1)
	name.Set("")
	button.SetEnabled(false)
	for _, tab := range []tab{other, page} {
		tab.MustActivate()
		tab.await(values + ` === "1| Two  words|true|" && document.querySelector("button").disabled`)
	}
	page.becomePhone()
	page.expect(`document.documentElement.scrollWidth`, "360")
	page.keep("controls-on-a-phone")
}

func TestAnOldEchoDoesNotUndoTyping(t *testing.T) {
	name := widgets.NewTextInput("Name", "")
	page := newNotebook(t, name).open()
	page.await(`document.querySelector("input")`)
	id := tree.Of(name).ID()
	earlier := picture.Part{Kind: picture.Control, Data: id, State: `{"label":"Name","value":"ab","edit":"earlier"}`}
	// In one task, so that the host's own answers cannot come in between.
	page.expect(fmt.Sprintf(`(() => {
		const field = document.querySelector("input");
		field.value = "abc";
		field.dispatchEvent(new Event("input", {bubbles: true}));
		window.requestAnimationFrame = (draw) => void draw();
		deliver(%q);
		return field.value;
	})()`, whole(id, earlier)), "abc")
}

func TestAControlKeepsItsFocusWhileALayoutChanges(t *testing.T) {
	keys, start, frame := widgets.NewKeyboard(), widgets.NewButton("Start"), widgets.NewFrame()
	frame.Render(widgets.Column(widgets.Row(start), court(10), widgets.Row(keys)))
	heard := listen(t, keys, start, widgets.NewPointer(frame))
	page := newNotebook(t, frame).open()

	page.MustElement("circle").MustClick()
	origin := nextOf[widgets.Status](heard).Origin
	nextOf[widgets.PointerUp](heard)
	page.MustElementR("button", "Start").MustClick()
	if click := nextOf[widgets.Click](heard); click.Label != "Start" {
		t.Errorf("got %+v", click)
	}
	frame.Render(widgets.Column("Playing", court(20), nil, widgets.Row("Score", keys)))
	page.await(`document.body.textContent.includes("Score") && !document.body.textContent.includes("Start")`)
	page.Keyboard.MustType(input.KeyW)
	heard.expect(widgets.KeyDown{Origin: origin, Key: "w", Code: "KeyW"})
}

func TestShapesReportClicks(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(scene.New(400, 200,
		scene.Clickable(`"left"`, scene.Rect{W: 200, H: 100}),
		scene.Clickable("right", scene.Rect{X: 200, W: 200, H: 100, Fill: "transparent"}),
		scene.ForDevice{Desktop: scene.Text{X: 200, Y: 150, Text: "Click"}, Touch: scene.Text{X: 200, Y: 150, Text: "Tap"}}))
	heard := listen(t, widgets.NewPointer(frame))
	page := newNotebook(t, frame).open()
	const hints = `[...document.querySelectorAll("text")].filter((e) => e.getBoundingClientRect().width).map((e) => e.textContent)`
	drag := func(from, to proto.Point) {
		page.Mouse.MustMoveTo(from.X, from.Y).MustDown(proto.InputMouseButtonLeft).MustMoveTo(to.X, to.Y).MustUp(proto.InputMouseButtonLeft)
	}
	expectClick := func(label string) {
		t.Helper()
		if click := nextOf[widgets.Click](heard); click.Label != label {
			t.Errorf("got %+v, want %s", click, label)
		}
	}

	drag(page.pixel(198, 50), page.pixel(202, 50)) // from one to the other
	if down := nextOf[widgets.PointerDown](heard); down.Label != `"left"` {
		t.Errorf("got %+v", down)
	}
	drag(page.pixel(50, 150), page.pixel(50, 150)) // on neither
	drag(page.pixel(300, 50), page.pixel(302, 51))
	expectClick("right")
	page.expectSpoken(`button "left"`, "button right")
	page.MustEval(`() => document.querySelector("[data-label]").focus()`)
	page.Keyboard.MustType(input.Enter)
	expectClick(`"left"`)
	page.expect(hints, "Click")

	page.becomePhone()
	page.expect(hints, "Tap")
	at := page.pixel(300, 50)
	page.Touch.MustTap(at.X, at.Y)
	expectClick("right")
	page.MustEval(`() => dispatchEvent(new Event("blur"))`)
	nextOf[widgets.Blur](heard)
}

func TestSoundsWaitForAGestureAndObeyMute(t *testing.T) {
	speaker, button, frame := sound.NewSpeaker(), widgets.NewButton("Go"), widgets.NewFrame()
	heard := listen(t, button)
	n := newNotebook(t, widgets.Row(speaker, button, frame), speaker)
	// Rod's own evaluations would count as gestures only if asked to.
	const spy = `() => {
		window.started = [];
		const { start } = AudioScheduledSourceNode.prototype;
		OscillatorNode.prototype.start = function (at) { started.push(this.type); start.call(this, at); window.context = this.context };
		AudioBufferSourceNode.prototype.start = function (at) { started.push("noise"); start.call(this, at) };
	}`
	other, page := n.open(), n.open()
	plays := 0
	// settle returns once the tab has had all that was played.
	settle := func(tab tab) {
		plays++
		frame.Render(fmt.Sprint("play ", plays))
		tab.MustActivate()
		tab.await(fmt.Sprintf(`document.body.textContent.includes("play %d")`, plays))
	}
	for _, tab := range []tab{other, page} {
		settle(tab)
		tab.MustEval(spy)
	}
	speaker.Play(sound.Tone{Hz: 440})
	settle(page)
	page.expect(`started`, "")

	other.MustActivate().MustElementR("button", "Go").MustClick()
	nextOf[widgets.Click](heard)
	page.MustActivate().MustElementR("button", "Go").MustClick()
	origin := nextOf[widgets.Click](heard).Origin
	speaker.Play(sound.Tone{Hz: 440, Wave: sound.Square}, sound.Tone{}, sound.Noise{})
	page.await(`started.join() === "square,noise" && context.state === "running"`)
	other.await(`started.join() === "square,noise"`)

	// The stand-in's comm has no private messages, so the tab with one gets nothing.
	speaker.PlayTo(origin, sound.Tone{Hz: 440, Wave: sound.Sawtooth})
	settle(other)
	other.expect(`started`, "square,noise")

	other.MustElementR("button", "Mute").MustClick()
	page.await(`[...document.querySelectorAll(".gamebook-speaker")].every((e) => e.textContent === "Unmute")`)
	speaker.Play(sound.Tone{Hz: 440})
	settle(other)
	other.MustElementR("button", "Unmute").MustClick()
	speaker.Play(sound.Tone{Hz: 440, Wave: sound.Triangle})
	other.await(`started.join() === "square,noise,triangle"`)
}

package browser_test

import (
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/widgets"
)

const (
	pressed = `document.querySelector("button").ariaPressed`
	hint    = `document.querySelector("button + span").textContent`
)

type ear struct {
	t      *testing.T
	events chan widgets.Event
}

func listen(t *testing.T, sources ...widgets.Source) ear {
	e := ear{t, make(chan widgets.Event, 100)}
	t.Cleanup(widgets.Listen(func(event widgets.Event) { e.events <- event }, sources...))
	return e
}

// next waits for less time than a silent tab is given, so that an event which
// comes is one that the tab sent.
func (e ear) next() widgets.Event {
	e.t.Helper()
	select {
	case event := <-e.events:
		return event
	case <-time.After(10 * time.Second):
		e.t.Fatal("no event came")
		return nil
	}
}

func (e ear) expect(events ...widgets.Event) {
	e.t.Helper()
	for _, want := range events {
		if got := e.next(); got != want {
			e.t.Fatalf("got %#v, want %#v", got, want)
		}
	}
}

func (e ear) turnOn(page tab) widgets.Origin {
	e.t.Helper()
	page.MustActivate().MustElement("button").MustClick()
	status := nextOf[widgets.Status](e)
	if !status.Enabled {
		e.t.Fatal("the keyboard did not turn on")
	}
	return status.Origin
}

func (p tab) hold(key input.Key) {
	p.t.Helper()
	if err := p.Keyboard.Press(key); err != nil {
		p.t.Fatal(err)
	}
}

func TestKeysStayOutOfThePage(t *testing.T) {
	keys := widgets.NewKeyboard()
	page := newNotebook(t, keys).open()
	heard := listen(t, keys)
	origin := heard.turnOn(page)
	for key, want := range map[input.Key]widgets.KeyDown{
		input.Space:     {Origin: origin, Key: " ", Code: "Space"},
		input.ArrowDown: {Origin: origin, Key: "ArrowDown", Code: "ArrowDown"},
		input.KeyA:      {Origin: origin, Key: "a", Code: "KeyA"},
	} {
		page.hold(key)
		page.Keyboard.MustType(key) // repeats the key, and releases it
		heard.expect(want, widgets.KeyUp(want))
	}
	page.expect(`[`+pressed+`, scrollY, leakedKeys.length]`, "true,0,0")
	page.expect(`document.activeElement.dataset.lmSuppressShortcuts`, "true")

	page.Keyboard.MustType(input.Escape, input.KeyB)
	heard.expect(widgets.Blur{Origin: origin})
	page.expect(`[`+pressed+`, leakedKeys]`, "true,b")
	page.expect(hint, "On, but keys go to the notebook. Click to play.")

	page.MustElement("button").MustClick()
	page.expect(hint, "Keys go to the game. Escape gives them back.")
	page.MustEval(`() => scrollTo(0, 500)`)
	page.await(`document.querySelector(".gamebook-keys-sign")`)
	page.MustElement("button").MustClick()
	heard.expect(widgets.Status{Origin: origin})
	page.expect(`document.querySelector(".gamebook-keys-sign")`, "null")
	page.Keyboard.MustType(input.Space)
	heard.expect(widgets.Status{Origin: origin, Enabled: true})
}

func TestKeysThatRunCellsNeverReachTheGame(t *testing.T) {
	keys := widgets.NewKeyboard()
	page := newNotebook(t, keys).open()
	heard := listen(t, keys)
	origin := heard.turnOn(page)
	page.MustEval(`() => { window.timers = []; window.setTimeout = (f, _, ...args) => timers.push(() => f(...args)) }`)
	for _, modifier := range []input.Key{input.ShiftLeft, input.ControlLeft, input.AltLeft} {
		page.KeyActions().Press(modifier).Type(input.Enter).MustDo()
	}
	page.expect(`[`+pressed+`, leakedKeys.filter((key) => key === "Enter").length]`, "true,3")

	// Shift is still a game's key: tapped, held, or with another.
	shift := widgets.KeyDown{Origin: origin, Key: "Shift", Code: "ShiftLeft"}
	page.Keyboard.MustType(input.ShiftLeft)
	heard.expect(shift, widgets.KeyUp(shift))
	page.hold(input.ShiftLeft)
	page.MustEval(`() => timers.at(-1)()`)
	heard.expect(shift)
	page.Keyboard.MustType(input.ShiftLeft)
	heard.expect(widgets.KeyUp(shift))
	up := widgets.KeyDown{Origin: origin, Key: "ArrowUp", Code: "ArrowUp"}
	page.KeyActions().Press(input.ShiftLeft).Type(input.ArrowUp).MustDo()
	heard.expect(shift, up, widgets.KeyUp(up), widgets.KeyUp(shift))
}

func TestBlurReleasesKeysAndLeavesItOn(t *testing.T) {
	keys := widgets.NewKeyboard()
	page := newNotebook(t, keys).open()
	heard := listen(t, keys)
	w := widgets.KeyDown{Origin: heard.turnOn(page), Key: "w", Code: "KeyW"}
	page.hold(input.KeyW)
	page.Mouse.MustMoveTo(500, 500).MustClick(proto.InputMouseButtonLeft)
	heard.expect(w, widgets.KeyUp(w), widgets.Blur{Origin: w.Origin})

	page.MustElement("button").MustClick()
	page.Keyboard.MustType(input.KeyW)
	heard.expect(w, widgets.KeyUp(w))
}

func TestClickOnAPictureKeepsTheKeys(t *testing.T) {
	keys, frame := widgets.NewKeyboard(), widgets.NewFrame()
	frame.Render(court(120))
	page := newNotebook(t, keys, frame).open()
	heard := listen(t, keys)
	page.MustElement("circle").MustClick()
	page.expect(`document.activeElement.localName`, "body")

	down := widgets.KeyDown{Origin: heard.turnOn(page), Key: "ArrowDown", Code: "ArrowDown"}
	page.MustElement("circle").MustClick()
	page.Keyboard.MustType(input.ArrowDown)
	heard.expect(down, widgets.KeyUp(down))
	page.expect(`[scrollY, leakedKeys.length]`, "0,0")
}

func TestOriginsFollowTabs(t *testing.T) {
	keys := widgets.NewKeyboard()
	n := newNotebook(t, keys)
	first, heard := n.open(), listen(t, keys)
	origin := heard.turnOn(first)

	w := widgets.KeyDown{Origin: origin, Key: "w", Code: "KeyW"}
	first.hold(input.KeyW)
	first.MustEval(`() => { window.ready = false }`)
	first.MustReload()
	heard.expect(w, widgets.KeyUp(w), widgets.Status{Origin: origin})
	first.await(`window.ready`)
	if again := heard.turnOn(first); again != origin {
		t.Errorf("a reload changed the origin from %s to %s", origin, again)
	}

	opened := first.MustWaitOpen()
	first.MustEval(`() => { open(location.href) }`) // copies sessionStorage, as duplicating does
	duplicate := n.adopt(opened())
	other := heard.turnOn(duplicate)
	if other == origin {
		t.Error("a duplicated tab has the same origin")
	}
	duplicate.MustClose()
	if status := nextOf[widgets.Status](heard); status != (widgets.Status{Origin: other}) {
		t.Errorf("closing the duplicate gave %+v", status)
	}
}

func TestViewsOfOneKeyboardAgree(t *testing.T) {
	keys, frame := widgets.NewKeyboard(), widgets.NewFrame()
	frame.Render(keys)
	page := newNotebook(t, frame, keys).open()
	heard := listen(t, keys)
	page.await(`document.querySelectorAll("button").length === 2`)
	origin := heard.turnOn(page)
	page.expect(`document.querySelectorAll("[aria-pressed=true]").length`, "2")

	page.MustEval(`() => views[1].remove()`)
	page.Keyboard.MustType(input.KeyW)
	w := widgets.KeyDown{Origin: origin, Key: "w", Code: "KeyW"}
	heard.expect(w, widgets.KeyUp(w))
	frame.Clear()
	heard.expect(widgets.Status{Origin: origin})
}

func TestHeartbeatOnlyWhileOn(t *testing.T) {
	keys := widgets.NewKeyboard()
	page := newNotebook(t, keys).open()
	heard := listen(t, keys)
	page.MustEval(`() => {
		window.beats = new Map();
		window.setInterval = (beat) => { beats.set(1, beat); return 1 };
		window.clearInterval = (id) => beats.delete(id);
	}`)
	heard.turnOn(page)
	page.MustEval(`() => {
		XMLHttpRequest.prototype.send = (body) => { window.sent = JSON.parse(body) };
		Object.defineProperty(document, "hidden", { value: true });
		beats.get(1)();
	}`)
	page.expect(`[sent.type, sent.hidden]`, "on,true")
	page.MustElement("button").MustClick()
	page.expect(`beats.size`, "0")
}

package browser_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/widgets"
)

// pixel returns where a point of the court lies in the window.
func (p tab) pixel(x, y float64) proto.Point {
	box := p.MustElement("svg").MustShape().Box()
	return proto.Point{X: box.X + x/400*box.Width, Y: box.Y + y/200*box.Height}
}

func (p tab) becomePhone() {
	p.t.Helper()
	p.MustSetViewport(360, 640, 2, true)
	if err := (proto.EmulationSetTouchEmulationEnabled{Enabled: true, MaxTouchPoints: new(5)}).Call(p); err != nil {
		p.t.Fatal(err)
	}
}

func finger(id float64, at proto.Point) *proto.InputTouchPoint {
	return &proto.InputTouchPoint{ID: &id, X: at.X, Y: at.Y}
}

// nextOf skips events of other types.
func nextOf[E any](e ear) E {
	e.t.Helper()
	for {
		if event, ok := e.next().(E); ok {
			return event
		}
	}
}

func near(t *testing.T, event any, x, y, wantX, wantY float64) {
	t.Helper()
	if math.Hypot(x-wantX, y-wantY) > 1.5 {
		t.Errorf("got %+v, want it at %v, %v", event, wantX, wantY)
	}
}

func TestMouseInSceneUnits(t *testing.T) {
	frame, outer := widgets.NewFrame(), widgets.NewFrame()
	frame.Render(court(120))
	outer.Render(frame)
	heard := listen(t, widgets.NewPointer(frame))
	page := newNotebook(t, outer).open()
	for _, width := range []int{1000, 500} {
		page.MustSetViewport(width, 700, 1, false)
		if err := page.Mouse.MoveTo(page.pixel(100, 50)); err != nil {
			t.Fatal(err)
		}
		page.Mouse.MustDown(proto.InputMouseButtonRight)
		down := nextOf[widgets.PointerDown](heard)
		near(t, down, down.X, down.Y, 100, 50)
		if err := page.Mouse.MoveTo(page.pixel(100, 250)); err != nil {
			t.Fatal(err)
		}
		page.Mouse.MustUp(proto.InputMouseButtonRight)
		up := nextOf[widgets.PointerUp](heard)
		near(t, up, up.X, up.Y, 100, 250)
		if down.Device != "mouse" || down.Button != 2 || up.ID != down.ID || up.Canceled {
			t.Errorf("got %+v and %+v", down, up)
		}
	}

	at := page.pixel(10, 20)
	pen := proto.InputDispatchMouseEvent{Type: proto.InputDispatchMouseEventTypeMousePressed, X: at.X, Y: at.Y, Button: proto.InputMouseButtonLeft, Buttons: new(1), PointerType: proto.InputDispatchMouseEventPointerTypePen}
	if err := pen.Call(page); err != nil {
		t.Fatal(err)
	}
	if down := nextOf[widgets.PointerDown](heard); down.Device != "pen" {
		t.Errorf("a pen gave %+v", down)
	}
	page.MustReload()
	if up := nextOf[widgets.PointerUp](heard); !up.Canceled {
		t.Errorf("a reload gave %+v", up)
	}
}

func TestFingersAndSwipes(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(court(120))
	heard := listen(t, widgets.NewPointer(frame))
	page := newNotebook(t, frame).open()
	page.becomePhone()
	left, right := finger(1, page.pixel(50, 180)), finger(2, page.pixel(350, 100))
	page.Touch.MustStart(left)
	page.Touch.MustStart(left, right)
	first, second := nextOf[widgets.PointerDown](heard), nextOf[widgets.PointerDown](heard)
	near(t, first, first.X, first.Y, 50, 180)
	near(t, second, second.X, second.Y, 350, 100)
	if first.ID == second.ID || first.Device != "touch" {
		t.Errorf("two fingers gave %+v and %+v", first, second)
	}
	// Two strides, since a busy machine may leave too long between the touch and the first.
	page.Touch.MustMove(finger(1, page.pixel(50, 120)), right)
	page.Touch.MustMove(finger(1, page.pixel(50, 20)), right)
	if swipe := nextOf[widgets.Swipe](heard); swipe != (widgets.Swipe{Origin: first.Origin, ID: first.ID, DY: -1}) {
		t.Errorf("got %+v", swipe)
	}
	page.Touch.MustEnd()
	for range 2 {
		if up := nextOf[widgets.PointerUp](heard); up.ID == first.ID {
			near(t, up, up.X, up.Y, 50, 20)
		} else {
			near(t, up, up.X, up.Y, 350, 100)
		}
	}
	page.expect(`scrollY`, "0")

	page.Touch.MustStart(finger(1, proto.Point{X: 100, Y: 600}))
	for y := 550.0; y > 300; y -= 50 {
		page.Touch.MustMove(finger(1, proto.Point{X: 100, Y: y}))
	}
	page.Touch.MustEnd()
	page.await(`scrollY > 0`)
}

func TestPad(t *testing.T) {
	keys := widgets.NewKeyboard("ArrowLeft", "ArrowRight", "w", "é")
	page := newNotebook(t, keys).open()
	heard := listen(t, keys)
	origin := heard.turnOn(page)
	page.expect(`document.querySelector(".gamebook-pad")`, "null")
	page.MustElement("button").MustClick()
	heard.expect(widgets.Status{Origin: origin})

	page.becomePhone()
	page.MustElement("button").MustTap()
	heard.expect(widgets.Status{Origin: origin, Enabled: true})
	page.expect(`document.querySelector(".gamebook-pad").textContent`, "←→wé")
	on := func(id float64, key string) *proto.InputTouchPoint {
		box := page.MustElement(fmt.Sprintf("[data-key=%q]", key)).MustShape().Box()
		return finger(id, proto.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2})
	}
	down := func(key, code string) widgets.KeyDown { return widgets.KeyDown{Origin: origin, Key: key, Code: code} }
	page.Touch.MustStart(on(1, "ArrowLeft"))
	page.Touch.MustStart(on(1, "ArrowLeft"), on(2, "w"))
	page.Touch.MustMove(on(1, "ArrowRight"), on(2, "w"))
	heard.expect(down("ArrowLeft", "ArrowLeft"), down("w", "KeyW"), widgets.KeyUp(down("ArrowLeft", "ArrowLeft")), down("ArrowRight", "ArrowRight"))
	page.keep("pad")
	page.Touch.MustEnd()
	if a, b := nextOf[widgets.KeyUp](heard), nextOf[widgets.KeyUp](heard); a.Key == b.Key {
		t.Errorf("got %+v twice", a)
	}
}

func TestLobby(t *testing.T) {
	lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
	heard := listen(t, lobby)
	page := newNotebook(t, lobby, keys).open()
	origin := nextOf[widgets.Presence](heard).Origin
	page.MustElement("input").MustInput(" <b>Ada\u202e ").MustType(input.Enter)
	ada := widgets.Presence{Origin: origin, Name: "<b>Ada", Here: true, Joined: true}
	heard.expect(ada)
	page.await(`document.activeElement.ariaPressed === "true"`)

	page.MustReload()
	// The stand-in's last words travel apart from the next page's first.
	for nextOf[widgets.Presence](heard) != ada {
	}
	page.await(`document.querySelector("form[data-joined]")`)
	page.MustElementR("button", "Leave").MustClick()
	ada.Joined = false
	heard.expect(ada)
}

func TestJoiningByTouchBringsAPadOnlyIfThePictureTakesNoFingers(t *testing.T) {
	frame := widgets.NewFrame()
	frame.Render(court(120))
	page := newNotebook(t, widgets.Column(widgets.NewLobby(), widgets.NewKeyboard(), frame)).open()
	page.becomePhone()
	page.MustElementR("button", "Join").MustTap()
	page.await(`document.querySelector(".gamebook-pad")`)
	page.MustElementR("button", "Leave").MustClick() // A tap so soon would be the second half of a double one.

	widgets.NewPointer(frame)
	page.await(`document.querySelector("[data-surface]")`)
	page.MustElementR("button", "Join").MustTap()
	page.await(`document.querySelector("[data-joined]")`)
	page.expect(`document.querySelector(".gamebook-pad")`, "null")
}

package browser_test

import (
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/widgets"
)

// tapAt taps the lobby's button. The page is told the time, so a busy machine does not change it.
func (p tab) tapAt(when time.Time) {
	p.t.Helper()
	box := p.MustElement(".gamebook-lobby button").MustShape().Box()
	point := finger(1, proto.Point{X: box.X + box.Width/2, Y: box.Y + box.Height/2})
	stamp := proto.TimeSinceEpoch(float64(when.UnixMilli()) / 1000)
	p.MustEval(`() => { window.tapped = false; addEventListener("click", () => { window.tapped = true }, {once: true}) }`)
	for _, event := range []proto.InputDispatchTouchEvent{
		{Type: proto.InputDispatchTouchEventTypeTouchStart, TouchPoints: []*proto.InputTouchPoint{point}, Timestamp: stamp},
		{Type: proto.InputDispatchTouchEventTypeTouchEnd, TouchPoints: []*proto.InputTouchPoint{}, Timestamp: stamp + 0.03},
	} {
		if err := event.Call(p); err != nil {
			p.t.Fatal(err)
		}
	}
	p.await("window.tapped")
}

func TestADoubleTapOnJoinJoins(t *testing.T) {
	page := newNotebook(t, widgets.NewLobby(), widgets.NewKeyboard()).open()
	page.becomePhone()
	start := time.Now()
	for _, step := range []struct {
		after time.Duration
		want  string
	}{{0, "Leave"}, {250 * time.Millisecond, "Leave"}, {2 * time.Second, "Join"}, {2250 * time.Millisecond, "Join"}} {
		page.tapAt(start.Add(step.after))
		page.expect(`document.querySelector(".gamebook-lobby button").textContent`, step.want)
		if step.want == "Leave" {
			page.expect(`document.activeElement.ariaPressed`, "true")
		}
	}
}

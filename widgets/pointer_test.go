package widgets_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/scene"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// diary draws a scene and writes down what happens on it.
type diary struct{ events []any }

func (d *diary) Handle(_ *actor.Context, msg any) { d.events = append(d.events, msg) }
func (d *diary) View() any                        { return scene.New(10, 10) }

func TestPointerOverAnActor(t *testing.T) {
	game := actor.Start(&diary{}, widgets.NewPointer())
	defer game.Stop()
	tab := widgetstest.NewTab(t)
	o := tab.Origin()
	tab.Hover(game, 1, 2)
	first, second := tab.Touch(game, 3, 4), tab.Touch(game, 5, 6)
	first.Move(7, 8)
	first.Lift()
	tab.Reload()
	second.Lift()
	tab.Swipe(game, 0, -1)

	got, _ := actor.Call(game, func(d *diary) []any { return d.events })
	want := []any{
		widgets.PointerMove{Origin: o, Device: "mouse", X: 1, Y: 2},
		widgets.PointerDown{Origin: o, ID: 1, Device: "touch", X: 3, Y: 4},
		widgets.PointerDown{Origin: o, ID: 2, Device: "touch", X: 5, Y: 6},
		widgets.PointerMove{Origin: o, ID: 1, Device: "touch", X: 7, Y: 8, Pressed: true},
		widgets.PointerUp{Origin: o, ID: 1, Device: "touch", X: 7, Y: 8},
		widgets.PointerUp{Origin: o, ID: 2, Device: "touch", X: 5, Y: 6, Canceled: true},
		widgets.PointerDown{Origin: o, ID: 3, Device: "touch"},
		widgets.PointerMove{Origin: o, ID: 3, Device: "touch", Y: -1, Pressed: true},
		widgets.Swipe{Origin: o, ID: 3, DY: -1},
		widgets.PointerUp{Origin: o, ID: 3, Device: "touch", Y: -1},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

// unread subscribes a mailbox that nobody reads until drain is called.
func unread(source widgets.Source) (drain func() []any) {
	box := mailbox.New()
	box.Subscribe(mailbox.FeedOf(source))
	return func() (events []any) {
		defer box.Close()
		for item, ok := box.Take(); ok; item, ok = box.Take() {
			events = append(events, item.Value)
		}
		return events
	}
}

func TestMovesMergeAndSilenceCancels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		frame := widgets.NewFrame()
		drain := unread(widgets.NewPointer(frame))
		act := func(action tree.Action, id int, x float64) {
			tree.Of(frame).Input(tree.Input{Action: action, Origin: "a", Pointer: id, X: x, Lease: time.Second})
		}
		act(tree.Press, 1, 0)
		act(tree.Press, 2, 0)
		for x := range 100_000 {
			act(tree.Move, 1+x%2, float64(x))
		}
		act(tree.Release, 1, 5)
		act(tree.Move, 2, 7)
		time.Sleep(2 * time.Second)
		const want = "[{a 1  0 0 0 } {a 2  0 0 0 } {a 2  99999 0 true} {a 1  99998 0 true} {a 1  5 0 0 false} {a 2  7 0 true} {a 2  7 0 0 true}]"
		if got := strings.ReplaceAll(fmt.Sprint(drain()), " {0 0}", ""); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	})
}

func TestFloodsStayBoundedAndWhole(t *testing.T) {
	frame, lobby := widgets.NewFrame(), widgets.NewLobby()
	pointers, presences := unread(widgets.NewPointer(frame)), unread(lobby)
	for i := range 3 * mailbox.MaxInputs {
		origin := fmt.Sprint(i)
		for _, action := range []tree.Action{tree.Press, tree.Move, tree.Swipe, tree.Release} {
			tree.Of(frame).Input(tree.Input{Action: action, Origin: origin, X: float64(len(action))})
		}
		for _, in := range []tree.Input{{Action: tree.On}, {Action: tree.On, Joined: true}, {Action: tree.On, Name: "x"}, {Action: tree.Off}} {
			in.Origin = origin
			tree.Of(lobby).Input(in)
		}
	}
	for _, events := range [][]any{pointers(), presences()} {
		open := map[widgets.Origin]bool{}
		for _, e := range events {
			_, isUp := e.(widgets.PointerUp)
			presence, isPresence := e.(widgets.Presence)
			if open[widgets.OriginOf(e)] = true; isUp || isPresence && !presence.Here {
				delete(open, widgets.OriginOf(e))
			}
		}
		if len(open) > 0 || len(events) > mailbox.MaxInputs+4 || len(events) < mailbox.MaxInputs {
			t.Errorf("%d events wait, and %v never ended", len(events), open)
		}
	}
}

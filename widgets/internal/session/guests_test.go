package session

import (
	"slices"
	"testing"

	"github.com/gamebook/gamebook/internal/tabs/tabstest"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func TestEqualViewsAreEncodedOnce(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
		frame := widgets.NewFrame()
		widgets.Show(frame)
		frame.Render("table")
		for origin, view := range map[widgets.Origin]string{"a": "hand", "b": "hand", "c": "table"} {
			frame.RenderTo(origin, view)
		}
		settle()
		r := host.Record()
		views := r.Published[len(r.Published)-1].Views
		if len(views) != 2 || last(published(host)) != textPicture("table") || tabstest.JSON(views[1]) != textPicture("hand") || !slices.Equal(views[1].Origins, []string{"a", "b"}) {
			t.Errorf("published %v", views)
		}
		if still := r.Displays[0].Bundle["text/plain"]; still != "table" {
			t.Errorf("the still form is %q", still)
		}
	})
}

func TestAGuestActsOnlyAsItselfOnWhatItSees(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, w *Widgets) {
		frame, keys := widgets.NewFrame(), widgets.NewKeyboard()
		frame.RenderTo("guest-a", keys)
		widgets.Share(frame, "a title")
		var got []widgets.Event
		stop := widgets.Listen(func(e widgets.Event) { got = append(got, e) }, keys)
		id, to := host.Record().Shared[0][0], `"to":"`+tree.Of(keys).ID()+`"`
		w.Arrive("guest-a", id, true)
		settle()
		published := len(host.Record().Published)

		w.ReceiveFrom("guest-b", id, []byte(`{"type":"on","origin":"guest-a",`+to+`}`))
		w.ReceiveFrom("guest-a", id, []byte(`{"type":"down","key":"w","Origin":"other",`+to+`}`))
		w.ReceiveFrom("guest-b", id, []byte(`{"type":"off","origin":"guest-a",`+to+`}`))
		w.ReceiveFrom("guest-b", id, []byte(`{"type":"hello"}`))
		w.ReceiveFrom("guest-a", id, []byte(`{"type":"down","key":"s",`+to+`}`))
		w.Depart("guest-a")
		settle()
		stop()
		want := []widgets.Event{
			widgets.Status{Origin: "guest-a", Enabled: true},
			widgets.KeyDown{Origin: "guest-a", Key: "w"}, widgets.KeyDown{Origin: "guest-a", Key: "s"},
			widgets.KeyUp{Origin: "guest-a", Key: "w"}, widgets.KeyUp{Origin: "guest-a", Key: "s"},
			widgets.Status{Origin: "guest-a"},
		}
		if !slices.Equal(got, want) || len(host.Record().Published) != published || len(tree.Of(frame).Audience()) > 0 {
			t.Errorf("got %v, %d more pictures and the audience %v", got, len(host.Record().Published)-published, tree.Of(frame).Audience())
		}
	})
}

package widgets_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func expect(t *testing.T, got []widgets.Event, want ...widgets.Event) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func TestKeyboardEvents(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		keys := widgets.NewKeyboard()
		act(keys, "b", tree.On, "")
		act(keys, "a", tree.On, "")
		events := record(keys, keys)
		expect(t, events(), widgets.Status{Origin: "b", Enabled: true}, widgets.Status{Origin: "a", Enabled: true})

		act(keys, "a", tree.Down, "w")
		act(keys, "a", tree.Down, "w")
		act(keys, "b", tree.Up, "w")
		act(keys, "a", tree.Up, "W")
		expect(t, events(), widgets.KeyDown{Origin: "a", Key: "w", Code: "w"}, widgets.KeyUp{Origin: "a", Key: "w", Code: "w"})

		act(keys, "b", tree.Down, "s")
		act(keys, "b", tree.Off, "")
		act(keys, "b", tree.Off, "")
		expect(t, events(),
			widgets.KeyDown{Origin: "b", Key: "s", Code: "s"},
			widgets.KeyUp{Origin: "b", Key: "s", Code: "s"},
			widgets.Status{Origin: "b"})
	})
}

func TestSilentTabIsTurnedOff(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		keys := widgets.NewKeyboard()
		events := record(keys)
		tree.Of(keys).Input(tree.Input{Action: tree.Down, Origin: "a", Key: "w", Lease: 10 * time.Second})
		time.Sleep(9 * time.Second)
		tree.Of(keys).Input(tree.Input{Action: tree.On, Origin: "a", Lease: 10 * time.Second})
		time.Sleep(9 * time.Second)
		expect(t, events(), widgets.Status{Origin: "a", Enabled: true}, widgets.KeyDown{Origin: "a", Key: "w"})
		time.Sleep(time.Second)
		expect(t, events(), widgets.KeyUp{Origin: "a", Key: "w"}, widgets.Status{Origin: "a"})
	})
}

// TestInputStaysWellFormed sends any actions to a reader that is about as far
// behind as the limit allows.
func TestInputStaysWellFormed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		keys, box := widgets.NewKeyboard(), mailbox.New()
		box.Subscribe(mailbox.FeedOf(keys))
		for range mailbox.MaxInputs/2 - 2 {
			act(keys, "flood", tree.Down, "x")
			act(keys, "flood", tree.Up, "x")
		}
		begun := map[widgets.Event]bool{}
		take := func() bool {
			item, ok := box.Take()
			if ok {
				follow(t, begun, item.Value)
			}
			return ok
		}
		origins := []string{"a", "b", "flood"}
		for range 200 {
			action := rapid.SampledFrom([]tree.Action{tree.On, tree.Off, tree.Down, tree.Down, tree.Up}).Draw(t, "action")
			act(keys, rapid.SampledFrom(origins).Draw(t, "tab"), action, strconv.Itoa(rapid.IntRange(0, 2).Draw(t, "key")))
			if rapid.IntRange(0, 5).Draw(t, "read") == 0 {
				take()
			}
		}
		for _, origin := range origins {
			act(keys, origin, tree.Off, "")
		}
		queued := 0
		for take() {
			queued++
		}
		if len(begun) > 0 || queued > mailbox.MaxInputs+12 {
			t.Fatalf("%d events were queued, and %v never ended", queued, begun)
		}
	})
}

// follow checks that e may come after what has begun, and records it.
func follow(t *rapid.T, begun map[widgets.Event]bool, e widgets.Event) {
	on := widgets.Status{Origin: widgets.OriginOf(e), Enabled: true}
	what, begins := e, true
	switch e := e.(type) {
	case widgets.Status:
		what, begins = on, e.Enabled
	case widgets.KeyUp:
		what, begins = widgets.KeyDown(e), false
	}
	if begun[what] == begins || what != on && !begun[on] {
		t.Fatalf("got %#v after %v", e, begun)
	}
	if begins {
		begun[what] = true
	} else {
		delete(begun, what)
	}
}

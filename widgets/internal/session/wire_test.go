package session

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

var messages = map[string]bool{
	`{"type":"hello","origin":"a"}`:                                 true,
	`{"type":"down","origin":"a","key":" ","code":"Space","new":1}`: true,
	`{"type":"on","origin":"a","hidden":true,"to":"keyboard-1"}`:    true,
	`{"type":"press","origin":"a","device":"pen","x":-1.5,"y":2}`:   true,
	`{"type":"swipe","origin":"a","x":-1}`:                          true,
	`{"type":"swipe","origin":"a","x":1,"y":1}`:                     false,
	`{"type":"press","origin":"a","device":"<b>"}`:                  false,
	`{"type":"move","origin":"a","device":"pen","x":1e300}`:         false,
	`{"type":"down","origin":"a","key":"\u001b[2J"}`:                false,
	``:                                     false,
	`null`:                                 false,
	`[]`:                                   false,
	`{"type":"on"}`:                        false,
	`{"type":"jump","origin":"a"}`:         false,
	`{"type":"down","origin":"a"}`:         false,
	`{"type":"down","origin":"a","key":1}`: false,
	`{"type":"on","origin":"` + strings.Repeat("a", maxFieldBytes+1) + `"}`: false,
	`{"type":"on","origin":"a"}` + strings.Repeat(" ", maxMessageBytes):     false,
}

func TestDecode(t *testing.T) {
	for message, want := range messages {
		if _, ok := decode([]byte(message), ""); ok != want {
			t.Errorf("decoding %s gave %v", message, ok)
		}
	}
}

func TestHiddenTabGetsLonger(t *testing.T) {
	if got := (fromTab{Hidden: true}).input().Lease; got != hiddenLease {
		t.Errorf("got a lease of %v", got)
	}
}

// FuzzReceive feeds each line to a displayed keyboard. Whatever they say, all
// that began has ended once the tabs have been silent for long enough.
func FuzzReceive(f *testing.F) {
	f.Add([]byte(strings.Join(slices.Sorted(maps.Keys(messages)), "\n")))
	f.Add([]byte(`{"type":"down","origin":"a","key":"w"}` + "\n" + `{"type":"up","origin":"a","code":"KeyW"}` + "\n" + `{"type":"off","origin":"b"}`))
	f.Fuzz(func(t *testing.T, lines []byte) {
		inNotebook(t, func(t *testing.T, _ *fakehost.Host, w *Widgets) {
			keys := widgets.NewKeyboard()
			widgets.Show(keys)
			open := map[widgets.Event]int{}
			stop := widgets.Listen(func(e widgets.Event) {
				change := 1
				switch end := e.(type) {
				case widgets.KeyUp:
					e, change = widgets.KeyDown(end), -1
				case widgets.Status:
					if !end.Enabled {
						e, change = widgets.Status{Origin: end.Origin, Enabled: true}, -1
					}
				}
				open[e] += change
				if open[e] == 0 {
					delete(open, e)
				} else if open[e] != 1 {
					t.Errorf("%#v is open %d times", e, open[e])
				}
			}, keys)
			for line := range bytes.Lines(lines) {
				w.Receive(tree.Of(keys).ID(), line)
			}
			time.Sleep(2 * hiddenLease)
			stop()
			if len(open) > 0 {
				t.Errorf("%v never ended", open)
			}
		})
	})
}

func FuzzDecode(f *testing.F) {
	for message := range messages {
		f.Add([]byte(message))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		m, ok := decode(message, "")
		if !ok {
			return
		}
		if m.Origin == "" || len(m.Name+m.Origin+m.Key+m.Code) > 4*maxFieldBytes || m.input().Lease <= 0 {
			t.Fatalf("accepted %+v", m)
		}
		encoded, err := json.Marshal(m)
		if again, _ := decode(encoded, ""); err != nil || len(encoded) <= maxMessageBytes && again != m {
			t.Fatalf("%+v came back as %+v, %v", m, again, err)
		}
	})
}

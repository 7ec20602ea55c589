// Package widgetstest is a fake browser, with which a test plays a game.
//
//	func TestPaddle(t *testing.T) {
//		keys, clock := widgets.NewKeyboard(), widgetstest.NewClock(t, time.Second/30)
//		game := actor.Start(&Game{}, keys, clock)
//		defer game.Stop()
//
//		tab := widgetstest.NewTab(t)
//		tab.Enable(keys)
//		tab.KeyDown(keys, "ArrowDown")
//		clock.Advance(10)
//		if y := tab.View(game).Elements("rect")[0].Number("y"); y != 40 {
//			t.Errorf("the paddle is at %v, want 40", y)
//		}
//	}
//
// An action returns once every actor and listener that it reaches has handled
// it and drawn its view. For a loop over a [widgets.Stream], a real interval or
// a timer, use [Tab.Wait].
//
// Tabs talk to the widgets that they are given and to nothing else, whether or
// not those are displayed. So they work alike in go test, under
// testing/synctest, and in a notebook while other games run. Use them on the
// test's own goroutine, since they fail the test with Fatal.
package widgetstest

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/knobs"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const defaultTimeout = 10 * time.Second

var tabsOpened atomic.Int64

// A Tab is one tab of the fake browser.
type Tab struct {
	// Timeout is how long Wait and each action may take before the test fails.
	// NewTab sets it to ten seconds.
	Timeout time.Duration

	t       testing.TB
	origin  widgets.Origin
	enabled []*widgets.Keyboard
	lobbies map[*widgets.Lobby]tree.Input // what it last said to each
	watched []*tree.Widget
	touched []*tree.Widget
	doors   []*tree.Widget // of the halls that it has seen
	pads    []*Pad
	fingers int // so far
	closed  bool
}

// NewTab opens a tab with an origin of its own, and closes it when the test
// ends. While any is open, a [widgets.Stream] of controls waits for input even
// where no real tab can come.
func NewTab(t testing.TB) *Tab {
	tab := &Tab{Timeout: defaultTimeout, t: t, origin: widgets.Origin(fmt.Sprint(tree.FakeOrigin, tabsOpened.Add(1)))}
	tab.lobbies = map[*widgets.Lobby]tree.Input{}
	tree.CountFakeTabs(1)
	t.Cleanup(tab.Close)
	return tab
}

// Origin returns the origin of the tab's events.
func (tab *Tab) Origin() widgets.Origin { return tab.origin }

// Enable turns the keyboard on in this tab, if it is off.
func (tab *Tab) Enable(keys *widgets.Keyboard) {
	tab.t.Helper()
	if !slices.Contains(tab.enabled, keys) {
		tab.act(keys, tree.On, "")
		tab.enabled = append(tab.enabled, keys)
	}
}

// Disable releases the keys that this tab holds and turns its keyboard off.
func (tab *Tab) Disable(keys *widgets.Keyboard) {
	tab.t.Helper()
	tab.enabled = slices.DeleteFunc(tab.enabled, func(other *widgets.Keyboard) bool { return other == keys })
	tab.act(keys, tree.Off, "")
}

// KeyDown presses and holds a key, such as "w", " " or "ArrowUp". The event's
// Code is that of a US keyboard for letters, digits and space, and otherwise the
// key itself. The keyboard must be on in this tab.
func (tab *Tab) KeyDown(keys *widgets.Keyboard, key string) {
	tab.t.Helper()
	tab.requireEnabled(keys)
	tab.act(keys, tree.Down, key)
}

// KeyUp releases a key, if it is held. The keyboard must be on in this tab.
func (tab *Tab) KeyUp(keys *widgets.Keyboard, key string) {
	tab.t.Helper()
	tab.requireEnabled(keys)
	tab.act(keys, tree.Up, key)
}

// Press presses and releases a key.
func (tab *Tab) Press(keys *widgets.Keyboard, key string) {
	tab.t.Helper()
	tab.KeyDown(keys, key)
	tab.KeyUp(keys, key)
}

// Reload turns the tab's keyboards off, cancels its pointers, and leaves its
// lobbies and comes back to them as it was. It keeps its origin.
func (tab *Tab) Reload() {
	tab.t.Helper()
	tab.unload()
	for lobby, state := range tab.lobbies {
		tab.send(tree.Of(lobby), state)
	}
}

// Close lets go of all that the tab holds, for good. Closing again does nothing.
func (tab *Tab) Close() {
	tab.t.Helper()
	if tab.closed {
		return
	}
	defer func() {
		tab.closed = true
		tree.CountFakeTabs(-1)
	}()
	tab.unload()
	for _, door := range tab.doors {
		tab.send(door, tree.Input{Action: tree.Off})
	}
	for _, widget := range tab.watched {
		widget.Dismiss(string(tab.origin))
	}
}

func (tab *Tab) unload() {
	tab.t.Helper()
	for len(tab.enabled) > 0 {
		tab.Disable(tab.enabled[0])
	}
	for len(tab.pads) > 0 {
		tab.pads[0].Unplug()
	}
	for _, surface := range tab.touched {
		tab.send(surface, tree.Input{Action: tree.Off})
	}
	for lobby := range tab.lobbies {
		tab.send(tree.Of(lobby), tree.Input{Action: tree.Off})
	}
}

func (tab *Tab) requireEnabled(keys *widgets.Keyboard) {
	tab.t.Helper()
	if !tab.closed && !slices.Contains(tab.enabled, keys) {
		tab.t.Fatal("widgetstest: the keyboard is off in this tab; call Enable first")
	}
}

func (tab *Tab) act(keys *widgets.Keyboard, action tree.Action, key string) {
	tab.t.Helper()
	tab.send(tree.Of(keys), tree.Input{Action: action, Key: key, Code: codeOf(key)})
}

// send gives a widget input, and waits until that has been handled.
func (tab *Tab) send(widget *tree.Widget, in tree.Input) {
	tab.t.Helper()
	if tab.closed {
		tab.t.Fatal("widgetstest: the tab is closed")
	}
	in.Origin = string(tab.origin)
	receivers := widget.Receivers()
	if len(receivers) == 1 {
		if h, ok := receivers[0].(hall); ok {
			left := h.Owners(in.Origin)
			widget.Input(in)
			tab.settleHall(h, left)
			return
		}
	}
	widget.Input(in)
	knobs.Flush()
	for _, receiver := range receivers {
		settle(tab.t, receiver.(interface{ Subscribers() []*mailbox.Mailbox }).Subscribers(), tab.Timeout)
	}
}

func codeOf(key string) string {
	upper := strings.ToUpper(key)
	switch {
	case key == " ":
		return "Space"
	case len(key) == 1 && "A" <= upper && upper <= "Z":
		return "Key" + upper
	case len(key) == 1 && "0" <= key && key <= "9":
		return "Digit" + key
	default:
		return key
	}
}

// settle waits until the actors and listeners among the subscribers have handled
// what is in their mailboxes.
func settle(t testing.TB, subscribers []*mailbox.Mailbox, timeout time.Duration) {
	t.Helper()
	host := bridge.Current()
	for _, box := range subscribers {
		if box.Ended == nil {
			continue
		}
		marker := mailbox.NewTask(nil)
		box.Post(marker)
		host.Yield()
		select {
		case <-marker.Done:
		case <-box.Ended:
		case <-host.Context().Done():
			t.Fatal("widgetstest: the cell was stopped")
		case <-time.After(timeout):
			t.Fatalf("widgetstest: an actor or a listener has not handled the event after %v", timeout)
		}
	}
}

package widgets

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const (
	maxPadKeys     = 12
	maxPadKeyBytes = 16
	maxHeldKeys    = 32
)

// A Keyboard is a button with which each tab turns its keys on and off, and a
// [Source] of [Status], [KeyDown], [KeyUp] and [Blur].
//
// A new subscriber first gets a Status for each tab that is on, in the order in
// which they came. A tab that closes or reloads turns off. Every KeyDown is
// followed by its KeyUp, at the latest when the button loses focus or just
// before the tab turns off. Make a Keyboard with [NewKeyboard].
type Keyboard struct {
	widget
	source
}

// NewKeyboard returns a keyboard that is off in every tab. Display it with
// [Show], or as the last expression of a cell.
//
// On a touch screen, a keyboard that is on shows a pad. pad names up to twelve
// keys for it, such as "w", " " or "ArrowUp"; with none it has the arrows, space
// and Enter.
func NewKeyboard(pad ...string) *Keyboard {
	isBad := func(key string) bool { return key == "" || len(key) > maxPadKeyBytes || strings.Contains(key, "\n") }
	if len(pad) > maxPadKeys || slices.ContainsFunc(pad, isBad) {
		panic(fmt.Errorf(`widgets: NewKeyboard takes up to %d keys such as "w" or "ArrowUp", got %q`, maxPadKeys, pad))
	}
	k := &keyboard{}
	k.control = tree.NewControl("keyboard", strings.Join(pad, "\n"), k)
	return tree.Present(&Keyboard{tree.RefTo(k.control), mailbox.RefTo(k)})
}

// keyboard turns whatever tabs say into a well-formed sequence of events.
type keyboard struct {
	mailbox.Hub
	control *tree.Widget // held so that the button works while anything subscribes

	mu   sync.Mutex
	tabs []*keyboardTab // those that are on, oldest first
}

type keyboardTab struct {
	origin Origin
	held   []*KeyDown
	lease  lease
}

func (*keyboard) NeedsTab() bool { return true }

func (k *keyboard) Attach(m *mailbox.Mailbox) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Hub.Attach(m)
	for _, tab := range k.tabs {
		m.Begin(tab, Status{Origin: tab.origin, Enabled: true})
	}
}

func (k *keyboard) Receive(in tree.Input) {
	k.mu.Lock()
	defer k.mu.Unlock()
	tab := k.find(Origin(in.Origin))
	// A press turns a tab back on that was taken for closed while it slept.
	if tab == nil && (in.Action == tree.On || in.Action == tree.Down) {
		tab = k.turnOn(Origin(in.Origin))
	}
	if tab == nil {
		return
	}
	tab.lease.renew(&k.mu, in.Lease, func() { k.turnOff(tab) })
	held := slices.IndexFunc(tab.held, func(key *KeyDown) bool {
		return key.Code == in.Code && (in.Code != "" || key.Key == in.Key)
	})
	switch {
	case in.Action == tree.Off:
		k.turnOff(tab)
	case in.Action == tree.Down && held < 0 && len(tab.held) < maxHeldKeys:
		key := &KeyDown{Origin: tab.origin, Key: in.Key, Code: in.Code}
		tab.held = append(tab.held, key)
		k.begin(key, *key)
	case in.Action == tree.Up && held >= 0:
		k.release(tab, held)
	case in.Action == tree.Blur:
		offer(&k.Hub, Blur{Origin: tab.origin})
	}
}

func (k *keyboard) find(origin Origin) *keyboardTab {
	for _, tab := range k.tabs {
		if tab.origin == origin {
			return tab
		}
	}
	return nil
}

func (k *keyboard) turnOn(origin Origin) *keyboardTab {
	if len(k.tabs) >= tree.MaxTabs {
		return nil
	}
	tab := &keyboardTab{origin: origin}
	k.tabs = append(k.tabs, tab)
	k.begin(tab, Status{Origin: origin, Enabled: true})
	return tab
}

func (k *keyboard) turnOff(tab *keyboardTab) {
	tab.lease.stop()
	for len(tab.held) > 0 {
		k.release(tab, 0)
	}
	k.tabs = slices.DeleteFunc(k.tabs, func(other *keyboardTab) bool { return other == tab })
	k.end(tab, Status{Origin: tab.origin})
}

func (k *keyboard) release(tab *keyboardTab, i int) {
	key := tab.held[i]
	tab.held = slices.Delete(tab.held, i, i+1)
	k.end(key, KeyUp(*key))
}

func (k *keyboard) begin(what any, e Event) {
	for _, m := range k.Subscribers() {
		m.Begin(what, e)
	}
}

func (k *keyboard) end(what any, e Event) {
	for _, m := range k.Subscribers() {
		m.End(what, e)
	}
}

package widgetstest

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

var roomSign = regexp.MustCompile(`^\[Room (\w+)\]`)

// NewRoom presses New room, and returns the code of the room that the tab is then in.
// hall is a rooms.Hall, or anything in which this tab sees one.
func (tab *Tab) NewRoom(hall any) string {
	tab.t.Helper()
	tab.send(tab.control(hall, "entrance").Widget, tree.Input{Action: tree.Click})
	return roomSign.FindStringSubmatch(tab.control(hall, "exit").Plain())[1]
}

// EnterRoom types a code and presses Enter. If there is no such room, the tab's view says so.
func (tab *Tab) EnterRoom(hall any, code string) {
	tab.t.Helper()
	tab.send(tab.control(hall, "entrance").Widget, tree.Input{Action: tree.Submit, Value: code})
}

// LeaveRoom presses Leave room.
func (tab *Tab) LeaveRoom(hall any) {
	tab.t.Helper()
	tab.send(tab.control(hall, "exit").Widget, tree.Input{Action: tree.Cancel})
}

// Find returns the first keyboard, lobby, checkbox, select or text input that the tab sees
// in a widget, such as the one of its room: Find[*widgets.Keyboard](tab, hall). The test
// fails if it sees none.
func Find[C widgets.Source](tab *Tab, widget any) (control C) {
	tab.t.Helper()
	pictures := tab.look(tree.Capture(widget))
	for _, p := range pictures {
		if p.Format != tree.Nested {
			continue
		}
		if found, ok := p.Widget.Public().(C); ok {
			return found
		}
	}
	tab.t.Fatalf("widgetstest: this tab sees no %T there, but:\n%s", control, viewOf(pictures).Text)
	return control
}

func isKind(p tree.Picture, kind string) bool {
	return p.Format == tree.Nested && strings.HasPrefix(p.Widget.ID(), kind+"-")
}

func (tab *Tab) control(hall any, kind string) tree.Picture {
	tab.t.Helper()
	pictures := tab.look(tree.Capture(hall))
	i := slices.IndexFunc(pictures, func(p tree.Picture) bool { return isKind(p, kind) })
	if i < 0 {
		tab.t.Fatalf("widgetstest: this tab sees no %s of a room there, but:\n%s", kind, viewOf(pictures).Text)
	}
	return pictures[i]
}

// knock does as a browser does for each hall that it shows.
func (tab *Tab) knock(widget *tree.Widget) {
	tab.t.Helper()
	for _, p := range widget.PicturesFor(string(tab.origin)) {
		if isKind(p, "door") && !slices.Contains(tab.doors, p.Widget) {
			tab.doors = append(tab.doors, p.Widget)
			tab.send(p.Widget, tree.Input{Action: tree.On})
		}
	}
}

// A hall is the receiver of a door, an entrance or an exit.
type hall interface {
	Settled() <-chan struct{}
	Owners(origin string) []tree.Owner
}

// settleHall waits until the tab is in its room, and that and the one it has left have drawn.
func (tab *Tab) settleHall(h hall, left []tree.Owner) {
	tab.t.Helper()
	bridge.Current().Yield()
	select {
	case <-h.Settled():
	case <-time.After(tab.Timeout):
		tab.t.Fatalf("widgetstest: the room has not opened after %v", tab.Timeout)
	}
	for _, owner := range append(left, h.Owners(string(tab.origin))...) {
		settle(tab.t, []*mailbox.Mailbox{owner.(*mailbox.Mailbox)}, tab.Timeout)
	}
}

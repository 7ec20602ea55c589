package widgets

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

const maxNameLength = 16

// A Lobby is a field for a name and a button with which each tab joins and
// leaves a game, and a [Source] of [Presence]. Package court turns those into
// seats. Joining also turns on the nearest [Keyboard].
//
// A new subscriber first gets a Presence for each tab that is here, in the order
// in which they came or, if they have joined, did that. Make a Lobby with
// [NewLobby].
type Lobby struct {
	widget
	source
}

// NewLobby returns an empty lobby. Display it with [Show] or [Share].
func NewLobby() *Lobby {
	l := &lobby{}
	// In a room it has a name that outlasts a restart, by which a tab remembers having joined.
	name := ""
	if room, ok := scope.Current().Room.(interface{ NameLobby() string }); ok {
		name = room.NameLobby()
	}
	l.control = tree.NewControl("lobby", name, l)
	return tree.Present(&Lobby{tree.RefTo(l.control), mailbox.RefTo(l)})
}

type lobby struct {
	mailbox.Hub
	control *tree.Widget // held so that it works while anything subscribes

	mu       sync.Mutex
	visitors []*visitor
}

type visitor struct {
	Presence
	lease lease
}

func (*lobby) NeedsTab() bool { return true }

func (l *lobby) Attach(m *mailbox.Mailbox) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.Hub.Attach(m)
	for _, v := range l.visitors {
		m.Begin(v, v.Presence)
	}
}

func (l *lobby) Receive(in tree.Input) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.visitors, func(v *visitor) bool { return v.Origin == Origin(in.Origin) })
	now := Presence{Origin: Origin(in.Origin), Name: cleanName(in.Name), Here: true, Joined: in.Joined}
	var v *visitor
	switch {
	case in.Action == tree.Off && i >= 0:
		l.depart(l.visitors[i])
		return
	case in.Action != tree.On || i < 0 && len(l.visitors) >= tree.MaxTabs:
		return
	case i < 0:
		v = &visitor{Presence: now}
		l.visitors = append(l.visitors, v)
		for _, m := range l.Subscribers() {
			m.Begin(v, now)
		}
	default:
		v = l.visitors[i]
		if now.Joined && !v.Joined {
			l.visitors = append(slices.Delete(l.visitors, i, i+1), v)
		}
		if v.Presence != now {
			v.Presence = now
			for _, m := range l.Subscribers() {
				m.Amend(v, now)
			}
		}
	}
	v.lease.renew(&l.mu, in.Lease, func() { l.depart(v) })
}

func (l *lobby) depart(v *visitor) {
	v.lease.stop()
	v.Here = false
	l.visitors = slices.DeleteFunc(l.visitors, func(other *visitor) bool { return other == v })
	for _, m := range l.Subscribers() {
		m.End(v, v.Presence)
	}
}

// cleanName leaves one short line that cannot steer a terminal, or turn the text
// around it backwards.
func cleanName(name string) string {
	const joiner = '\u200d' // within an emoji
	kept := []rune(strings.Join(strings.Fields(name), " "))
	kept = slices.DeleteFunc(kept, func(r rune) bool { return !unicode.IsPrint(r) && r != joiner })
	return strings.TrimSpace(string(kept[:min(len(kept), maxNameLength)]))
}

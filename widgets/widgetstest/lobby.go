package widgetstest

import (
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

// Join types a name into the lobby and presses Join. Unlike in a browser, it
// turns no keyboard on.
func (tab *Tab) Join(lobby *widgets.Lobby, name string) {
	tab.t.Helper()
	tab.lobbies[lobby] = tree.Input{Action: tree.On, Name: name, Joined: true}
	tab.send(tree.Of(lobby), tab.lobbies[lobby])
}

// Watch makes the tab a spectator in the lobby. If it had joined, that is a press
// on Leave.
func (tab *Tab) Watch(lobby *widgets.Lobby) {
	tab.t.Helper()
	tab.lobbies[lobby] = tree.Input{Action: tree.On, Name: tab.lobbies[lobby].Name}
	tab.send(tree.Of(lobby), tab.lobbies[lobby])
}

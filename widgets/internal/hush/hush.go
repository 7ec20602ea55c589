// Package hush lets a timeline pause the music of its game.
package hush

import "sync"

// A player is what starts music: an actor's loop, or else the Life of a cell's run.
var (
	mu       sync.Mutex
	paused   = map[any]int{}
	watchers = map[*func()]bool{}
)

// Pause holds the music of the players, until resume is called.
func Pause(players ...any) (resume func()) {
	count(players, 1)
	return sync.OnceFunc(func() { count(players, -1) })
}

func count(players []any, change int) {
	mu.Lock()
	for _, player := range players {
		if paused[player] += change; paused[player] == 0 {
			delete(paused, player)
		}
	}
	var tell []func()
	for watcher := range watchers {
		tell = append(tell, *watcher)
	}
	mu.Unlock()
	for _, changed := range tell {
		changed()
	}
}

// IsPaused reports whether a player's music is held.
func IsPaused(player any) bool {
	mu.Lock()
	defer mu.Unlock()
	return paused[player] > 0
}

// Watch calls changed after each pause and each resumption.
func Watch(changed func()) (stop func()) {
	mu.Lock()
	defer mu.Unlock()
	watchers[&changed] = true
	return func() {
		mu.Lock()
		defer mu.Unlock()
		delete(watchers, &changed)
	}
}

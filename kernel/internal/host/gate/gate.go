// Package gate keeps the messages of actors and listeners apart from changes
// to the code and values that they use.
package gate

import (
	"sync"
	"time"
)

const (
	// Patience is how long a turn can take before it counts as stuck. A pause
	// does not wait for a stuck turn.
	Patience = time.Second
	// maxHold is how long a cell's initialisers can keep turns waiting.
	maxHold = 2 * time.Second
)

type phase int

const (
	open     phase = iota
	held           // only awaited turns start, while a cell initialises its variables
	draining       // likewise, since a turn under way may need them
	closed
)

// Gate admits turns. Each turn has an owner, of any type.
type Gate[Owner comparable] struct {
	pausing sync.Mutex // one Pause at a time

	mu      sync.Mutex
	changed sync.Cond
	phase   phase
	hold    *time.Timer         // nil unless turns are held once a pause ends
	active  map[Owner]time.Time // when each turn began
	yielded map[Owner]bool      // turns that may be waiting for another
}

// New returns an open gate.
func New[Owner comparable]() *Gate[Owner] {
	g := &Gate[Owner]{active: map[Owner]time.Time{}, yielded: map[Owner]bool{}}
	g.changed.L = &g.mu
	return g
}

// Turn runs f when no pause is under way. An owner has one turn at a time.
// awaited says that some goroutine waits for this one.
func (g *Gate[Owner]) Turn(owner Owner, awaited bool, f func()) {
	g.mu.Lock()
	for g.phase == closed || g.phase != open && !awaited && len(g.yielded) == 0 {
		g.changed.Wait()
	}
	g.active[owner] = time.Now()
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.active, owner)
		delete(g.yielded, owner)
		if g.phase == draining {
			g.changed.Broadcast()
		}
	}()
	f()
}

// Yield says that owner is about to wait for another's turn. If it is in a turn
// itself, any other may start until that ends.
func (g *Gate[Owner]) Yield(owner Owner) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, inTurn := g.active[owner]; inTurn {
		g.yielded[owner] = true
		g.changed.Broadcast()
	}
}

// Pause runs f between turns, and tells it whose turns are stuck. With hold,
// turns then go on waiting until Release, or for two seconds at most.
func (g *Gate[Owner]) Pause(hold bool, f func(stuck []Owner)) {
	g.pausing.Lock()
	defer g.pausing.Unlock()
	stuck := g.drain()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if hold && g.hold == nil {
			g.hold = time.AfterFunc(maxHold, g.Release)
		}
		if g.phase = open; g.hold != nil {
			g.phase = held
		}
		g.changed.Broadcast()
	}()
	f(stuck)
}

func (g *Gate[Owner]) drain() (stuck []Owner) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.phase = draining
	for began := time.Now(); ; {
		// Turns could follow each other for ever, so later ones get no more time.
		var deadline time.Time
		for _, since := range g.active {
			if since.After(began) {
				since = began
			}
			if since.Add(Patience).After(deadline) {
				deadline = since.Add(Patience)
			}
		}
		if time.Until(deadline) <= 0 {
			break
		}
		wake := time.AfterFunc(time.Until(deadline), g.broadcast)
		g.changed.Wait()
		wake.Stop()
	}
	g.phase = closed
	for owner := range g.active {
		stuck = append(stuck, owner)
	}
	return stuck
}

func (g *Gate[Owner]) broadcast() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.changed.Broadcast()
}

// Release ends a hold, if there is one.
func (g *Gate[Owner]) Release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.hold == nil {
		return
	}
	g.hold.Stop()
	if g.hold = nil; g.phase == held {
		g.phase = open
		g.changed.Broadcast()
	}
}

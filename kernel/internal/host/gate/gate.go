// Package gate keeps the messages of actors and listeners apart from changes
// to the code and values that they use.
package gate

import (
	"slices"
	"sync"
	"time"
)

const (
	// Patience is how long a turn can take before it counts as stuck. A pause
	// does not wait for a stuck turn.
	Patience = time.Second
	// maxHold is how long a cell's initialisers can keep turns waiting.
	maxHold = 2 * time.Second
	// slowTime is how long a pause waits for a turn before it lets quicker ones go on meanwhile.
	slowTime = 10 * time.Millisecond
	// graceTime is the least that any turn gets.
	graceTime = 100 * time.Millisecond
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

	slow         map[Owner]bool // that a drain has had to wait for
	waitsForSlow bool
	guests       []Owner // admitted during a pause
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
	for !g.admits(owner, awaited) {
		g.changed.Wait()
	}
	g.active[owner] = time.Now()
	g.mu.Unlock()
	defer func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.active, owner)
		delete(g.yielded, owner)
		if g.phase >= draining {
			g.changed.Broadcast()
		}
	}()
	f()
}

func (g *Gate[Owner]) admits(owner Owner, awaited bool) bool {
	switch g.phase {
	case open:
		return true
	case closed:
		return slices.Contains(g.guests, owner)
	default:
		return awaited || len(g.yielded) > 0 || g.waitsForSlow && g.hold == nil && !g.slow[owner]
	}
}

// Admit, within a Pause, lets guests have turns while work runs.
func (g *Gate[Owner]) Admit(guests []Owner, work func()) {
	g.mu.Lock()
	g.guests = guests
	g.changed.Broadcast()
	g.mu.Unlock()
	work()
	g.mu.Lock()
	defer g.mu.Unlock()
	g.guests = nil
	for _, guest := range guests {
		for since, isActive := g.active[guest]; isActive && time.Since(since) < Patience; _, isActive = g.active[guest] {
			g.waitAtMost(Patience - time.Since(since))
		}
	}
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
		g.phase = open
		if g.hold != nil {
			g.phase = held
		}
		g.changed.Broadcast()
	}()
	f(stuck)
}

func (g *Gate[Owner]) drain() (stuck []Owner) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.phase, g.slow = draining, map[Owner]bool{}
	// Turns could follow each other for ever, so later ones get little more time.
	for began := time.Now(); time.Since(began) < Patience+graceTime; {
		wait, waitedForSlow := time.Duration(0), g.waitsForSlow
		g.waitsForSlow = false
		for owner, since := range g.active {
			left := Patience - time.Since(since)
			wait = max(wait, min(left, slowTime))
			if left > 0 && time.Since(since) >= slowTime && time.Since(began) < Patience {
				g.slow[owner], g.waitsForSlow = true, true
			}
		}
		if wait <= 0 {
			break
		}
		if g.waitsForSlow && !waitedForSlow {
			g.changed.Broadcast()
		}
		g.waitAtMost(wait)
	}
	g.phase, g.waitsForSlow = closed, false
	for owner := range g.active {
		stuck = append(stuck, owner)
	}
	return stuck
}

func (g *Gate[Owner]) waitAtMost(d time.Duration) {
	defer time.AfterFunc(d, g.broadcast).Stop()
	g.changed.Wait()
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
	g.hold = nil
	if g.phase == held {
		g.phase = open
		g.changed.Broadcast()
	}
}

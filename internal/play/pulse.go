package play

import (
	"context"
	"time"
)

// A network can go without closing anything. So a page that plays sends a pulse
// each second, and the game is told when that stops. The connection stays, and a
// guest who was only slow goes on over it. Spectators send no pulse.
//
// Silence is counted in ticks and not read from the clock, so that time in which
// this process did not run counts against no guest.
const (
	pulseTick = 250 * time.Millisecond
	// A browser answers a ping even for a page that is hidden or busy.
	ticksToPing = 5
	ticksToAway = 10
)

func (g *guest) countSilence() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.silence++
	switch g.silence {
	case ticksToPing:
		go g.ping()
	case ticksToAway:
		g.tab.Away()
	}
}

// ping leaves the answer to hear, which gets every pong.
func (g *guest) ping() {
	ctx, cancel := context.WithTimeout(g.ctx, stallTime)
	defer cancel()
	_ = g.conn.Ping(ctx)
}

// hear notes any sign of life.
func (g *guest) hear() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.silence >= ticksToAway {
		g.tab.Back()
	}
	g.silence = 0
}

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

// again asks a page to repeat what it holds, since the game has let go of that.
var again = delivery{message: &message{text: []byte(`{"type":"again"}`)}}

// watchPulse counts g's silence until ctx is done.
func (p *Page) watchPulse(ctx context.Context, g *guest) {
	ticker := time.NewTicker(pulseTick)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		if p.countSilence(g) == ticksToPing {
			go g.ping(ctx)
		}
	}
}

// ping leaves the answer to hear, which gets every pong.
func (g *guest) ping(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, stallTime)
	defer cancel()
	_ = g.conn.Ping(ctx)
}

func (p *Page) countSilence(g *guest) (ticks int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	g.silence++
	if g.silence == ticksToAway && p.guests[g.origin] == g {
		p.game.GuestLeft(g.origin)
	}
	return g.silence
}

// hear notes any sign of life.
func (p *Page) hear(g *guest) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if g.silence >= ticksToAway && p.guests[g.origin] == g {
		p.arrive(g)
		signal(g.returned)
	}
	g.silence = 0
}

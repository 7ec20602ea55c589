package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/proto"
)

// Each cell wraps a notebook's own Game, and keeps it busy for ever.
const (
	busySnake = `type Busy struct{ Game }

func (b *Busy) Init(c *actor.Context) {
	b.Game.Init(c)
	b.round.Wrap = true
	b.Handle(c, widgets.Click{Label: "Play"})
}

func (b *Busy) Handle(c *actor.Context, msg any) {
	b.round.Food = Cell{10, 2} // out of the snake's way
	b.Game.Handle(c, msg)
	b.sparks = append(b.sparks, burst(b.round.Food.Centre(), red, 99, c.Rand())...)[:150]
}
`
	busyAsteroids = `type Busy struct{ Game }

func (b *Busy) Init(c *actor.Context) {
	b.Game.Init(c)
	b.Handle(c, widgets.KeyDown{Key: "Enter"})
	b.Handle(c, widgets.KeyDown{Key: " "})
}

func (b *Busy) Handle(c *actor.Context, msg any) {
	s := &b.space
	s.Time %= timeLimit / 2
	s.Ship.Shield = shieldTime
	s.Ship.Target.X = width/2 + 150*math.Sin(s.Time.Seconds())
	b.Game.Handle(c, msg)
	for len(s.Foes) < 30 {
		s.Foes = append(s.Foes, newFoe(Kind(c.Rand().IntN(3)), s.Ship.At(), c.Rand()))
	}
}
`
	startBusy = `
busy := &Busy{Game{Clock: widgets.Interval(time.Second / 60), Speaker: sound.NewSpeaker()}}
widgets.Column(actor.Start(busy), busy.Speaker)`
)

// busyGame returns a copy of a game that ends with one of those cells in place of the one that starts it.
func busyGame(b *testing.B, name, code string) string {
	return copyGame(b, name, func(cells []any) []any {
		play := slices.IndexFunc(cells, func(cell any) bool { return cell.(map[string]any)["id"] == "play" })
		cells[play].(map[string]any)["source"] = []string{code + startBusy}
		return cells[:play+1]
	})
}

// BenchmarkArcadeFrames watches a game under `gamebook play`, for two seconds at a time. Snake
// has 150 sparks in the air. Asteroids has 30 foes, and a ship that weaves and fires.
//
// pictures/s counts the different pictures that the page is given, and frames/s
// those that Chromium's compositor draws, by its own trace.
func BenchmarkArcadeFrames(b *testing.B) {
	for _, c := range []struct{ name, cell, isBusy string }{
		{"snake", busySnake, `.querySelectorAll('circle[r="2"]').length >= 150`},
		{"asteroids", busyAsteroids, `.innerHTML.match(/>Score \d{3}/)`},
	} {
		b.Run(c.name, func(b *testing.B) {
			p := startGame(b, busyGame(b, c.name, c.cell), b.TempDir()).enter(false)
			var pictures, frames []float64
			for b.Loop() {
				p.await("busy play", gamePicture+c.isBusy)
				stop := p.traceFrames()
				pictures = append(pictures, p.countPictures())
				frames = append(frames, stop())
			}
			p.screenshot(fmt.Sprint("busy-", c.name))
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(median(pictures), "pictures/s")
			b.ReportMetric(median(frames), "frames/s")
		})
	}
}

// countPictures returns how often in a second the busy game's picture changes.
func (p player) countPictures() float64 {
	return p.MustEval(`async () => {
		let count = 0;
		const start = performance.now(), observer = new MutationObserver(() => count++);
		observer.observe(` + gamePicture + `, {subtree: true, attributes: true, childList: true});
		await new Promise((resolve) => setTimeout(resolve, 2000));
		observer.disconnect();
		return count * 1000 / (performance.now() - start);
	}`).Num()
}

// traceFrames starts a trace. stop ends it, and returns how many frames were drawn in a second.
func (p player) traceFrames() (stop func() float64) {
	p.t.Helper()
	config := &proto.TracingTraceConfig{IncludedCategories: []string{"disabled-by-default-devtools.timeline.frame"}, ExcludedCategories: []string{"*"}}
	must(p.t, proto.TracingStart{TraceConfig: config}.Call(p))
	return func() float64 {
		var first, last, count float64
		wait := p.EachEvent(func(e *proto.TracingDataCollected) {
			for _, event := range e.Value {
				if at := event["ts"].Num(); event["name"].Str() == "DrawFrame" {
					if count++; count == 1 {
						first = at
					}
					first, last = min(first, at), max(last, at)
				}
			}
		}, func(*proto.TracingTracingComplete) bool { return true })
		must(p.t, proto.TracingEnd{}.Call(p))
		wait()
		if count < 2 {
			p.t.Fatalf("the trace has %v frames", count)
		}
		return (count - 1) / (time.Duration(last-first) * time.Microsecond).Seconds()
	}
}

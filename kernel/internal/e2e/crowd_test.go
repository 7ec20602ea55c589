package e2e

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// BenchmarkCrowd has 2 players and 200 spectators on one page at 60 frames a
// second. Ten spectators never read, and come back whenever they are dropped. One
// operation is one second; run it with -benchtime 60x.
func BenchmarkCrowd(b *testing.B) {
	const spectators, stalled = 200, 10
	play, pid := startPlay(b, nil, "testdata/crowd.md")
	link := play.URL().String()
	first := dial(b, link, "player 0")
	lobby, keys, game := first.find(`lobby-[\w-]+`), first.find(`keyboard-[\w-]+`), first.find(`frame-[\w-]+`)

	var crowd sync.WaitGroup
	defer crowd.Wait()
	ctx, stop := context.WithCancel(b.Context())
	defer stop()
	// repeat sends a message now and in every period, until the connection ends.
	repeat := func(s *socket, period time.Duration, widget string, message func(i int) string) {
		for i, tick := 0, time.Tick(period); ctx.Err() == nil; i++ {
			if s.Write(b.Context(), websocket.MessageText, fmt.Appendf(nil, `{"widget":%q,"message":%s}`, widget, message(i))) != nil {
				return
			}
			select {
			case <-tick:
			case <-ctx.Done():
			}
		}
	}
	attend := func(s *socket, joined bool) {
		repeat(s, 4*time.Second, lobby, func(int) string { return fmt.Sprintf(`{"type":"on","joined":%v}`, joined) })
	}
	frames := make([]atomic.Int64, spectators-stalled)
	for i := range frames {
		s := dial(b, link, fmt.Sprint("spectator ", i))
		crowd.Go(func() { attend(s, false) })
		go s.count(&frames[i])
	}
	for i := range stalled {
		crowd.Go(func() {
			for ctx.Err() == nil {
				conn, _, err := websocket.Dial(ctx, fmt.Sprintf("%ssocket?tab=stalled-spectator-%d", link, i), nil) //nolint:bodyclose // Dial owns the body.
				if err != nil {
					return
				}
				repeat(&socket{Conn: conn}, 100*time.Millisecond, lobby, func(int) string { return `{"type":"on"}` })
				_ = conn.CloseNow()
			}
		})
	}
	second := dial(b, link, "player 1")
	for _, player := range []*socket{first, second} {
		crowd.Go(func() { attend(player, true) })
		crowd.Go(func() {
			repeat(player, time.Second/60, game, func(i int) string { return fmt.Sprintf(`{"type":"move","device":"mouse","y":%d}`, i%160) })
		})
	}
	go second.count(new(atomic.Int64))
	first.find(fmt.Sprintf("Ready[^{]*>%d watching", spectators))
	go first.count(new(atomic.Int64))
	first.send(keys, `{"type":"down","key":" "}`)
	for i := range frames {
		frames[i].Store(0)
	}

	var memory []float64
	for b.Loop() {
		time.Sleep(time.Second)
		total := 0.0
		for _, size := range memoryOf(pid) {
			total += size
		}
		memory = append(memory, total)
	}
	least := frames[0].Load()
	for i := range frames {
		least = min(least, frames[i].Load())
	}
	first.send(keys, `{"type":"down","key":"Enter"}`)
	var ticks, p99, worst float64
	_, err := fmt.Sscanf(strings.TrimSuffix(dial(b, link, "reporter").find(`report [\d -]+\.`), "."), "report %f %f %f", &ticks, &p99, &worst)
	must(b, err)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ticks/b.Elapsed().Seconds(), "ticks/s")
	b.ReportMetric(p99/1e6, "p99-late-ms")
	b.ReportMetric(worst/1e6, "max-late-ms")
	b.ReportMetric(float64(least)/b.Elapsed().Seconds(), "least-frames/s")
	b.ReportMetric(slices.Max(memory[:(len(memory)+1)/2]), "first-half-MiB")
	b.ReportMetric(slices.Max(memory[len(memory)/2:]), "second-half-MiB")
}

// count reads messages until the connection ends. Nearly all are pictures.
func (s *socket) count(messages *atomic.Int64) {
	for {
		_, message, err := s.Reader(context.Background())
		if err != nil {
			return
		}
		if _, err := io.Copy(io.Discard, message); err != nil {
			return
		}
		messages.Add(1)
	}
}

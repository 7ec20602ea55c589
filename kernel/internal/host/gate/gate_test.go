package gate

import (
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// takes returns how long f takes on the bubble's clock.
func takes(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func TestPauseComesBetweenTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New[string]()
		var inTurn atomic.Bool
		go func() {
			for range 2 {
				g.Turn("a", false, func() { inTurn.Store(true); time.Sleep(Patience / 2); inTurn.Store(false) })
			}
		}()
		synctest.Wait()
		g.Pause(false, func(stuck []string) {
			if time.Sleep(Patience / 4); inTurn.Load() || len(stuck) > 0 {
				t.Errorf("a turn runs during the pause; stuck: %v", stuck)
			}
		})
		if synctest.Wait(); !inTurn.Load() {
			t.Error("the next turn did not start after the pause")
		}
		time.Sleep(Patience)
	})
}

func TestStuckTurnIsWaitedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New[string]()
		go g.Turn("stuck", false, func() { <-t.Context().Done() })
		synctest.Wait()
		for _, want := range []time.Duration{Patience, 0} {
			var stuck []string
			if took := takes(func() { g.Pause(false, func(s []string) { stuck = s }) }); took != want || !slices.Equal(stuck, []string{"stuck"}) {
				t.Errorf("took %v and found %v, want %v", took, stuck, want)
			}
		}
	})
}

func TestTurnThatWaitsForAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, answered := New[string](), make(chan bool)
		go g.Turn("caller", false, func() {
			time.Sleep(2 * time.Millisecond)
			g.Yield("caller")
			<-answered
		})
		time.AfterFunc(time.Millisecond, func() { g.Turn("callee", false, func() { close(answered) }) })
		synctest.Wait()
		g.Pause(false, func(stuck []string) {
			if len(stuck) > 0 {
				t.Errorf("%v counts as stuck", stuck)
			}
		})
	})
}

func TestHold(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := New[string]()
		turn := func(awaited bool) time.Duration { return takes(func() { g.Turn("a", awaited, func() {}) }) }
		g.Pause(true, func([]string) {})
		g.Pause(false, func([]string) {})
		if awaited, other := turn(true), turn(false); awaited != 0 || other != maxHold {
			t.Errorf("an awaited turn waited %v, and another %v", awaited, other)
		}
		g.Pause(true, func([]string) {})
		time.AfterFunc(time.Millisecond, g.Release)
		if took := turn(false); took != time.Millisecond {
			t.Errorf("a turn waited %v for a release", took)
		}
	})
}

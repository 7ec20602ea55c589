package widgets_test

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line overrides it
	goleak.VerifyTestMain(m)
}

// inNotebook runs test with a fake host and a fake clock.
func inNotebook(t *testing.T, test func(t *testing.T, host *fakehost.Host)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		host := fakehost.New()
		defer bridge.Attach(host)()
		defer host.Close()
		test(t, host)
	})
}

// record listens to the sources, and returns a function that gives the events
// since it was last called.
func record(sources ...widgets.Source) func() []widgets.Event {
	heard := make(chan widgets.Event, 100)
	widgets.Listen(func(e widgets.Event) { heard <- e }, sources...)
	return func() (events []widgets.Event) {
		synctest.Wait()
		for len(heard) > 0 {
			events = append(events, <-heard)
		}
		return events
	}
}

func act(keys *widgets.Keyboard, origin string, action tree.Action, key string) {
	tree.Of(keys).Input(tree.Input{Action: action, Origin: origin, Key: key, Code: strings.ToLower(key)})
}

func TestIntervalDoesNotDrift(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const every = 10 * time.Millisecond
		start, n := time.Now(), 0
		for e := range widgets.Stream(widgets.Interval(every)) {
			if e != (widgets.Tick{N: n, Every: every}) || time.Since(start) != time.Duration(n+1)*every {
				t.Fatalf("event %d is %v at %v", n, e, time.Since(start))
			}
			if n++; n == 100 {
				break
			}
			time.Sleep(7 * time.Millisecond)
		}
	})
}

func TestSlowConsumerGetsThreeLateTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		var times []time.Duration
		for e := range widgets.Stream(widgets.Interval(10 * time.Millisecond)) {
			times = append(times, time.Since(start)/time.Millisecond)
			if len(times) == 6 {
				break
			}
			if e.(widgets.Tick).N == 0 {
				time.Sleep(995 * time.Millisecond)
			}
		}
		if want := []time.Duration{10, 1005, 1005, 1005, 1010, 1020}; !slices.Equal(times, want) {
			t.Errorf("ticks came at %d ms, want %d", times, want)
		}
	})
}

func TestTicksDoNotCrowdOutInput(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		keys := widgets.NewKeyboard()
		for e := range widgets.Stream(keys, widgets.Interval(time.Millisecond)) {
			tick, ok := e.(widgets.Tick)
			if !ok {
				return
			}
			time.Sleep(time.Second)
			if tick.N == 5 {
				act(keys, "a", tree.On, "")
			}
			if tick.N > 5+3 {
				t.Fatal("input waited behind more than three ticks")
			}
		}
	})
}

func TestStreamOfControlsEndsWithoutTabs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for e := range widgets.Stream(widgets.NewKeyboard()) {
			t.Errorf("got %v", e)
		}
	})
}

func TestStreamEndsWithItsCell(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		ctx, start := widgets.Context(), time.Now()
		time.AfterFunc(time.Minute, host.Rerun)
		for e := range widgets.Stream(widgets.NewKeyboard()) {
			t.Errorf("got %v", e)
		}
		if ctx.Err() == nil || time.Since(start) != time.Minute {
			t.Errorf("the stream ended after %v with the context's error %v", time.Since(start), ctx.Err())
		}
	})
}

func TestListenerEnds(t *testing.T) {
	ways := map[string]func(host *fakehost.Host, stop func()){
		"stop":   func(_ *fakehost.Host, stop func()) { stop(); stop() },
		"rerun":  func(host *fakehost.Host, _ func()) { host.Rerun() },
		"Goexit": func(*fakehost.Host, func()) { runtime.Goexit() },
	}
	for name, end := range ways {
		t.Run(name, func(t *testing.T) {
			inNotebook(t, func(t *testing.T, host *fakehost.Host) {
				ticks, stops := 0, make(chan func(), 1)
				stops <- widgets.Listen(func(widgets.Event) {
					if ticks++; ticks == 3 {
						end(host, <-stops)
					}
				}, widgets.Interval(time.Second))
				time.Sleep(time.Minute)
				synctest.Wait()
				if tracked := host.Record().Tracked; ticks != 3 || tracked != 0 {
					t.Errorf("got %d ticks and %d tracked services, want 3 and 0", ticks, tracked)
				}
			})
		})
	}
}

func TestListenerPausesAfterPanics(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		widgets.Listen(func(e widgets.Event) { panic(e.(widgets.Tick).N) }, widgets.Interval(time.Second))
		time.Sleep(time.Minute)
		r := host.Record()
		if want := []string{"a listener: 0", "a listener: 1", "a listener: 2"}; !slices.Equal(r.Panics, want) {
			t.Errorf("got panics %q, want %q", r.Panics, want)
		}
		if len(r.Notices) != 1 || !strings.Contains(r.Notices[0], "listener is paused") {
			t.Errorf("got notices %q", r.Notices)
		}
	})
}

func TestBadArguments(t *testing.T) {
	for want, f := range map[string]func(){
		"positive period, got 0s": func() { widgets.Interval(0) },
		"Listen needs a function": func() { widgets.Listen(nil) },
		"a Source is nil":         func() { widgets.Stream(nil) },
		"Source is nil or":        func() { widgets.Stream((*widgets.Keyboard)(nil)) },
		"or a zero value":         func() { widgets.Stream(&widgets.Keyboard{}) },
		"such as NewFrame":        func() { new(widgets.Frame).Render(1) },
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got the panic %s", got)
				}
			}()
			f()
		})
	}
}

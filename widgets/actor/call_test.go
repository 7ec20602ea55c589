package actor_test

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func ping(a *actor.Actor) error { return actor.Do(a, func(*journal) {}) }

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func TestCallFollowsMessagesAndRedraws(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&journal{})
		a.Send(1)
		n, err := actor.Call(a, func(j *journal) int {
			j.entries = append(j.entries, 2)
			return len(j.entries)
		})
		if view := tree.Capture(a).Plain(); n != 2 || err != nil || view != "[1 2]" {
			t.Errorf("got %d, %v and the view %s", n, err, view)
		}
	})
}

func TestCallErrors(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&journal{})
		expectError(t, actor.Do(a, func(*tally) {}), "takes a *actor_test.tally, but the actor's state is a *actor_test.journal")
		expectError(t, actor.Do(a, func(*journal) { panic("boom") }), `panicked: "boom"`)
		expectError(t, ping(nil), "got nil")
		_, err := actor.Call[*journal, int](a, nil)
		expectError(t, err, "needs a function")
		if err := actor.Do(a, func(actor.Handler) {}); err != nil {
			t.Errorf("the actor did not go on: %v", err)
		}
	})
}

func TestCallsThatWouldHang(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a, b, c := actor.Start(&journal{}), actor.Start(&journal{}), actor.Start(&journal{})
		within := func(a *actor.Actor, f func() error) error {
			inner, err := actor.Call(a, func(*journal) error { return f() })
			return errors.Join(inner, err)
		}
		expectError(t, within(a, func() error { return ping(a) }), "calling itself")
		expectError(t, within(a, func() error {
			return within(b, func() error { return within(c, func() error { return ping(a) }) })
		}), "calling itself")
		expectError(t, within(a, func() (err error) {
			actor.Start(&journal{init: func(*actor.Context) { err = ping(a) }})
			return err
		}), "calling itself")
	})
}

func TestCallsThatOnlyLookLikeCycles(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a, b := actor.Start(&journal{}), actor.Start(&journal{})
		results := make(chan error, 3)
		for range 200 {
			a.Send(func(*actor.Context) {
				go func() { results <- ping(a) }()
				results <- actor.Do(b, func(*journal) {
					b.Send(func(*actor.Context) { results <- ping(a) })
				})
			})
			if err := errors.Join(<-results, <-results, <-results); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestWaysToStop(t *testing.T) {
	ways := map[string]func(*actor.Actor, *actor.Context, *fakehost.Host){
		"Context.Stop": func(_ *actor.Actor, c *actor.Context, _ *fakehost.Host) { c.Stop() },
		"Actor.Stop":   func(a *actor.Actor, _ *actor.Context, _ *fakehost.Host) { a.Stop() },
		"rerun":        func(_ *actor.Actor, _ *actor.Context, host *fakehost.Host) { host.Rerun() },
		"Goexit":       func(*actor.Actor, *actor.Context, *fakehost.Host) { runtime.Goexit() },
	}
	for name, stop := range ways {
		t.Run(name, func(t *testing.T) {
			inNotebook(t, func(t *testing.T, host *fakehost.Host) {
				a, start := actor.Start(&journal{}), time.Now()
				a.Send("last")
				a.Send(func(c *actor.Context) { stop(a, c, host) })
				a.Send("dropped")
				expectView(t, a, "[last]")
				if err := ping(a); !errors.Is(err, actor.ErrStopped) {
					t.Errorf("a call gave %v", err)
				}
				a.Stop()
				if tracked := host.Record().Tracked; tracked != 0 || time.Since(start) != 0 {
					t.Errorf("%d services are tracked after %v", tracked, time.Since(start))
				}
			})
		})
	}
}

func TestCalledFunctionEndsTheActor(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a, b := actor.Start(&journal{}), actor.Start(&journal{})
		if err := actor.Do(a, func(*journal) { a.Stop() }); err != nil {
			t.Errorf("stopping gave %v", err)
		}
		if err := actor.Do(b, func(*journal) { runtime.Goexit() }); !errors.Is(err, actor.ErrStopped) {
			t.Errorf("Goexit gave %v", err)
		}
	})
}

func TestCallToAStuckActorReturns(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		a, b, gate := actor.Start(&journal{}), actor.Start(&journal{}), make(chan struct{})
		defer close(gate)
		a.Send(func(*actor.Context) { <-gate })
		b.Send(func(*actor.Context) { <-gate })
		synctest.Wait()

		time.AfterFunc(time.Minute, a.Stop)
		if err := ping(a); !errors.Is(err, actor.ErrStopped) {
			t.Errorf("after Stop got %v", err)
		}
		time.AfterFunc(time.Minute, host.Rerun)
		if err := ping(b); !errors.Is(err, context.Canceled) {
			t.Errorf("after the caller's cell ended got %v", err)
		}
	})
}

package actor_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/bridge"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/internal/loop/mailbox"
	"github.com/gamebook/gamebook/widgets/internal/tree"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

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

// A journal runs the messages that are functions, and shows the others.
type journal struct {
	init    func(*actor.Context)
	entries []any
}

func (j *journal) Init(c *actor.Context) {
	if j.init != nil {
		j.init(c)
	}
}

func (j *journal) Handle(c *actor.Context, msg any) {
	switch msg := msg.(type) {
	case func(*actor.Context):
		msg(c)
	case widgets.Tick:
		j.entries = append(j.entries, fmt.Sprint("tick", msg.N))
	default:
		j.entries = append(j.entries, msg)
	}
}

func (j *journal) View() any { return fmt.Sprint(j.entries) }

func expectView(t *testing.T, a *actor.Actor, want string) {
	t.Helper()
	synctest.Wait()
	if got := tree.Capture(a).Plain(); got != want {
		t.Errorf("the view is %q, want %q", got, want)
	}
}

func expectOne(t *testing.T, got []string, want string) {
	t.Helper()
	if len(got) != 1 || !strings.Contains(got[0], want) {
		t.Errorf("got %q, want one with %q", got, want)
	}
}

func TestStartWaitsForInitAndView(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		j := &journal{}
		j.init = func(*actor.Context) {
			time.Sleep(time.Minute)
			j.entries = []any{"ready"}
		}
		if got := tree.Capture(actor.Start(j)).Plain(); got != "[ready]" {
			t.Errorf("the first view is %q", got)
		}
	})
}

func TestMessagesComeInOrderOfTime(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&journal{init: func(c *actor.Context) {
			c.After(25*time.Millisecond, "late")
			c.After(5*time.Millisecond, "first")
			c.After(5*time.Millisecond, "second")
			c.Cancel(c.After(time.Millisecond, "cancelled"))
			c.Cancel(0)
		}}, widgets.Interval(10*time.Millisecond))
		a.Send(func(*actor.Context) { time.Sleep(29 * time.Millisecond) })
		time.Sleep(15 * time.Millisecond)
		a.Send("sent")
		time.Sleep(14 * time.Millisecond)
		expectView(t, a, "[first second tick0 sent tick1 late]")
	})
}

func TestCancelBeatsATimerThatIsDue(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&journal{init: func(c *actor.Context) {
			timer := c.After(time.Second, "due")
			time.Sleep(time.Minute)
			c.Cancel(timer)
		}})
		expectView(t, a, "[]")
	})
}

func TestSubscriptions(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&journal{}, widgets.Interval(time.Second))
		a.Send(func(c *actor.Context) { c.Subscribe(widgets.Interval(time.Second)) })
		time.Sleep(2 * time.Second)
		a.Send(func(c *actor.Context) {
			c.Unsubscribe(widgets.Interval(time.Second))
			c.Subscribe(widgets.Interval(time.Minute))
		})
		time.Sleep(time.Minute)
		expectView(t, a, "[tick0 tick1 tick0]")
	})
}

func TestSeedRepeatsRand(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		var unseeded, seeded []uint64
		for range 2 {
			actor.Start(&journal{init: func(c *actor.Context) {
				unseeded = append(unseeded, c.Rand().Uint64())
				c.Seed(7)
				seeded = append(seeded, c.Rand().Uint64())
			}})
		}
		if unseeded[0] == unseeded[1] || seeded[0] != seeded[1] {
			t.Errorf("got %v unseeded and %v seeded", unseeded, seeded)
		}
	})
}

func TestPanicsPauseUntilRedefinition(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		boom := func(*actor.Context) { panic("boom") }
		a := actor.Start(&journal{})
		for i := range 4 {
			a.Send(boom)
			a.Send(i)
			time.Sleep(3 * time.Second)
		}
		expectView(t, a, "[0 1 2 3]")
		expectOne(t, host.Record().Panics, "Handle: boom")

		a.Send(boom)
		a.Send(boom)
		a.Send("kept")
		expectView(t, a, "[0 1 2 3]")
		expectOne(t, host.Record().Notices, "actor is paused")
		if n, err := actor.Call(a, func(j *journal) int { return len(j.entries) }); n != 4 || err != nil {
			t.Errorf("a call while paused gave %v, %v", n, err)
		}

		host.Redefine(func(any) {})
		expectView(t, a, "[0 1 2 3 kept]")
		a.Send(boom)
		synctest.Wait()
		if got := host.Record().Panics; len(got) != 2 {
			t.Errorf("a panic in new code was not shown: %q", got)
		}
	})
}

func TestPanicsAreToldApartByLine(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		a := actor.Start(&journal{})
		var empty []int
		for i := range 5 {
			a.Send(func(*actor.Context) { empty[i]++ })
			a.Send(func(*actor.Context) { empty[i]-- })
			time.Sleep(time.Minute)
		}
		const first = "Handle: runtime error: index out of range [0] with length 0"
		if got := host.Record().Panics; !slices.Equal(got, []string{first, first}) {
			t.Errorf("got %q, want one panic for each line", got)
		}
	})
}

type fragile struct{ broken bool }

func (f *fragile) Init(*actor.Context)              { panic("early") }
func (f *fragile) Handle(_ *actor.Context, msg any) { f.broken = msg.(bool) }
func (f *fragile) View() any {
	if f.broken {
		panic("blind")
	}
	return "fine"
}

func TestPanicsInInitAndView(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		a := actor.Start(&fragile{})
		a.Send(true)
		expectView(t, a, "fine")
		if got, want := host.Record().Panics, []string{"Init: early", "View: blind"}; !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

type viewless struct{}

func (viewless) Handle(*actor.Context, any) {}

func TestHostMovesStateAndMessages(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		a := actor.Start(viewless{})
		synctest.Wait()
		host.Redefine(func(pointer any) { *pointer.(*actor.Handler) = &journal{entries: []any{"moved"}} })
		expectView(t, a, "[moved]")

		a.Send(func(c *actor.Context) { c.After(time.Second, "timer") })
		for range 3 {
			a.Send(func(*actor.Context) { panic("pause") })
		}
		a.Send("queued")
		synctest.Wait()
		host.Redefine(func(pointer any) {
			if message, ok := pointer.(*any); ok {
				*message = strings.ToUpper((*message).(string))
			}
		})
		time.Sleep(time.Second)
		expectView(t, a, "[moved QUEUED TIMER]")
	})
}

type tally struct{ n int }

func (c *tally) Handle(_ *actor.Context, msg any) {
	if gate, ok := msg.(chan struct{}); ok {
		<-gate
		return
	}
	c.n++
}

func TestSendWaitsForRoomButNotForEver(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		const many = mailbox.MaxMessages + 100
		for stall, want := range map[time.Duration]int{time.Millisecond: many, time.Hour: mailbox.MaxMessages} {
			a, gate := actor.Start(&tally{}), make(chan struct{})
			a.Send(gate)
			synctest.Wait()
			time.AfterFunc(stall, func() { close(gate) })
			for range many {
				a.Send(nil)
			}
			if n, err := actor.Call(a, func(c *tally) int { return c.n }); n != want || err != nil {
				t.Errorf("after a stall of %v got %d, %v, want %d", stall, n, err, want)
			}
		}
		expectOne(t, host.Record().Notices, "limit of 65536")
	})
}

func TestTimersAreLimited(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host) {
		actor.Start(&journal{init: func(c *actor.Context) {
			for {
				c.After(time.Hour, nil)
			}
		}})
		expectOne(t, host.Record().Panics, "limit of 65536 waiting timers")
	})
}

// A census counts its messages and its pictures.
type census struct{ messages, pictures int }

func (c *census) Handle(*actor.Context, any) { c.messages++ }

func (c *census) View() any {
	c.pictures++
	return fmt.Sprint(c.messages, " in ", c.pictures)
}

func TestMessagesThatComeTogetherShareAPicture(t *testing.T) {
	inNotebook(t, func(t *testing.T, _ *fakehost.Host) {
		a := actor.Start(&census{})
		for range 2000 {
			a.Send(nil)
			synctest.Wait() // Even an actor that keeps up.
		}
		time.Sleep(5 * time.Millisecond)
		expectView(t, a, "2000 in 6")
		for range 60 {
			time.Sleep(time.Second / 60)
			a.Send(nil)
		}
		expectView(t, a, "2060 in 66")
	})
}

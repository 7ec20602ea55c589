package timeline_test

import (
	"errors"
	"fmt"
	"path/filepath"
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
	"github.com/gamebook/gamebook/widgets/store"
	"github.com/gamebook/gamebook/widgets/timeline"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

// rules is the code of a diary, which a test can replace as a cell would.
var rules func(d *diary, c *actor.Context, msg any)

// A diary is a game that is what it has written down.
type diary struct {
	lines []string
	n     int
	other any
}

func (d *diary) Handle(c *actor.Context, msg any) { rules(d, c, msg) }
func (d *diary) View() any                        { return strings.Join(d.lines, " ") }
func (d *diary) write(values ...any)              { d.lines = append(d.lines, fmt.Sprint(values...)) }

func writeAll(d *diary, _ *actor.Context, msg any) { d.write(msg) }

// A session is a recorded diary, on a clock that moves only while all wait.
type session struct {
	*timeline.Timeline
	t     *testing.T
	host  *fakehost.Host
	state *diary
	game  *actor.Actor
}

func play(t *testing.T, code func(*diary, *actor.Context, any), test func(*testing.T, *session)) {
	synctest.Test(t, func(t *testing.T) {
		s := &session{t: t, host: fakehost.New(), state: &diary{}}
		t.Cleanup(bridge.Attach(s.host))
		t.Cleanup(s.host.Close)
		rules, s.game = code, actor.Start(s.state)
		s.Timeline = timeline.New(s.game)
		test(t, s)
	})
}

func (s *session) send(messages ...any) {
	for _, msg := range messages {
		s.game.Send(msg)
	}
}

func (s *session) redefine(code func(*diary, *actor.Context, any)) {
	synctest.Wait()
	rules = code
	s.host.Redefine(func(any) {})
}

func (s *session) do(f func(*diary)) { must(s.t, actor.Do(s.game, f)) }

func (s *session) want(lines string) {
	s.t.Helper()
	synctest.Wait()
	// Reading through state shows that it stays at its address.
	if got, err := actor.Call(s.game, func(*diary) any { return s.state.View() }); got != lines {
		s.t.Errorf("got %q and the error %v, want %q", got, err, lines)
	}
}

func TestPauseSeekReplayResume(t *testing.T) {
	play(t, writeAll, func(t *testing.T, s *session) {
		s.send("a", "b", "c")
		must(t, s.Pause())
		s.send("late")
		s.do(func(*diary) {})
		if s.want("a b c"); s.Len() != 3 {
			t.Errorf("Len is %d, want 3", s.Len())
		}
		s.redefine(func(d *diary, _ *actor.Context, msg any) { d.write(msg, "!") })
		must(t, s.Seek(1))
		if got := widgetstest.NewTab(t).View(s.game).Text; got != "a" {
			t.Errorf("a tab sees %q", got)
		}
		must(t, s.Replay())
		s.want("a b! c!")
		must(t, s.Seek(2))
		s.want("a b")
		must(t, s.Replay())
		must(t, s.Resume())
		s.want("a b c! late!")
		must(t, s.Seek(3))
		s.want("a b c!")
		must(t, s.Seek(0))
		must(t, s.Resume())
		s.send("z")
		if s.want("z!"); s.Len() != 1 {
			t.Errorf("Len is %d, want 1", s.Len())
		}
		wantError(t, s.Seek(2), "from 0 to 1, got 2")
		wantError(t, s.Seek(-1), "from 0 to 1, got -1")
	})
}

func TestCallsThatChangeTheStateAreReplayed(t *testing.T) {
	count := func(d *diary, _ *actor.Context, msg any) { d.write(msg, d.n) }
	play(t, count, func(t *testing.T, s *session) {
		s.send("a")
		s.do(func(d *diary) { d.n = 5 })
		s.send("b")
		s.do(func(d *diary) { d.write("end") })
		must(t, s.Seek(2))
		s.want("a0 b5")
		for _, n := range []int{0, 1, 2} {
			must(t, s.Seek(n))
			must(t, s.Replay())
			s.want("a0 b5 end")
		}
		must(t, s.Seek(0))
		s.do(func(d *diary) { d.n, d.other = 1, "mine" })
		must(t, s.Replay())
		if s.state.n != 5 || s.state.other != "mine" {
			t.Errorf("got %+v, want both changes", s.state)
		}
	})
}

func TestRandAndTimersArePartOfTheState(t *testing.T) {
	fuse := func(delay time.Duration) func(*diary, *actor.Context, any) {
		return func(d *diary, c *actor.Context, msg any) {
			switch msg := msg.(type) {
			case *int: // into the state
				*msg = c.Rand().IntN(1e9)
				d.write("boom")
			case string:
				if d.write(msg); msg == "light" {
					c.After(delay, &d.n)
				}
			}
		}
	}
	play(t, fuse(3*time.Second), func(t *testing.T, s *session) {
		for _, msg := range []string{"light", "a", "b"} {
			s.send(msg)
			time.Sleep(2 * time.Second)
		}
		s.want("light a boom b")
		rolled := s.state.n
		for n := range 4 {
			must(t, s.Seek(n))
			if must(t, s.Replay()); s.state.n != rolled {
				t.Errorf("from %d the roll is %d, want %d", n, s.state.n, rolled)
			}
		}
		for delay, want := range map[time.Duration]string{time.Second: "light boom a b", time.Hour: "light a b"} {
			s.redefine(fuse(delay))
			must(t, s.Seek(0))
			must(t, s.Replay())
			s.want(want)
		}

		must(t, s.Seek(2))
		time.Sleep(time.Minute)
		must(t, s.Resume())
		time.Sleep(time.Second - 1)
		s.want("light a")
		time.Sleep(time.Nanosecond)
		if s.want("light a boom"); s.state.n != rolled {
			t.Errorf("the live roll is %d, want %d", s.state.n, rolled)
		}
	})
}

func TestSourcesGoBackToo(t *testing.T) {
	play(t, func(d *diary, c *actor.Context, msg any) {
		switch msg := msg.(type) {
		case string:
			c.Subscribe(widgets.Interval(time.Second))
		case widgets.Tick:
			if d.write(msg.N); msg.N == 3 {
				c.Unsubscribe(widgets.Interval(time.Second))
			}
		}
	}, func(t *testing.T, s *session) {
		s.send("start")
		time.Sleep(time.Minute)
		must(t, s.Seek(3))
		must(t, s.Resume())
		time.Sleep(time.Second)
		s.want("0 1 2")
		must(t, s.Seek(0))
		must(t, s.Resume())
		time.Sleep(time.Minute)
		s.want("")
	})
}

func TestResumeBringsTheGameUpToDateOnInput(t *testing.T) {
	play(t, func(d *diary, c *actor.Context, msg any) {
		switch msg := msg.(type) {
		case widgets.Source:
			c.Subscribe(msg)
		case widgets.KeyDown:
			d.write("+", msg.Key)
		case widgets.KeyUp:
			d.write("-", msg.Key)
		case widgets.Status:
			d.write(msg.Enabled)
		case widgets.Presence:
			d.write(msg.Name, ":", msg.Here)
		case widgets.Change[bool]:
			d.write("walls:", msg.Value)
		}
	}, func(t *testing.T, s *session) {
		keys, lobby, walls := widgets.NewKeyboard(), widgets.NewLobby(), widgets.NewCheckbox("Walls", false)
		s.send(keys, lobby, walls)
		synctest.Wait()
		ada, bo := widgetstest.NewTab(t), widgetstest.NewTab(t)
		bo.Join(lobby, "Bo")
		bo.Enable(keys)
		s.Timeline = timeline.New(s.game)
		ada.Enable(keys)
		ada.KeyDown(keys, "a")
		ada.KeyDown(keys, "h")
		then := s.Len()
		ada.KeyUp(keys, "a")
		ada.Change(walls, true)
		must(t, s.Seek(then))
		ada.Press(keys, "x")
		ada.KeyDown(keys, "y")
		bo.Close()
		s.want("Bo:true true true +a +h")
		must(t, s.Resume())
		s.want("Bo:true true true +a +h -a false Bo:false walls:true +y")
		ada.KeyUp(keys, "h")
		must(t, s.Pause())
		must(t, s.Resume())
		s.want("Bo:true true true +a +h -a false Bo:false walls:true +y -h")
	})
}

type counter struct{ n int }

func (c *counter) Handle(*actor.Context, any) { c.n++ }

func TestEffectsDoNotHappenAgain(t *testing.T) {
	t.Setenv("GAMEBOOK_STORE", t.TempDir())
	var friend *actor.Actor
	var children []*actor.Actor
	frame := widgets.NewFrame()
	play(t, func(d *diary, _ *actor.Context, _ any) {
		friend.Send(1)
		n, err := actor.Call(friend, func(c *counter) int { c.n++; return c.n })
		if errors.Join(err, store.Update("games", func(games *int) { *games++; d.write(n, *games) })) != nil {
			d.write("failed")
		}
		frame.Append("x")
		widgets.Show("x")
		children = append(children, actor.Start(&counter{}))
	}, func(t *testing.T, s *session) {
		friend = actor.Start(&counter{})
		s.send(1, 2)
		must(t, s.Seek(0))
		must(t, s.Replay())
		s.want("2 1 4 2")
		n, _ := actor.Call(friend, func(c *counter) int { return c.n })
		games, _ := store.Load[int]("games")
		shown := widgetstest.NewTab(t).View(frame).Text
		if n != 4 || games != 2 || shown != "x\nx" || len(s.host.Record().Displays) != 2 || !slices.Equal(children[:2], children[len(children)-2:]) {
			t.Errorf("the friend counted %d, the store %d, the frame shows %q, and the children are %p", n, games, shown, children)
		}
	})
}

func TestADifferenceIsReportedUnlessSomethingWasChanged(t *testing.T) {
	global, knobbed := 0, 0
	read := func(d *diary, _ *actor.Context, msg any) {
		if msg == "read" {
			d.n = global + knobbed
		}
	}
	play(t, read, func(t *testing.T, s *session) {
		knob := widgets.NewKnob("knobbed", &knobbed, 0, 9)
		s.send("a", "read", "read")
		must(t, s.Seek(0))
		global = 7
		err := s.Replay()
		wantError(t, err, `after message 2, "read": the field diary.n is 7, and was 0`)
		if notices := s.host.Record().Notices; !errors.Is(err, timeline.ErrDiverged) || len(notices) != 1 || notices[0] != err.Error() {
			t.Errorf("the notices are %q", notices)
		}
		if shown := widgetstest.NewTab(t).View(s.Timeline).Text; !strings.Contains(shown, "after message 2") {
			t.Errorf("the scrubber shows %q", shown)
		}
		knob.Set(1)
		must(t, s.Seek(0))
		if must(t, s.Replay()); s.state.n != 8 {
			t.Errorf("got %d, want 8", s.state.n)
		}
	})
}

func TestAKnobOnAFieldOfTheStateDoesNotGoBack(t *testing.T) {
	play(t, func(d *diary, _ *actor.Context, _ any) { d.write(d.n, ":", d.other.(*counter).n) }, func(t *testing.T, s *session) {
		settings := &counter{}
		s.do(func(d *diary) { d.other = settings })
		outer, inner := widgets.NewKnob("outer", &s.state.n, 0, 9), widgets.NewKnob("inner", &settings.n, 0, 9)
		s.send(1, 2)
		must(t, s.Pause())
		outer.Set(3)
		must(t, s.Seek(1))
		inner.Set(4)
		must(t, s.Replay())
		s.want("0:0 3:4")
	})
}

func TestWhatCannotBeCopiedIsNamed(t *testing.T) {
	play(t, func(d *diary, _ *actor.Context, msg any) {
		d.other = nil
		if msg == "open" {
			d.other = make(chan int)
		}
	}, func(t *testing.T, s *session) {
		s.send("open", "open", "shut", struct{ reply chan int }{make(chan int)})
		wantError(t, s.Seek(2), "the field diary.other is a chan int")
		if notices := s.host.Record().Notices; len(notices) != 1 || !strings.Contains(notices[0], "diary.other") {
			t.Errorf("the notices are %q", notices)
		}
		must(t, s.Seek(3))
		wantError(t, s.Replay(), "message 4 cannot be handled again: the field reply is a chan int")
	})
}

func TestAPanicInAReplayIsReported(t *testing.T) {
	play(t, writeAll, func(t *testing.T, s *session) {
		s.send(1, 0, 0, 0, 2)
		s.redefine(func(d *diary, _ *actor.Context, msg any) { d.write(2 / msg.(int)) })
		must(t, s.Seek(0))
		if shown := widgetstest.NewTab(t).View(s.Timeline).Text; !strings.Contains(shown, "The trail ends at a panic") {
			t.Errorf("the scrubber shows %q", shown)
		}
		wantError(t, s.Replay(), "panicked at message 2, 0: runtime error: integer divide by zero")
		if s.want("2 1"); len(s.host.Record().Panics) != 1 {
			t.Errorf("the panics are %q", s.host.Record().Panics)
		}
	})
}

func TestTheOldestGoesPastTheLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	const size = 4 << 20
	play(t, func(d *diary, _ *actor.Context, msg any) {
		d.n = msg.(int)
		d.other = make([]byte, size)
	}, func(t *testing.T, s *session) {
		for n := range 20 {
			s.send(n + 1)
		}
		must(t, s.SetTrails(false))
		oldest := s.Oldest()
		if kept := (s.Len() - oldest + 1) * size; s.Len() != 20 || kept > 64<<20 || kept < 48<<20 {
			t.Fatalf("messages %d to %d are kept", oldest, s.Len())
		}
		wantError(t, s.Seek(oldest-1), "limit of 64 MiB")
		if must(t, s.Seek(oldest)); s.state.n != oldest {
			t.Errorf("got the state after %d, want %d", s.state.n, oldest)
		}
		must(t, s.Replay())
		must(t, s.Resume())
		if s.Len() != 20 || s.state.n != 20 {
			t.Errorf("Len is %d and the state %d after a replay", s.Len(), s.state.n)
		}
	})
}

func TestTheEndOfATimeline(t *testing.T) {
	play(t, writeAll, func(t *testing.T, s *session) {
		s.send("a")
		must(t, s.Pause())
		s.send("b")
		newer := timeline.New(s.game)
		s.want("a b")
		wantError(t, s.Seek(0), "has ended")

		s.redefine(func(d *diary, _ *actor.Context, msg any) { d.write(msg.(*timeline.Timeline).Pause()) })
		s.send(newer)
		synctest.Wait()
		s.send(newer)
		s.want("a b <nil>")
		s.game.Stop()
		if err := newer.Seek(0); !errors.Is(err, actor.ErrStopped) || newer.Len() != 2 {
			t.Errorf("got %v and a Len of %d", err, newer.Len())
		}
		must(t, newer.Save(t.TempDir()+"/stopped.json", 0, 2))
	})
}

func TestAStateThatIsNotKeptGetsANotice(t *testing.T) {
	for want, other := range map[string]func() any{
		"diary.other is a *time.Timer": func() any { return time.AfterFunc(time.Hour, func() {}) },
		"a whole history has 64":       func() any { return make([]byte, 70<<20) },
	} {
		play(t, func(d *diary, _ *actor.Context, _ any) { d.other = other() }, func(t *testing.T, s *session) {
			s.send(1)
			wantError(t, s.Seek(1), want)
			if notices := s.host.Record().Notices; len(notices) != 1 || !strings.Contains(notices[0], want) {
				t.Errorf("the notices are %q", notices)
			}
		})
	}
}

func TestARecordingHoldsAnyKindOfChange(t *testing.T) {
	play(t, func(*diary, *actor.Context, any) {}, func(t *testing.T, s *session) {
		s.send(widgets.Change[float32]{Value: 0.5}, widgets.Change[uint8]{Value: 3})
		path := filepath.Join(t.TempDir(), "changes.json")
		must(t, s.Save(path, 0, s.Len()))
		recording, err := timeline.Load(path, &diary{})
		must(t, err)
		if recording.Len() != 2 {
			t.Errorf("the recording has %d messages", recording.Len())
		}
	})
}

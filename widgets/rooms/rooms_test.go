package rooms_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/rooms"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

type bell struct{ word string }

type counter struct {
	keys, held, ticks int
	rung              string
	stuck             <-chan struct{}
}

func (g *counter) Handle(c *actor.Context, msg any) {
	switch msg := msg.(type) {
	case widgets.Tick:
		g.ticks++
	case bell:
		g.rung = msg.word
	case widgets.KeyUp:
		g.held--
	case widgets.KeyDown:
		g.keys++
		g.held++
		switch msg.Key {
		case "t":
			c.After(10*time.Second, bell{"ding"})
		case "p":
			panic("a bad key")
		}
	}
}

func (g *counter) View() any {
	return fmt.Sprintf("keys=%d held=%d ticks=%d rung=%s.", g.keys, g.held, g.ticks, g.rung)
}

func openCounter(rooms.Room) any {
	keys := widgets.NewKeyboard()
	return widgets.Column(keys, actor.Start(&counter{}, keys, widgets.Interval(time.Second)))
}

// inCell runs a test on a fake clock, in a scope whose end stops all rooms.
func inCell(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		life, end := context.WithCancel(context.Background())
		t.Cleanup(func() {
			end()
			time.Sleep(2 * time.Second)
		})
		scope.Current().With(func(s *scope.Settings) { s.Life = life }).Run(func() { test(t) })
	})
}

func press(tab *widgetstest.Tab, hall *rooms.Hall, key string) {
	keys := widgetstest.Find[*widgets.Keyboard](tab, hall)
	tab.Enable(keys)
	tab.Press(keys, key)
}

func sees(t *testing.T, tab *widgetstest.Tab, widget any, want string) {
	t.Helper()
	if text := tab.View(widget).Text; !strings.Contains(text, want) {
		t.Errorf("the tab sees %q, want %q in it", text, want)
	}
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestRoomsAreApartAndFoundByTheirCodes(t *testing.T) {
	inCell(t, func(t *testing.T) {
		hall := rooms.New(openCounter)
		ann, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
		code := ann.NewRoom(hall)
		if other := cy.NewRoom(hall); other == code {
			t.Fatalf("two rooms have the code %s", code)
		}
		bo.EnterRoom(hall, " "+strings.ToLower(code[:4]+" "+code[4:]))
		press(ann, hall, "a")
		press(bo, hall, "a")
		sees(t, ann, hall, "keys=2")
		sees(t, cy, hall, "keys=0")

		bo.KeyDown(widgetstest.Find[*widgets.Keyboard](bo, hall), "a")
		sees(t, ann, hall, "held=1")
		bo.LeaveRoom(hall)
		sees(t, ann, hall, "held=0")
		if text := bo.View(hall).Text; text != "[New room] [Room code] [Enter]" {
			t.Errorf("after leaving, the tab sees %q", text)
		}
	})
}

func TestSoloGivesEachVisitorARoom(t *testing.T) {
	inCell(t, func(t *testing.T) {
		hall := rooms.Solo(openCounter)
		ann, bo := widgetstest.NewTab(t), widgetstest.NewTab(t)
		press(ann, hall, "a")
		ann.Reload()
		sees(t, ann, hall, "keys=1")
		sees(t, bo, hall, "keys=0")
	})
}

func TestAnEmptyRoomSleepsLeavesMemoryAndComesBack(t *testing.T) {
	inCell(t, func(t *testing.T) {
		var opened atomic.Int32
		hall := rooms.New(func(r rooms.Room) any {
			opened.Add(1)
			return openCounter(r)
		})
		tab := widgetstest.NewTab(t)
		code := tab.NewRoom(hall)
		press(tab, hall, "t")
		for i, away := range []time.Duration{20 * time.Second, time.Hour} {
			pass(3 * time.Second)
			tab.LeaveRoom(hall)
			pass(away)
			tab.EnterRoom(hall, code)
			sees(t, tab, hall, fmt.Sprintf("keys=1 held=0 ticks=%d rung=.", 3*(i+1)))
			if n := int(opened.Load()); n != i+1 {
				t.Errorf("after %v away the room has been opened %d times, want %d", away, n, i+1)
			}
		}
		pass(4 * time.Second)
		sees(t, tab, hall, "ticks=10 rung=ding")

		tab.LeaveRoom(hall)
		pass(31 * 24 * time.Hour)
		tab.EnterRoom(hall, code)
		sees(t, tab, hall, "no room with that code")
	})
}

func TestARoomThatCannotBeSavedStaysInMemory(t *testing.T) {
	inCell(t, func(t *testing.T) {
		hall := rooms.New(func(rooms.Room) any {
			keys := widgets.NewKeyboard()
			return widgets.Column(keys, actor.Start(&counter{stuck: make(chan struct{})}, keys))
		})
		tab := widgetstest.NewTab(t)
		code := tab.NewRoom(hall)
		press(tab, hall, "a")
		tab.LeaveRoom(hall)
		pass(time.Hour)
		tab.EnterRoom(hall, code)
		sees(t, tab, hall, "keys=1")
	})
}

func TestLimits(t *testing.T) {
	inCell(t, func(t *testing.T) {
		hall, tab := rooms.New(func(rooms.Room) any { return "inside" }), widgetstest.NewTab(t)
		code := ""
		for range 30 {
			code = tab.NewRoom(hall)
			tab.LeaveRoom(hall)
			tab.EnterRoom(hall, code) // A right code is no guess.
			tab.LeaveRoom(hall)
		}
		for _, wrong := range slices.Repeat([]string{"CCCC CCCC", "../1"}, 5) {
			tab.EnterRoom(hall, wrong)
			sees(t, tab, hall, "no room with that code")
		}
		tab.EnterRoom(hall, code)
		sees(t, tab, hall, "Too many wrong codes")
		pass(time.Minute)
		tab.EnterRoom(hall, code)
		sees(t, tab, hall, "inside")
	})
}

func TestAPanicStopsOneRoom(t *testing.T) {
	inCell(t, func(t *testing.T) {
		var opened atomic.Int32
		hall := rooms.Solo(func(r rooms.Room) any {
			if opened.Add(1) == 1 {
				panic("no table")
			}
			return openCounter(r)
		})
		ann, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
		sees(t, ann, hall, "cannot be opened")
		for range 3 {
			press(bo, hall, "p")
		}
		press(cy, hall, "a")
		pass(2 * time.Second)
		sees(t, bo, hall, "ticks=0")
		sees(t, cy, hall, "keys=1 held=0 ticks=2")
	})
}

type form struct{ word *widgets.TextInput }

func (*form) Handle(*actor.Context, any) {}

func (f *form) ViewFor(widgets.Origin) any { return f.word }

func TestAControlInPrivateViewsIsPrivate(t *testing.T) {
	word := widgets.NewTextInput("Word", "")
	game := actor.Start(&form{word}, word)
	defer game.Stop()
	ann, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
	ann.Change(widgetstest.Find[*widgets.TextInput](ann, game), "apple")
	bo.Submit(widgetstest.Find[*widgets.TextInput](bo, game), "berry")
	sees(t, ann, game, "[Word: apple]")
	sees(t, bo, game, "[Word: berry]")
	sees(t, cy, game, "[Word: ]")
	word.Set("")
	sees(t, ann, game, "[Word: ]")
}

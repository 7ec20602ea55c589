package court_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/internal/scope"
	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
	"github.com/gamebook/gamebook/widgets/rooms"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

func TestPeopleComeAndGoAtATable(t *testing.T) {
	c := court.NewTable(2, 4)
	says := func(to widgets.Origin, want string) {
		t.Helper()
		if got := c.Message(to); got != want {
			t.Errorf("%s is told %q, want %q", to, got, want)
		}
	}
	c.Join("a", "Ada")
	says("a", "Waiting for a player.")
	if c.Start("a") {
		t.Fatal("one player started a table for two")
	}
	c.Join("b", "Bo")
	c.Join("c", "Cy")
	c.Start("a")
	c.Join("d", "Di")
	c.Join("e", "Ed")
	c.Join("a", "Ada's friend")
	if c.AddBot("") {
		t.Error("a bot sat down during a round")
	}
	says("d", "Playing: Ada, Bo and Cy. You are in the next round.")
	says("e", "Playing: Ada, Bo and Cy. You are number 2 in line.")

	c.Leave("b")
	says("e", "Playing: Ada and Cy. You are in the next round.")
	c.Finish(2)
	says("a", "Cy won.")
	c.Start("e")
	says("a", "Playing: Ada, Di, Cy and Ed.")
	c.Leave("a")
	c.Leave("d")
	c.Leave("c")
	says("e", "You won: Cy left.")
}

func TestATableNeedsSensibleNumbers(t *testing.T) {
	for _, n := range [][2]int{{0, 2}, {3, 2}} {
		func() {
			defer func() {
				if got, want := fmt.Sprint(recover()), fmt.Sprintf("got %d and %d", n[0], n[1]); !strings.Contains(got, want) {
					t.Errorf("the panic is %q, want %q in it", got, want)
				}
			}()
			court.NewTable(n[0], n[1])
		}()
	}
}

// relay passes over whoever is late. Its spare court must not disturb the clock.
type relay struct {
	court, spare court.Court
	late         []int
}

func (g *relay) Handle(c *actor.Context, msg any) {
	g.court.Handle(c, msg)
	g.spare.Handle(c, msg)
	switch key, _ := msg.(widgets.KeyDown); key.Key {
	case "n":
		g.court.Start("")
		g.court.PassTurn(c, 10*time.Second)
		g.spare.Start("")
		g.spare.PassTurn(c, time.Minute)
	case "e":
		g.court.GiveTurn(c, 1500*time.Millisecond, 2, 0)
	case "u":
		g.court.GiveTurn(c, 0, 1)
	case "f":
		g.court.Finish()
	}
	if late := g.court.Overdue(); len(late) > 0 {
		g.late = append(g.late, late...)
		g.court.PassTurn(c, 10*time.Second)
	}
}

func (g *relay) ViewFor(tab widgets.Origin) any {
	return fmt.Sprint(g.court.Message(tab), " ", g.court.TimeLeft(), " ", g.late)
}

func newRelay() *relay {
	g := &relay{court: court.NewTable(2, 4), spare: court.NewTable(1, 4)}
	g.court.Grace = 24 * time.Hour
	return g
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
		game := actor.Start(newRelay(), lobby, keys)
		defer game.Stop()
		ada, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
		ada.Join(lobby, "Ada")
		bo.Join(lobby, "Bo")
		cy.Join(lobby, "Cy")
		ada.Enable(keys)
		ada.Press(keys, "n")
		pass(9 * time.Second)
		expect(t, game, ada, "Your turn. 1s []")
		ada.Press(keys, "n")
		pass(9 * time.Second)
		expect(t, game, ada, "Waiting for Bo to move. 1s []")
		pass(time.Second)
		expect(t, game, cy, "Your turn. 10s [1]")

		ada.Press(keys, "u")
		pass(time.Hour)
		expect(t, game, bo, "Your turn. 0s [1]")
		ada.Press(keys, "e")
		expect(t, game, bo, "Waiting for Ada and Cy to move. 1.5s [1]")
		pass(1500 * time.Millisecond)
		expect(t, game, ada, "Your turn. 10s [1 0 2]")

		ada.Press(keys, "n")
		bo.Watch(lobby) // Nobody waits for one who has left.
		expect(t, game, cy, "Your turn. 10s [1 0 2 1]")
		ada.Press(keys, "n")
		ada.Press(keys, "n")
		expect(t, game, cy, "Your turn. 10s [1 0 2 1]")
		ada.Press(keys, "f")
		pass(time.Minute)
		expect(t, game, cy, "A draw. 0s [1 0 2 1]")
	})
}

func TestATablePausesOnlyForTooFewAndItsClockIsSaved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer pass(2 * time.Second)
		life, end := context.WithCancel(context.Background())
		defer end()
		var hall *rooms.Hall
		opened := 0
		scope.Current().With(func(s *scope.Settings) { s.Life = life }).Run(func() {
			hall = rooms.New(func(rooms.Room) any {
				opened++
				lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
				return widgets.Column(lobby, keys, actor.Start(newRelay(), lobby, keys))
			})
		})
		ada, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
		sees := func(want string) {
			t.Helper()
			if got := ada.View(hall).Text; !strings.Contains(got, want) {
				t.Errorf("the tab shows %q, want %q in it", got, want)
			}
		}
		join := func(tab *widgetstest.Tab, name string) { tab.Join(widgetstest.Find[*widgets.Lobby](tab, hall), name) }
		code := ada.NewRoom(hall)
		bo.EnterRoom(hall, code)
		cy.EnterRoom(hall, code)
		join(ada, "Ada")
		join(bo, "Bo")
		join(cy, "Cy")
		keys := widgetstest.Find[*widgets.Keyboard](ada, hall)
		ada.Enable(keys)
		ada.Press(keys, "n")
		cy.Close()
		pass(3 * time.Second)
		sees("Your turn. 7s")
		bo.LeaveRoom(hall)
		pass(time.Minute)
		sees("Paused until Bo and Cy can get back. 7s")

		ada.LeaveRoom(hall)
		pass(time.Hour)
		ada.EnterRoom(hall, code)
		bo.EnterRoom(hall, code)
		join(ada, "Ada")
		join(bo, "Bo")
		pass(2 * time.Second)
		sees("Your turn. 5s")
		if opened != 2 {
			t.Errorf("the room was opened %d times, want once more to restore it", opened)
		}
	})
}

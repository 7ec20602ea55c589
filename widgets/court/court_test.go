package court_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// table starts at any key of a player.
type table struct{ court.Court }

func (g *table) Handle(c *actor.Context, msg any) {
	g.Court.Handle(c, msg)
	if key, ok := msg.(widgets.KeyDown); ok {
		g.Start(key.Origin)
	}
}

func (g *table) ViewFor(tab widgets.Origin) any { return g.Message(tab) }

func expect(t *testing.T, game *actor.Actor, tab *widgetstest.Tab, want string) {
	t.Helper()
	if got := tab.View(game).Text; got != want {
		t.Errorf("the tab shows %q, want %q", got, want)
	}
}

func TestMatchThroughALobby(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
		game := actor.Start(&table{}, lobby, keys)
		defer game.Stop()
		ada, bo, cy := widgetstest.NewTab(t), widgetstest.NewTab(t), widgetstest.NewTab(t)
		expect(t, game, ada, "Waiting for 2 players.")
		ada.Join(lobby, "Ada")
		bo.Join(lobby, "Bo")
		cy.Join(lobby, "")
		cy.Enable(keys)
		cy.Press(keys, " ")
		expect(t, game, cy, "Ready: Ada and Bo. You are number 1 in line.")

		bo.Enable(keys)
		bo.Press(keys, " ")
		bo.Reload()
		time.Sleep(time.Hour)
		expect(t, game, ada, "Playing: Ada and Bo.")

		bo.Close()
		time.Sleep(19 * time.Second)
		expect(t, game, ada, "Paused until Bo can get back.")
		time.Sleep(2 * time.Second)
		expect(t, game, ada, "You won: Bo left.")
		expect(t, game, cy, "Ada won: Bo left.")

		cy.Press(keys, " ")
		expect(t, game, ada, "Playing: Ada and Player 2.")
		ada.Watch(lobby)
		expect(t, game, ada, "Player 2 won: you left.")
	})
}

func TestAKeyboardAloneJoins(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		keys := widgets.NewKeyboard()
		game := actor.Start(&table{court.New(1)}, keys)
		defer game.Stop()
		tab := widgetstest.NewTab(t)
		tab.Enable(keys)
		tab.Press(keys, " ")
		tab.Reload()
		expect(t, game, tab, "Paused until Player 1 can get back.")
		tab.Enable(keys)
		expect(t, game, tab, "Playing: Player 1.")
	})
}

func TestTabsThatComeAndGoCannotSwellTheLine(t *testing.T) {
	game := actor.Start(&table{})
	defer game.Stop()
	for i := range 1000 {
		game.Send(widgets.Status{Origin: widgets.Origin(fmt.Sprint(i)), Enabled: true})
		game.Send(widgets.Status{Origin: widgets.Origin(fmt.Sprint(i))})
	}
	if n, err := actor.Call(game, func(g *table) int { return len(g.Line()) }); n != 256 || err != nil {
		t.Errorf("the line has %d places, %v", n, err)
	}
}

func Example() {
	c := court.New(3)
	c.Join("laptop", "Ada")
	c.Join("laptop", "Bo")
	c.AddBot("")
	fmt.Println(c.Start("laptop"), c.SeatsOf("laptop"))
	c.Join("phone", "Cy")
	fmt.Println(c.Message("phone"))
	c.Finish(1)
	fmt.Println(c.Message("laptop"), c.Seats()[2].Name, "is next.")
	// Output:
	// true [0 1]
	// Playing: Ada, Bo and Computer. You are number 1 in line.
	// Bo won. Cy is next.
}

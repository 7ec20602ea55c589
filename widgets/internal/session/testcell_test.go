package session

import (
	"fmt"
	"testing"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/internal/fakehost"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

type counter struct{ messages int }

func (c *counter) Handle(*actor.Context, any) { c.messages++ }
func (c *counter) View() any                  { return c.messages }

// A test cell may be holding turns back at any of its steps, and has other games
// running beside it.
func TestFakeTabsInATestCell(t *testing.T) {
	inNotebook(t, func(t *testing.T, host *fakehost.Host, _ *Widgets) {
		otherKeys := widgets.NewKeyboard()
		other := actor.Start(&counter{}, otherKeys)
		widgets.Show(otherKeys, other)

		keys, clock, tab := widgets.NewKeyboard(), widgetstest.NewClock(t, time.Second), widgetstest.NewTab(t)
		var game *actor.Actor
		start := time.Now()
		for want, step := range []func(){
			func() { game = actor.Start(&counter{}, keys, clock) },
			func() { tab.Enable(keys) },
			func() { clock.Advance(1) },
			func() {
				game.Send(nil)
				tab.Wait(game, func(v widgetstest.View) bool { return v.Text == "3" })
			},
			func() {
				if err := actor.Do(game, func(c *counter) { c.messages++ }); err != nil {
					t.Error(err)
				}
			},
		} {
			host.Hold()
			step()
			if got := tab.View(game).Text; got != fmt.Sprint(want) {
				t.Errorf("after step %d the view is %s", want, got)
			}
		}
		game.Stop()
		if waited := time.Since(start); waited != 0 {
			t.Errorf("the steps waited for %v", waited)
		}
		if got, displays := tab.View(other).Text, len(host.Record().Displays); got != "0" || displays != 2 {
			t.Errorf("the other game had %s messages and the notebook has %d displays, want 0 and 2", got, displays)
		}
	})
}

package tabs_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/gamebook/gamebook/internal/picture"
	"github.com/gamebook/gamebook/internal/tabs"
	"github.com/gamebook/gamebook/internal/tabs/tabstest"
)

// A port is a transport in memory, which holds a message until the test takes it.
type port struct {
	t        *testing.T
	messages chan tabs.Message
	held     tabstest.Guest
}

func (p port) Send(m tabs.Message) error {
	select {
	case p.messages <- m:
	case <-p.t.Context().Done():
	}
	return nil
}

func (port) Close(string) {}

func join(t *testing.T, page *tabs.Page, origin string) (*tabs.Tab, port) {
	p := port{t, make(chan tabs.Message), tabstest.Guest{}}
	tab := page.Join(origin, p)
	return tab, p
}

// expect takes one message, and checks each view in it.
func (p port) expect(want ...string) {
	p.t.Helper()
	pictures, err := p.held.Pictures((<-p.messages).Data)
	var got []string
	for _, picture := range pictures {
		for _, view := range picture.Views {
			got = append(got, fmt.Sprint(picture.Widget, view.Origins, view.Parts[0].Data))
		}
	}
	slices.Sort(got)
	if err != nil || !slices.Equal(got, want) {
		p.t.Errorf("got %q, %v, want %q", got, err, want)
	}
}

type noGame struct{ tabs.Game }

func (noGame) GuestArrived(string, string, bool) {}

func view(text string, origins ...string) picture.View {
	return picture.View{Origins: origins, Parts: []picture.Part{{Kind: picture.Text, Data: text}}}
}

func publish(page *tabs.Page, widget string, views ...picture.View) {
	page.Publish([]picture.Picture{{Widget: widget, Views: views}})
	synctest.Wait()
}

func TestEachTabGetsOnlyItsOwnViews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := tabs.NewPage(noGame{})
		page.SetWidgets([]string{"game"})
		_, notebook := join(t, page, tabs.Notebook)
		_, ada := join(t, page, "guest-ada")
		_, bo := join(t, page, "guest-bo")
		publish(page, "unshared", view("secret"))
		publish(page, "game", view("table"), view("king", "guest-ada"), view("ace", "guest-cy", "tab"))
		notebook.expect("game[]table", "game[tab]ace")
		ada.expect("game[]king")
		bo.expect("game[]table")
	})
}

func TestASlowTabGetsTheNewestOfAllWidgetsInOneMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		page := tabs.NewPage(nil)
		page.SetWidgets([]string{"a", "b"})
		tab, slow := join(t, page, tabs.Notebook)
		for n := range 100 {
			publish(page, "a", view(fmt.Sprint(n)))
			publish(page, "b", view(fmt.Sprint(-n)))
		}
		slow.expect("a[]0")
		slow.expect("a[]99", "b[]-99")

		publish(page, "a", view("99")) // It has that.
		clear(slow.held)
		tab.Resend("b")
		slow.expect("b[]-99")

		page.SetWidgets([]string{"a"})
		slow.expect()
		if len(slow.held) > 0 {
			t.Errorf("the tab still holds %v", slow.held)
		}
	})
}

func TestEachOfACrowdGetsTheNewsThoughOneIsStuck(t *testing.T) {
	page := tabs.NewPage(noGame{})
	page.SetWidgets([]string{"w"})
	var ports []port
	for i := range 50 {
		_, p := join(t, page, fmt.Sprint(tabs.GuestPrefix, i))
		ports = append(ports, p)
	}
	for _, text := range []string{"first", "second", "third"} {
		page.Publish([]picture.Picture{{Widget: "w", Views: []picture.View{view(text)}}})
		for _, p := range ports[1:] {
			p.expect("w[]" + text)
		}
	}
}

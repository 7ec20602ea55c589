package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"github.com/gamebook/gamebook/kernel/internal/lab/labtest"
)

// tallyRules are those of a game in which each seat counts its own presses, and sees a secret.
const tallyRules = `type Tally struct {
	court   court.Court
	presses [2]int
}

func (g *Tally) Handle(c *actor.Context, msg any) {
	g.court.Handle(c, msg)
	if key, ok := msg.(widgets.KeyDown); ok {
		for _, seat := range g.court.SeatsOf(key.Origin) {
			g.presses[seat]++
		}
	}
}

func (g *Tally) View() any {
	text := fmt.Sprint("presses ", g.presses, ", waiting ", len(g.court.Line()))
	return scene.New(300, 60, scene.Text{X: 150, Y: 30, Text: text})
}

func (g *Tally) ViewFor(tab widgets.Origin) any {
	for _, seat := range g.court.SeatsOf(tab) {
		return widgets.Column(g.View(), fmt.Sprint("secret of seat ", seat))
	}
	return nil
}`

const tallyHall = `hall := rooms.New(func(rooms.Room) any {
	lobby, keys := widgets.NewLobby(), widgets.NewKeyboard()
	return widgets.Column(lobby, keys, actor.Start(&Tally{court: court.Court{Grace: time.Hour}}, lobby, keys))
})
hall`

// changedTally has a field more, and its own in another order.
var changedTally = strings.NewReplacer("	court   court.Court\n	presses [2]int", "	note string\n	presses [2]int\n	court court.Court",
	`"presses "`, `"new presses "`).Replace(tallyRules)

func (b *tab) joinAs(name string) {
	b.t.Helper()
	b.MustElement(".gamebook-lobby input").MustInput(name)
	b.MustElementR("button", "^Join$").MustClick()
}

// makeRoom returns the invitation.
func (b *tab) makeRoom() string {
	b.t.Helper()
	const isInRoom = `location.hash.startsWith("#room=")`
	labtest.Await(b.t, "a click on New room", func() bool {
		// A page that is starting may draw the button anew, and a click would wait for ever for the old one to show.
		button, err := b.Timeout(10*time.Second).ElementR("button", "New room")
		return err == nil && button.Click(proto.InputMouseButtonLeft, 1) == nil || b.MustEval("() => "+isInRoom).Bool()
	})
	b.await("a code in the address", isInRoom)
	return b.MustInfo().URL
}

// pressIn presses a key once the keyboard has it.
func (b *tab) pressIn() {
	b.t.Helper()
	b.await("the keys", `document.activeElement.closest(".gamebook-keyboard")`)
	b.Keyboard.MustType(input.KeyX)
}

func TestRoomsInANotebook(t *testing.T) {
	slow(t)
	dir := t.TempDir()
	notebook := writeNotebook(t, filepath.Join(dir, "tally.ipynb"), "rules", tallyRules, "hall", tallyHall, "share", "widgets.Share(hall)", "spare", "")
	lab := startLab(t, dir)
	link := lab.URL()
	link.Path = "/lab/tree/tally.ipynb"
	author := lab.open(link.String(), notebook)
	author.runAll("share", 3)
	sharedLink := func() string {
		author.await("a link", author.in("share", ".jp-OutputArea a"))
		return author.MustEval("() => " + author.in("share", ".jp-OutputArea a") + ".href").Str()
	}
	shared := sharedLink()

	ann, cy := visit(t, lab.browser, shared, false), visit(t, lab.browser, shared, true)
	invitation := ann.makeRoom()
	_, code, _ := strings.Cut(invitation, "#room=")
	ann.joinAs("Ann")
	ann.pressIn()
	ann.awaitText("presses [1 0]")
	ann.screenshot("rooms-inside")

	cy.MustElement(".gamebook-entrance input").MustInput("cccc cccc").MustType(input.Enter)
	cy.awaitText("There is no room with that code.")
	cy.screenshotInBothThemes("rooms-wrong-code")
	cy.makeRoom()
	cy.awaitText("presses [0 0]")

	bo := visit(t, lab.browser, invitation, false)
	bo.joinAs("Bo")
	bo.pressIn()
	ann.awaitText("presses [1 1]")
	ann.expect("her own secret alone", `/seat 0/.test(document.body.textContent) && !/seat 1/.test(document.body.textContent)`)

	// A new tab, at the link with no code, is the player whose tab has closed.
	bo.MustClose()
	author.awaitOutput("hall", code[:4]+" "+code[4:]+"1 here")
	bo = visit(t, lab.browser, shared, false)
	bo.awaitText("secret of seat 1")
	bo.pressIn()
	ann.awaitText("presses [1 2]")

	author.awaitOutput("hall", "2 here")
	author.scrollTo("hall")
	author.screenshot("rooms-author")
	author.click("hall", ".gamebook-entrance > div button")
	author.awaitOutput("hall", "presses [1 2]")
	author.expect("no guest's secret", fmt.Sprintf(`!%s.textContent.includes("secret of")`, author.in("hall", ".jp-OutputArea")))

	// A new type reaches the rooms that are open, and those that are opened later.
	author.rewrite("rules", changedTally)
	ann.awaitText("new presses [1 2]")
	cy.awaitText("new presses [0 0]")
	cy.MustElementR("button", "Leave room").MustClick()
	cy.makeRoom()
	cy.awaitText("new presses [0 0]")

	author.rewrite("spare", "syscall.Kill(os.Getpid(), syscall.SIGKILL)")
	ann.awaitText("Waiting for the notebook to share its game again.")
	author.edit("spare", "0")
	author.menu("Run", "Run All Cells")
	ann.awaitText("There is no room with that code.")
	if again := sharedLink(); again != shared {
		t.Errorf("after the notebook's process died, the link %s became %s", shared, again)
	}
}

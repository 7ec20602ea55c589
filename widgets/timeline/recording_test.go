package timeline_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamebook/gamebook/widgets"
	"github.com/gamebook/gamebook/widgets/actor"
	"github.com/gamebook/gamebook/widgets/court"
	"github.com/gamebook/gamebook/widgets/store"
	"github.com/gamebook/gamebook/widgets/timeline"
	"github.com/gamebook/gamebook/widgets/widgetstest"
)

// A mine has one of everything that a real game's state holds. The fixture needs it
// to stay as it is.
type mine struct {
	deepest *shaft // into shafts
	shafts  []shaft
	finds   []any
	owners  map[*gem]string
	notes   map[string]int
	court   court.Court
	dice    *rand.Rand
	luck    *rand.Rand // the actor's
	worth   func(int) int
	opened  time.Time
	frame   *widgets.Frame
	visits  int
}

type (
	shaft struct{ depth int }
	gem   struct{ carats int }
	blast struct{ in *shaft }
	dig   struct{ by int }
)

func double(n int) int { return 2 * n }

func (m *mine) Init(c *actor.Context) {
	m.shafts, m.owners, m.notes, m.frame = make([]shaft, 2), map[*gem]string{}, map[string]int{"@id": 1}, widgets.NewFrame()
	m.deepest, m.dice, m.luck, m.worth = &m.shafts[1], rand.New(rand.NewPCG(rand.Uint64(), 0)), c.Rand(), double
}

func (m *mine) Handle(c *actor.Context, msg any) {
	m.court.Handle(c, msg)
	m.frame.Render("busy")
	switch msg := msg.(type) {
	case dig:
		m.deepest.depth += msg.by
		c.After(time.Second, blast{m.deepest})
	case blast:
		found := &gem{m.worth(m.dice.IntN(100) + m.luck.IntN(100))}
		msg.in.depth++
		m.finds, m.owners[found] = append(m.finds, found), "Ada"
	case widgets.KeyDown:
		m.visits, _ = store.Load[int]("visits")
	}
}

func recordMine(t *testing.T, path string) {
	t.Setenv("GAMEBOOK_STORE", t.TempDir())
	must(t, store.Save("visits", 7))
	synctest.Test(t, func(t *testing.T) {
		keys, ada, bo := widgets.NewKeyboard(), widgetstest.NewTab(t), widgetstest.NewTab(t)
		game := actor.Start(&mine{opened: time.Now().UTC()}, keys, widgets.Interval(10*time.Second))
		defer game.Stop()
		tl := timeline.New(game)
		ada.Enable(keys)
		bo.Enable(keys)
		bo.Close()
		game.Send(dig{1})
		time.Sleep(2 * time.Second)
		game.Send(dig{2})
		from := tl.Len()
		ada.Press(keys, "v")
		must(t, actor.Do(game, func(m *mine) { m.notes["cheat"] = 1 }))
		game.Send(dig{3})
		time.Sleep(25 * time.Second)
		must(t, tl.Save(path, from, tl.Len()))
	})
	must(t, store.Save("visits", 8))
}

func TestARecordingReplaysTheGame(t *testing.T) {
	fresh := t.TempDir() + "/mine.json"
	recordMine(t, fresh)
	edited := rewritten(t, func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n  ") })
	for _, path := range []string{fresh, "testdata/format1.json", edited} {
		m := &mine{}
		recording, err := timeline.Load(path, m, dig{}, blast{})
		must(t, err)
		wantError(t, recording.Diff(), "the field mine.deepest.depth is 4, and was 9")
		var kinds []string
		for _, msg := range recording.Steps() {
			kinds = append(kinds, fmt.Sprintf("%T", msg)[strings.Index(fmt.Sprintf("%T", msg), ".")+1:])
		}
		must(t, recording.Diff())
		if got, want := strings.Join(kinds, " "), "KeyDown KeyUp dig blast blast Tick Tick graceOver"; got != want || recording.Len() != len(kinds) {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
		if m.shafts[1].depth != 9 || m.owners[m.finds[0].(*gem)] != "Ada" || m.visits != 7 || m.notes["cheat"] != 1 || m.opened.Year() != 2000 {
			t.Errorf("%s: the state ends as %+v", path, m)
		}
	}
}

func rewritten(t *testing.T, change func(string) string) string {
	data, err := os.ReadFile("testdata/format1.json")
	must(t, err)
	path := t.TempDir() + "/changed.json"
	must(t, os.WriteFile(path, []byte(change(string(data))), 0o600))
	return path
}

func TestBadRecordings(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.Replace(text, old, with, 1) }
	}
	byHand := func(old, with string) func(string) string {
		return func(text string) string {
			return replace(old, with)(regexp.MustCompile(`"checksum".*\n`).ReplaceAllString(text, ""))
		}
	}
	for want, change := range map[string]func(string) string{
		"damaged: it is cut off":                 func(text string) string { return text[:len(text)-3] },
		"damaged: line 1":                        replace("{", "?"),
		"does not match its checksum":            replace(`"by":3`, `"by":4`),
		"has format 2":                           replace(`recording": 1`, `recording": 2`),
		"is not a recording":                     func(string) string { return `{"format": 1, "value": 3}` },
		`lacks "start"`:                          byHand(`"start"`, `"begin"`),
		`at message 3: the field message.by hol`: byHand(`"by":3`, `"by":"x"`),
		"points to a field that the state no lo": byHand(`"shafts"`, `"pits"`),
		`unknown key "stat"`:                     byHand(`"state"`, `"stat"`),
		`unknown key "mesage"`:                   byHand(`,"message":{"@type":"dig"`, `,"mesage":{"@type":"dig"`),
		`unknown key "@valu"`:                    byHand(`"@value"`, `"@valu"`),
		"is not the state of a generator":        byHand(`"random":"`, `"random":"0`),
	} {
		_, err := timeline.Load(rewritten(t, change), &mine{}, dig{}, blast{})
		wantError(t, err, want)
	}
	_, err := timeline.Load("testdata/format1.json", &mine{}, blast{})
	wantError(t, err, "at message 3: the field message holds a dig; pass Load a value of that type")
	_, err = timeline.Load("testdata/format1.json", &counter{})
	wantError(t, err, "holds a *mine")
	_, err = timeline.Load("testdata/format1.json", nil)
	wantError(t, err, "must be a pointer")
	_, err = timeline.Load("testdata/none.json", &mine{})
	wantError(t, err, "no such file")
}

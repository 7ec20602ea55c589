package engine

import (
	"go/version"
	"slices"
	"strings"
	"testing"

	"github.com/gamebook/gamebook/kernel/internal/toolchain"
)

func TestNewerLanguageIsCompletedAndExplained(t *testing.T) {
	needGo(t, "go1.27")
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", `type Place struct{ X, Y int }
type Extra struct{ Behind int }
type Bag struct {
	Place
	*Extra
	Y string
}

// Add takes anything.
func (b *Bag) Add[T any](x T) Place { return b.Place }
type Wrapper struct{ Bag }
bag := Bag{}`)
	for marked, want := range map[string]string{
		"bag.A¦":                     "Add func[T any](x T) Place",
		"new(Wrapper).A¦":            "Add func[T any](x T) Place",
		"(*Bag).A¦":                  "Add func[T any](x T) Place",
		"bag.Add(1).¦":               "X int, Y int",
		"Bag{Y: ``, ¦":               "Place Place, Extra *Extra, X int",
		"Bag{X: 1, ¦":                "Extra *Extra, Y string",
		"Bag{Place: Place{}, ¦":      "Extra *Extra, Y string",
		"[]*Wrapper{{X: 1, ¦}}":      "Extra *Extra, Y string",
		"uuid.NewV7¦":                "NewV7 func() uuid.UUID",
		`import "encoding/json/v¦`:   "encoding/json/v2 ",
		"rand.New(nil).N[int8](1).¦": "",
	} {
		code, cursor := atCursor(marked)
		var got []string
		for _, m := range s.Complete(t.Context(), code, cursor).Matches {
			got = append(got, m.Text+" "+m.Signature)
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got %.300q\nwant %s", marked, strings.Join(got, ", "), want)
		}
	}
	for marked, want := range map[string]string{
		"bag.Add¦(1)":       "Add[T any](x T) Place\nAdd takes anything.",
		"bag.Add[int](¦":    "Add[T any](x T) Place\nAdd takes anything.",
		"Bag¦{}":            "func Add[T any](x T) Place",
		"Wrapper{X¦: 1}":    "field X int",
		"rand.New(nil).N¦(": "N returns a pseudo-random number",
	} {
		code, cursor := atCursor(marked)
		if help := s.Inspect(t.Context(), code, cursor); help == nil || !strings.Contains(help.Declaration+"\n"+help.Doc, want) {
			t.Errorf("%s\n got %+v\nwant %q", marked, help, want)
		}
	}
}

func TestOnlyPackagesOfThisGoAreOffered(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", "")
	paths, isNewer := s.builder.ImportPaths(), version.Compare(toolchain.Running(), "go1.27") >= 0
	for path, want := range map[string]bool{
		"encoding/json": true, "plugin": true, "os/user": true, "syscall/js": false,
		"encoding/json/v2": isNewer, "encoding/json/jsontext": isNewer, "uuid": isNewer,
	} {
		if slices.Contains(paths, path) != want {
			t.Errorf("%s is offered: got %t", path, !want)
		}
	}
}

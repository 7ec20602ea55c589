package engine

import (
	"os"
	"slices"
	"strings"
	"testing"
)

const assistNotebook = `import str "strings"

// Ball is round.
type Ball struct {
	// Radius is in pixels.
	Radius float64
	sync.Mutex
	colour string // as in CSS
}

// Bounce turns it around.
func (b *Ball) Bounce(times int) bool { return str.Contains("", "") }

const gravity = 0.5

// ball is the one in play.
ball := &Ball{}
scene := scene.New(1, 1)`

// atCursor splits code at its ¦.
func atCursor(marked string) (code string, cursor int) {
	return strings.Replace(marked, "¦", "", 1), strings.Index(marked, "¦")
}

func TestComplete(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", assistNotebook)
	for marked, want := range map[string]string{
		"grav¦":                       "gravity constant untyped float = 0.5",
		"GRAV¦":                       "gravity constant untyped float = 0.5",
		"ball.B¦":                     "Bounce method func(times int) bool",
		"ball.c¦":                     "colour field string",
		"ball.Try¦":                   "TryLock method func() bool",
		"ball.Ra¦dius + 1":            "Radius field float64",
		"str.Repe¦":                   "Repeat function func(s string, count int) string",
		"hex.EncodeTo¦":               "EncodeToString function func(src []byte) string",
		"tabw¦":                       "tabwriter module text/tabwriter",
		"scene.Siz¦":                  "Size method func() (w float64, h float64)",
		"scene.Circ¦":                 "Circle type struct",
		"Ball{Radius: 1, ¦":           "Mutex field sync.Mutex, colour field string",
		"[]*Ball{{Rad¦}}":             "Radius field float64",
		"Ball{Radius: grav¦":          "gravity constant untyped float = 0.5",
		"import \"time\"\ntime.Sle¦":  "Sleep function func(d time.Duration)",
		"func helper() {}\nball.Bou¦": "Bounce method func(times int) bool",
		"%time ball.Bou¦":             "Bounce method func(times int) bool",
		"fallt¦":                      "fallthrough keyword",
		"%rest¦":                      "%restart magic %restart",
		"x := 1\n%%wr¦":               "%%writefile magic %%writefile [-a] FILE",
		`import "encoding/xm¦`:        "encoding/xml path",
		"import (\n\t\"fmt\"\n\tj \"image/jp¦\"\n)":                             "image/jpeg path",
		"fresh := time.Now()\nfresh.UnixMil¦":                                   "UnixMilli method func() int64",
		"ball := 1\nball := `s`\nbal¦":                                          "ball variable string",
		"func f(inner int) {\n\tfor index := range 3 {\n\t\tfmt.Println(ind¦":   "index variable int",
		"func f() {\n\tif later().Rad¦\n}\nfunc later() Ball { return Ball{} }": "Radius field float64",
		"func f() {\n\tswitch {\n\tcase ball.Bou¦\n\t}\n}":                      "Bounce method func(times int) bool",
		"for i := 0; i < len(ball.col¦":                                         "colour field string",
		"if fmt.Sprint(ball.col¦ {\n}":                                          "colour field string",
		"broken := := 1\nother := Ball{}\nother.Rad¦\nalso broken":              "Radius field float64",
		"func f() int { return own¦ }\nownValue := 1":                           "ownValue variable int",
		"func f() {\n\t{ hiddenAway := 1 }\n\thidden¦\n\thiddenLater := 2\n}":   "",
		`fmt.Println("😀", grav¦)`:                                               "gravity constant untyped float = 0.5",
		`"grav¦"`:                                                               "", "// grav¦": "", "nothing.¦": "", "%%bash\ngrav¦": "", "ball.Mutex.m¦": "",
	} {
		code, cursor := atCursor(marked)
		var got []string
		for _, m := range s.Complete(t.Context(), code, cursor).Matches {
			got = append(got, strings.TrimSpace(m.Text+" "+m.Kind+" "+m.Signature))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s\n got %.300q\nwant %s", marked, strings.Join(got, ", "), want)
		}
	}
}

func TestInspect(t *testing.T) {
	t.Parallel()
	s := newSession(t, Options{})
	s.must("", assistNotebook)
	for marked, want := range map[string][]string{
		"Ba¦ll{}":                      {"type Ball struct {\n\tRadius float64\n", "func Bounce(times int) bool", "\n\nBall is round."},
		"ball.Bounce¦":                 {"func (*Ball).Bounce(times int) bool\n\nBounce turns it around."},
		"ball.Bounce(len(``), ¦":       {"Bounce turns it around."},
		"¦ball":                        {"var ball *Ball\n\nball is the one in play."},
		"ball.Radius¦ +":               {"field Radius float64\n\nRadius is in pixels."},
		"ball.colour¦":                 {"\n\nas in CSS"},
		"str.Repeat(¦)":                {"func strings.Repeat(s string, count int) string\n\nRepeat returns a new string"},
		"wid¦gets.Show":                {`package widgets // import "`, "Package widgets"},
		"actor.Start¦":                 {"func actor.Start(", "\n\nStart "},
		"append¦":                      {"func append(slice []Type, elems ...Type) []Type\n\nThe append built-in"},
		"%te¦st":                       {"%test [FLAGS]"},
		"/* New. */\nfunc n() {}\nn¦(": {"func n()\n\nNew."},
		"unknown¦":                     nil,
		"¦":                            nil,
	} {
		code, cursor := atCursor(marked)
		help, got := s.Inspect(t.Context(), code, cursor), ""
		if help != nil {
			got = help.Declaration + "\n\n" + help.Doc
		}
		if (help == nil) != (want == nil) || slices.ContainsFunc(want, func(part string) bool { return !strings.Contains(got, part) }) {
			t.Errorf("%s\n got %.300q\nwant %q", marked, got, want)
		}
	}
}

func BenchmarkAssist(b *testing.B) {
	s := newSession(b, Options{})
	s.must("", assistNotebook)
	for name, marked := range map[string]string{"name": "func f() {\n\tif grav¦", "member": "ball.¦", "package": "strings.¦"} {
		code, cursor := atCursor(marked)
		b.Run("complete "+name, func(b *testing.B) {
			for s.Complete(b.Context(), code, cursor); b.Loop(); {
				if len(s.Complete(b.Context(), code, cursor).Matches) == 0 {
					b.Fatal("no matches")
				}
			}
		})
	}
	b.Run("help", func(b *testing.B) {
		for b.Loop() {
			if s.Inspect(b.Context(), "strings.Repeat(", len("strings.Repeat(")) == nil {
				b.Fatal("no help")
			}
		}
	})
}

func TestDocsListTheMagics(t *testing.T) {
	page, err := os.ReadFile("../../../docs/magics.md")
	if err != nil || !strings.Contains(string(page), magicsTable()) {
		t.Errorf("%v: docs/magics.md must hold this table:\n%s", err, magicsTable())
	}
}

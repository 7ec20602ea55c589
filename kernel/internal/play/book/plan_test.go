package book

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	counter = `type Game struct{ n int }
func (g *Game) Handle(*actor.Context, any) { g.n += step }`
	start      = "game := actor.Start(&Game{})"
	oneMessage = "game.Send(0)\nn, _ := actor.Call(game, func(g *Game) int { return g.n })\nfmt.Println(n)"
)

// ran lists the cells of an .ipynb file that have run since the terminal was last read.
func (f *fixture) ran() string {
	var ids []string
	for _, match := range regexp.MustCompile(`Running .*, id (\w+)\.`).FindAllStringSubmatch(f.terminal.take(), -1) {
		ids = append(ids, match[1])
	}
	return strings.Join(ids, " ")
}

// saveCells takes cells as "id: code".
func (f *fixture) saveCells(cells ...string) {
	var ids, sources []string
	for _, c := range cells {
		id, code, _ := strings.Cut(c, ": ")
		ids, sources = append(ids, id), append(sources, code)
	}
	f.terminal.take()
	f.save(jupyterFile(ids, sources))
}

func TestWhichCellsRunAgain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name string
		// edit has pairs of old and new text. A cell that is left with its id alone is removed.
		cells, edit []string
		ran, prints string
	}{
		{
			"a reader alone",
			[]string{"a: data := []int{1, 2}", "b: fmt.Println(data[0], len(data))", "c: for _, x := range data { fmt.Println(x) }"},
			[]string{"data[0]", "data[1]"}, "b", "2 2|1 2",
		},
		{
			"only the users of the constant that changed",
			[]string{"a: const x, y = 1, 2", "b: fmt.Println(x)", "c: fmt.Println(y)"},
			[]string{"1, 2", "1, 3"}, "a c", "1|3",
		},
		{
			"a change starts from a new variable",
			[]string{"a: n := 1", "other: k := 1", "b: n += 1", "c: fmt.Println(n)"},
			[]string{"+= 1", "+= 5"}, "a b c", "6",
		},
		{
			"a change through another name is taken back",
			[]string{"a: xs := []int{1}", "b: ys := xs", "c: ys[0] = 7", "d: fmt.Println(xs)"},
			[]string{"ys[0] = 7", ""}, "a b d", "[1]",
		},
		{
			"an earlier declaration comes back",
			[]string{"a: func f() int { return 1 }", "b: func f() int { return 2 }\nconst k = 0", "c: fmt.Println(f())"},
			[]string{"func f() int { return 2 }\n", ""}, "a b c", "1",
		},
		{
			"a later declaration does not reach up",
			[]string{"a: const x = 1", "b: fmt.Println(x)", "c: const x = 2", "d: fmt.Println(x)"},
			[]string{"b: fmt.Println(x)", "b: fmt.Println(-x)"}, "a b c", "-1|2",
		},
		{
			"a later method does not reach up",
			[]string{"a: type T int", "b: fmt.Println(T(1))", `c: func (T) String() string { return "t" }`, "d: fmt.Println(T(2))"},
			[]string{"T(1)", "T(3)"}, "b c", "3|t",
		},
		{
			"a function compiles with the variable above it",
			[]string{"a: x := 1", "b: func f() int { return x }", `c: x := "text"`, "d: fmt.Println(x)"},
			[]string{"return x", "return -x"}, "b a b c d", "text",
		},
		{
			"an import",
			[]string{`a: import u "unicode/utf8"`, "b: func size() int { return u.RuneLen('é') }", "c: fmt.Println(size())"},
			[]string{"utf8", "utf16"}, "a b c", "1",
		},
		{
			"a command, and all below it",
			[]string{"a: k := 1", "b: %env WORD one\nfmt.Println(k)", `c: fmt.Println(os.Getenv("WORD"))`},
			[]string{"one", "two"}, "b c", "1|two",
		},
		{
			"a test",
			[]string{"a: const x = 1", "b: %test -v=false\nfunc TestX(t *testing.T) { fmt.Println(x) }"},
			[]string{"x = 1", "x = 2"}, "a b", "",
		},
		{
			"a listener that keeps no state",
			[]string{`a: button := widgets.NewButton("one")`, "b: widgets.Listen(func(widgets.Event) {}, button)"},
			[]string{"one", "two"}, "a b", "",
		},
		{
			"a timeline follows its game",
			[]string{"a: const step = 1\n" + counter, "b: " + start, "c: tl := timeline.New(game)"},
			[]string{"Game{}", "Game{5}"}, "b c", "",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "a.ipynb", true)
			f.saveCells(c.cells...)
			f.saveCells(edit(c.cells, c.edit...)...)
			prints := strings.NewReplacer("\nstdout: ", "|", "stdout: ", "", "\n", " ").Replace(f.page("stdout"))
			if ran := f.ran(); ran != c.ran || c.prints != "" && prints != c.prints || f.banner() != "" {
				t.Errorf("got %q from %q, want %q from %q; the banner is %q", prints, ran, c.prints, c.ran, f.banner())
			}
		})
	}
}

func edit(cells []string, pairs ...string) []string {
	cells = slices.Clone(cells)
	for i := range cells {
		cells[i] = strings.NewReplacer(pairs...).Replace(cells[i])
	}
	return slices.DeleteFunc(cells, func(c string) bool { return strings.HasSuffix(c, ": ") })
}

func TestAGameGoesOn(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name        string
		cells, edit []string
		// count is the game's after one message before the save and one after it.
		count        int
		banner, mark string
	}{
		{
			name:  "when its cell's code comes back",
			cells: []string{"a: step := 1\n" + counter + "\n" + start, "b: step := 10\nfunc (g *Game) Handle(*actor.Context, any) { g.n += 2 * step }"},
			edit:  []string{"step := 10\nfunc (g *Game) Handle(*actor.Context, any) { g.n += 2 * step }", ""}, count: 21,
		},
		{
			name:  "when its method moves to a later cell",
			cells: []string{"a: const step = 1\n" + counter, "b: const x = 0", "c: " + start},
			edit:  []string{counter, "type Game struct{ n int }", "const x = 0", "func (g *Game) Handle(*actor.Context, any) { g.n += 5 }"}, count: 6,
		},
		{
			name:  "when what it calls is renamed",
			cells: []string{"a: const step = 1", "b: " + counter, "c: " + start},
			edit:  []string{"step = 1", "pace = 3", "step", "pace"}, count: 4,
		},
		{
			name:  "when an earlier game with the same names starts again",
			cells: []string{"a: const step = 1\n" + counter, "b: game := actor.Start(&Game{100})", "c: " + start},
			edit:  []string{"100", "200"}, count: 2,
		},
		{
			name:  "with its fields, when an earlier type of that name is edited",
			cells: []string{"a: type Game struct{}\nfmt.Println(Game{}, 1)", "b: const step = 1\n" + counter, "c: " + start},
			edit:  []string{"{}, 1", "{}, 2"}, count: 2,
			banner: "The cell at cell 1 is out of date", mark: "This cell ran with Game as a running game has it",
		},
		{
			name:  "when a cell with %reset is edited",
			cells: []string{"a: %reset\nconst step = 1", "b: " + counter, "c: " + start},
			edit:  []string{"step = 1", "step = 2"}, count: 3,
		},
		{
			name:  "when it started from a value that has changed",
			cells: []string{"a: const step = 1\nfirst := 0\n" + counter, "b: game := actor.Start(&Game{first})"},
			edit:  []string{"first := 0", "first := 50"}, count: 2,
			banner: "is out of date", mark: "This cell started with an earlier first. It has not run again, since that would restart its game.",
		},
		{
			name:  "unmarked, when a value that it started from is the same again",
			cells: []string{"a: const step = 1\nfirst := 0\n" + counter, "b: game := actor.Start(&Game{first})"},
			edit:  []string{"step = 1", "step = 2"}, count: 3,
		},
		{
			name:  "when its control is edited",
			cells: []string{"a: const step = 1\nbutton := widgets.NewButton(\"one\")\n" + counter, "b: game := actor.Start(&Game{}, button)"},
			edit:  []string{"one", "two"}, count: 2,
			banner: "is out of date", mark: "This cell started with an earlier button.",
		},
		{
			name:  "when a change to its cell's variable cannot be made anew",
			cells: []string{"a: const step = 1\n" + counter, "b: k := 0\n" + start, "c: k += 1"},
			edit:  []string{"k += 1", "k += 2"}, count: 2,
			banner: "is out of date", mark: "This cell ran with k as a running game has it, and not as the cells above leave it. To restart that game, change its cell at cell 2 and save.",
		},
		{
			name:  "with its old code, when a cell below does not compile",
			cells: []string{"a: const step = 1", "b: " + counter, "c: " + start, "d: const x = 0"},
			edit:  []string{"step = 1", "step = 2", "x = 0", "x = y"}, count: 2,
			banner: "cell 4:1:11: undefined: y",
		},
		{
			name:  "when a name that it needs is removed",
			cells: []string{"a: const step = 1", "b: " + counter, "c: " + start},
			edit:  []string{"const step = 1", ""}, count: 2,
			banner: "undefined: step",
		},
		{
			name:  "with its last code, when a cell on the way panics",
			cells: []string{"a: const step = 1", "b: _ = step", "c: const step = 10", "d: " + counter, "e: " + start},
			edit:  []string{"_ = step", "panic(step)"}, count: 20,
			banner: "panic: 1 (cell 2:1).",
		},
		{
			name:  "when the file loses all its cells",
			cells: []string{"a: const step = 1\n" + counter + "\n" + start},
			edit:  []string{"const step = 1\n" + counter + "\n" + start, ""}, count: 2,
			banner: "a.ipynb: the file has no code left. The last good code is still running.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "a.ipynb", true)
			f.saveCells(c.cells...)
			f.ask(oneMessage)
			f.saveCells(edit(c.cells, c.edit...)...)
			if got := f.ask(oneMessage); got != strconv.Itoa(c.count) {
				t.Errorf("the game has counted to %s, want %d", got, c.count)
			}
			holds := func(text, part string) bool { return strings.Contains(text, part) && (text == "") == (part == "") }
			if !holds(f.banner(), c.banner) || !holds(f.page("stale"), c.mark) || !strings.Contains(f.terminal.take(), c.mark) {
				t.Errorf("the banner is %q, and the mark %q", f.banner(), f.page("stale"))
			}
			if c.mark != "" {
				f.saveCells(edit(edit(c.cells, c.edit...), "game := ", "game :=  ")...)
				if f.banner() != "" || f.page("stale") != "" {
					t.Errorf("after a restart the banner is %q, and the mark %q", f.banner(), f.page("stale"))
				}
			}
		})
	}
}

package book

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	sequences = flag.Int("sequences", 2, "how many random sequences of saves to compare with a fresh play")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

const savesInASequence = 20

// lines are what random cells are made of. # stands for a digit.
var lines = []string{
	"const a = #", "const b = a + #", "var a = #",
	"func f() int { return b * # }", "func f() int { return n + # }", "func bump() { n += # }", "bump()",
	"n := #", "n := n + #", "n++", "n *= #", "n = #", "m := f() + n", `m := "m#"`,
	"xs := []int{#}", "xs = append(xs, n)", "ys := xs", "ys[0] += #", "slices.Reverse(xs)",
	"p := &n", "*p += #", "next := func() int { n++; return n }", "fmt.Println(next())",
	"type T struct{ X int }", "type T struct{ X, Y int }", `func (t T) String() string { return fmt.Sprint("T", t.X+#) }`,
	"t := T{X: n}", "t.X += #", "fmt.Println(t)", "fmt.Println(T{X: #})",
	`import u "unicode/utf8"`, `import u "unicode/utf16"`, "fmt.Println(u.RuneLen('é'))",
	"fmt.Println(a, b, #)", "fmt.Println(f())", "fmt.Println(n, m)", "fmt.Println(xs, ys)", "fmt.Println(*p)", "n",
	"func max(a, b int) int { return # }", "fmt.Println(max(a, 3))", "fmt.Println(10 / (n % 5))",
}

const (
	controlsLine = "keys := widgets.NewKeyboard()"
	startLine    = "game := actor.Start(&Game{id: rand.Int(), keys: keys}, keys)"
	unrelated    = `unrelated := strings.Repeat("slow", 2)`
)

// A script is a notebook as lines of code.
type script []scriptCell

type scriptCell struct {
	id string
	// fixed is code that no edit touches, though the cell may move.
	fixed string
	lines []string
}

func firstScript() script {
	return script{
		{"rules", "", []string{`import u "unicode/utf8"`, "const a = 1", "const b = a + 1", "func f() int { return b * 2 }"}},
		{"values", "", []string{"n := 1", "m := f() + n", "xs := []int{1, 2}", "ys := xs"}},
		{"types", "", []string{"type T struct{ X int }", "func bump() { n += 1 }", "t := T{X: n}", "p := &n"}},
		{"slow", unrelated, nil},
		{"controls", controlsLine, []string{"n++"}},
		{"print", "", []string{"fmt.Println(n, m)", "fmt.Println(t)"}},
		{"game", "type Game struct{ id int; keys any }\nfunc (g *Game) Handle(*actor.Context, any) {}\nfunc (g *Game) View() any { return f() }", nil},
		{"start", startLine, nil},
		{"show", "widgets.Show(keys, game)", []string{"fmt.Println(xs, ys)"}},
	}
}

func (s script) find(id string) scriptCell {
	return s[slices.IndexFunc(s, func(c scriptCell) bool { return c.id == id })]
}

// code puts imports first, as Go wants them.
func (c scriptCell) code() string {
	isImport := func(line string) bool { return strings.HasPrefix(line, "import") }
	imports := slices.DeleteFunc(slices.Clone(c.lines), func(line string) bool { return !isImport(line) })
	rest := slices.DeleteFunc(slices.Clone(c.lines), isImport)
	return strings.TrimSpace(strings.Join(slices.Concat(imports, []string{c.fixed}, rest), "\n"))
}

func (s script) text(isMarkdown bool) string {
	var ids, cells []string
	for _, c := range s {
		ids, cells = append(ids, c.id), append(cells, c.code())
	}
	if isMarkdown {
		return markdownFile(cells...)
	}
	return jupyterFile(ids, cells)
}

// edited returns the script after one random edit.
func (s script) edited(random *rand.Rand) script {
	s = slices.Clone(s)
	line := strings.ReplaceAll(lines[random.IntN(len(lines))], "#", fmt.Sprint(2+random.IntN(8)))
	i := random.IntN(len(s))
	c := &s[i]
	c.lines = slices.Clone(c.lines)
	at := random.IntN(len(c.lines) + 1)
	switch edit := random.IntN(10); {
	case edit == 0 && c.fixed == "":
		return slices.Delete(s, i, i+1)
	case edit == 1:
		moved := *c
		s = slices.Delete(s, i, i+1)
		return slices.Insert(s, random.IntN(len(s)+1), moved)
	case edit <= 4 || c.id == "slow":
		return slices.Insert(s, 2+random.IntN(len(s)-1), scriptCell{id: fmt.Sprint("new", random.Int()), lines: []string{line}})
	case edit == 5 && at < len(c.lines):
		c.lines = slices.Delete(c.lines, at, at+1)
	case edit <= 7 && at < len(c.lines):
		c.lines[at] = digit.ReplaceAllString(c.lines[at], fmt.Sprint(" ", 2+random.IntN(8)))
	default:
		c.lines = slices.Insert(c.lines, at, line)
	}
	return s
}

var digit = regexp.MustCompile(` \d\b`)

// spoiled returns a file as a slip of the hand or a writer half done leaves it.
func spoiled(text string, random *rand.Rand) string {
	start := strings.Index(text, "game := actor.Start")
	fence := max(0, strings.LastIndex(text[:start], "```go"))
	return []string{
		"",
		text[:start+random.IntN(len(startLine))],
		text[:fence] + strings.Replace(text[fence:], "```go", "```og", 1),
		text[:max(0, fence-len("```\n\n"))] + text[fence:],
	}[random.IntN(4)]
}

// values lists what the host has declared, with the values of those that are no game's.
func (f *fixture) values() string {
	var listed []string
	code := ""
	for line := range strings.Lines(f.ask("%ls")) {
		words := strings.Fields(line)
		kind, name := words[0], words[1]
		if kind == "import" || strings.Contains(name, "_of_game_") {
			continue
		}
		isAside := strings.Contains(line, "set aside")
		listed = append(listed, fmt.Sprint(kind, " ", name, " ", isAside))
		if value, ok := map[string]string{"a": "a", "b": "b", "n": "n", "m": "m", "xs": "xs", "ys": "ys", "t": "t", "p": "*p", "f": "f()", "T": "T{}"}[name]; ok && !isAside {
			code += fmt.Sprintf("fmt.Println(%q, %s)\n", name, value)
		}
	}
	listed = append(listed, strings.Split(f.ask(code), "\n")...)
	return strings.Join(slices.Sorted(slices.Values(listed)), "\n")
}

// game tells the running game from any other, and whether it still has the keyboard that is shown.
func (f *fixture) game() string {
	for _, c := range f.adopted.Load().Runnable() {
		if strings.Contains(c.Source, startLine) && f.engine.Footprint(c.ID).HasActor {
			return fmt.Sprint(f.engine.Footprint(c.ID).File, f.ask(`fmt.Println(actor.Call(game, func(g actor.Handler) any { // of any version
				v := reflect.ValueOf(g).Elem()
				return fmt.Sprint(v.Field(0).Int(), v.Field(1).Elem().Equal(reflect.ValueOf(keys)))
			}))`))
		}
	}
	return ""
}

// TestAfterAnySavesThePageEqualsTheFileOrSaysWhyNot has a fresh play, without --watch, for its oracle.
func TestAfterAnySavesThePageEqualsTheFileOrSaysWhyNot(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+uint64(*sequences); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			compareSaves(t, seed)
		})
	}
}

func compareSaves(t *testing.T, seed uint64) {
	random, isMarkdown, name := rand.New(rand.NewPCG(seed, 0)), seed%2 == 1, "game.ipynb"
	if isMarkdown {
		name = "game.md"
	}
	watched, fresh := newFixture(t, name, true), newFixture(t, name, false)
	good := firstScript()
	watched.save(good.text(isMarkdown))
	game, started, slow := watched.game(), good.find("start").code(), watched.view.outputs[watched.adopted.Load().Runnable()[3].ID]
	if !strings.HasSuffix(game, "true <nil>") {
		t.Fatalf("the game is %q, and the banner %q", game, watched.banner())
	}
	outcomes, before, now := map[string]int{}, good.text(isMarkdown), good
	for range savesInASequence {
		for range 1 + random.IntN(2) {
			now = now.edited(random)
		}
		text := now.text(isMarkdown)
		if random.IntN(8) == 0 {
			text = spoiled(text, random)
		}
		watched.save(text)
		fresh.playAfresh(text)
		fail := func(format string, args ...any) {
			t.Helper()
			t.Fatalf("%s\nBanner: %s\nTerminal:\n%s\nFrom:\n%s\nTo:\n%s", fmt.Sprintf(format, args...), watched.banner(), watched.terminal.take(), before, text)
		}
		outcome := judge(watched, fresh, len(now.find("start").lines) == 0, fail)
		outcomes[outcome]++

		if code := now.find("start").code(); code != started && outcome != "refused" || game == "" {
			game, started = watched.game(), code
			if outcome == "failed" { // It may start with a later save.
				game = ""
			}
		} else if got := watched.game(); got != game {
			fail("the game was %q, and is %q", game, got)
		}
		if !slices.Contains(slices.Collect(maps.Values(watched.view.outputs)), slow) {
			fail("a cell that uses nothing has run again")
		}
		if outcome == "equal" || outcome == "marked" {
			good = now
		} else if random.IntN(4) > 0 {
			now = good
		}
		before = text
		watched.terminal.take()
	}
	t.Log(outcomes)
}

// judge tells how the watched page stands. A game whose cell does nothing else is never in the way.
func judge(watched, fresh *fixture, isPlainGame bool, fail func(string, ...any)) (outcome string) {
	shown := []string{"prose", "code", "stdout", "stderr", "display", "error", "stale"}
	isRefused := strings.HasSuffix(watched.banner(), "The last good code is still running.")
	switch {
	case watched.banner() == "":
		if got, want := watched.page(shown...), fresh.page(shown...); got != want || fresh.banner() != "" {
			fail("the page is\n%s\nand a fresh one is\n%s\n%s", got, want, fresh.banner())
		}
		if got, want := watched.values(), fresh.values(); got != want {
			fail("the values are\n%s\nand fresh ones are\n%s", got, want)
		}
		return "equal"
	case isRefused && fresh.banner() != "":
		return "refused"
	case watched.page("stale") != "" && !isPlainGame:
		if strings.Contains(watched.banner(), "out of date") {
			return "marked"
		}
	case watched.banner() != fresh.banner():
		fail("a fresh play has the banner %q", fresh.banner())
	}
	return "failed"
}
